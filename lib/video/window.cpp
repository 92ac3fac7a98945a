#include "video/window.h"

#include <csignal>
#include <map>
#include <reproc++/reproc.hpp>
#include <thread>

#include "core/error.h"
#include "core/folders.h"
#include "core/text.h"
#include "imaging/resize.h"

namespace arsl {

LiveWindow::LiveWindow() {
  if (!environment("DISPLAY") && !environment("WAYLAND_DISPLAY"))
    reject("--show needs a display, and DISPLAY is not set; --video FILE writes the same frames");
}

LiveWindow::~LiveWindow() = default;

void LiveWindow::open(cv::Size size) {
  std::signal(SIGPIPE, SIG_IGN);  // a closed window is then an error from `write`
  // At a nominal rate above any real one, the player shows each frame as it comes. Without -an it
  // needs a sound card.
  const std::vector<std::string> arguments = split(
      fmt::format(
          "ffplay -loglevel fatal -window_title arsl -an -autoexit -noframedrop -probesize 32 -f rawvideo "
          "-pixel_format rgb24 -video_size {}x{} -framerate 1000 -i pipe:0",
          size.width, size.height),
      ' ');
  // SDL would otherwise draw off screen when the display does not answer.
  const std::map<std::string, std::string> variables{
      {"SDL_VIDEODRIVER", environment("SDL_VIDEODRIVER").value_or("x11,wayland")}};
  reproc::options options;
  options.env.extra = variables;
  options.redirect.out.type = reproc::redirect::discard;
  options.stop = {
      {reproc::stop::terminate, reproc::milliseconds(1000)}, {reproc::stop::kill, reproc::infinite}, {}};
  player_ = std::make_unique<reproc::process>();
  if (const std::error_code error = player_->start(arguments, options))
    fail("--show needs FFmpeg's ffplay, which cannot be run: {}", error.message());
  size_ = size;
  clock_ = {};
}

bool LiveWindow::show(const cv::Mat& picture, double time) {
  if (!player_) open(picture.size());
  std::this_thread::sleep_for(std::chrono::duration<double>(time - clock_.seconds()));
  const cv::Mat frame = resized(picture, size_).clone();
  for (const uint8_t* next = frame.data; next < frame.dataend;) {
    const auto [written, error] = player_->write(next, frame.dataend - next);
    if (error == std::errc::interrupted) continue;
    if (error) {
      if (player_->wait(reproc::infinite).first == 1) fail("ffplay cannot open a window on this display");
      return false;
    }
    next += written;
  }
  return true;
}

}  // namespace arsl
