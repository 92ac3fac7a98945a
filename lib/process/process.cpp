#include "process/process.h"

#include <reproc++/drain.hpp>
#include <reproc++/reproc.hpp>

#include "core/error.h"

namespace arsl {

std::optional<Finished> run_program(const std::vector<std::string>& arguments, std::string_view input) {
  reproc::options options;
  options.redirect.err.type = reproc::redirect::pipe;
  options.input = {reinterpret_cast<const uint8_t*>(input.empty() ? "" : input.data()), input.size()};
  reproc::process process;
  std::error_code error = process.start(arguments, options);
  if (error == std::errc::no_such_file_or_directory) return std::nullopt;

  Finished finished;
  if (!error)
    error = reproc::drain(process, reproc::sink::string(finished.out), reproc::sink::string(finished.err));
  if (!error) std::tie(finished.status, error) = process.wait(reproc::infinite);
  if (error) fail("cannot run {}: {}", arguments.front(), error.message());
  return finished;
}

}  // namespace arsl
