#include "support/support.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/folders.h"

namespace arsl {
namespace {

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name.c_str(), value->c_str(), 1);
  } else {
    unsetenv(name.c_str());
  }
}

fs::path new_folder() {
  std::string name = fs::temp_directory_path() / "arsl-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("cannot make {}", name);
  return name;
}

}  // namespace

ScopedVariable::ScopedVariable(std::string name, const std::optional<std::string>& value)
    : name_(std::move(name)), before_(environment(name_.c_str())) {
  set_variable(name_, value);
}

ScopedVariable::~ScopedVariable() { set_variable(name_, before_); }

Scratch::Scratch()
    : path_(new_folder()), cache_("ARSL_CACHE", path_ / ".cache"), data_("ARSL_DATA", path_ / ".data") {}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(const fs::path& name, std::string_view bytes) const {
  write_file(path_ / name, bytes);
  return path_ / name;
}

Outcome run_program(const std::vector<std::string>& arguments) {
  const fs::path folder = new_folder();
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, (folder / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, (folder / "err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  std::vector<std::string> copies = arguments;
  std::vector<char*> pointers(copies.size() + 1);
  for (size_t i = 0; i < copies.size(); ++i) pointers[i] = copies[i].data();
  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers[0], &streams, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) fail("cannot run {}", arguments[0]);
  int status = 0;
  waitpid(child, &status, 0);
  Outcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(folder / "out"),
                  read_file(folder / "err")};
  fs::remove_all(folder);
  return outcome;
}

std::string run_peer(const std::string& script, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {environment("ARSL_PEER_PYTHON").value(), shipped_folder() / "scripts/peers" / script});
  const Outcome outcome = run_program(arguments);
  if (outcome.status != 0) fail("{} failed:\n{}", script, outcome.err);
  return outcome.out;
}

fs::path real_data(const std::string& name) { return fs::path(environment("ARSL_TEST_DATA").value()) / name; }

}  // namespace arsl
