// Preloaded into arsl by scripts/slow/faults, to bring a fault at a moment that does not depend on how busy
// the machine is. Moments count from the files that arsl has finished, each of which ends in a rename.
//
//   ARSL_FAULT="KIND FILES AMOUNT", where KIND is one of
//     kill, interrupt  SIGKILL or SIGINT, AMOUNT microseconds of processor time after that many files
//     tear             SIGKILL halfway through the next write after them
//     fill             after them, $ARSL_FAULT_BALLAST grows until its disk has only AMOUNT bytes free
//   ARSL_FAULT_LOG gets a line for each file: the microseconds of processor time so far, and its path.
#include <fcntl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <sstream>

namespace {

constexpr long million = 1'000'000;

struct Fault {
  std::string kind;
  long files = -1;
  long amount = 0;
};

const Fault fault = [] {
  Fault read;
  if (const char* text = std::getenv("ARSL_FAULT"))
    std::istringstream(text) >> read.kind >> read.files >> read.amount;
  return read;
}();

std::atomic<long> files_done = 0;

void signal_later(int number) {
  std::signal(SIGINT, SIG_DFL);  // a shell's background jobs ignore it
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = number;
  timer_t timer{};
  const itimerspec delay{.it_value = {fault.amount / million, fault.amount % million * 1000 + 1}};
  if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) != 0 ||
      timer_settime(timer, 0, &delay, nullptr) != 0)
    std::abort();
}

void fill_disk() {
  const int ballast = open(std::getenv("ARSL_FAULT_BALLAST"), O_WRONLY | O_CREAT, 0600);
  struct statvfs disk{};
  if (fstatvfs(ballast, &disk) != 0) std::abort();
  if (posix_fallocate(ballast, 0, static_cast<long>(disk.f_bavail * disk.f_frsize) - fault.amount) != 0)
    std::abort();
  close(ballast);
}

void log_file(const char* path) {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  const int log = open(std::getenv("ARSL_FAULT_LOG"), O_WRONLY | O_CREAT | O_APPEND, 0600);
  dprintf(log, "%ld %s\n", used.tv_sec * million + used.tv_nsec / 1000, path);
  close(log);
}

}  // namespace

extern "C" int rename(const char* from, const char* to) noexcept {
  if (renameat(AT_FDCWD, from, AT_FDCWD, to) != 0) return -1;
  log_file(to);
  if (++files_done != fault.files) return 0;
  if (fault.kind == "kill") signal_later(SIGKILL);
  if (fault.kind == "interrupt") signal_later(SIGINT);
  if (fault.kind == "fill") fill_disk();
  return 0;
}

extern "C" ssize_t pwrite(int file, const void* bytes, size_t count, off_t offset) {
  const bool tears = fault.kind == "tear" && files_done >= fault.files;
  const ssize_t written = syscall(SYS_pwrite64, file, bytes, tears ? count / 2 : count, offset);
  if (tears) std::raise(SIGKILL);
  return written;
}
