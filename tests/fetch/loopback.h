// An HTTP server on loopback that serves what a test tells it to, and remembers what it was asked.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fetch/http.h"

namespace arsl {

struct Reply {
  std::string body;
  Headers headers;
  int status = 0;        // 0 answers 200, or 206 to a Range
  size_t cut_after = 0;  // if not 0, each connection breaks after this many bytes
  bool silent = false;   // answers nothing for as long as the server lives
};

struct Visit {
  std::string method;
  std::string range;
  std::string authorization;
};

class Loopback {
 public:
  Loopback();
  ~Loopback();
  Loopback(const Loopback&) = delete;
  Loopback& operator=(const Loopback&) = delete;

  // Returns the address. Any path that is not served is a 404.
  std::string serve(const std::string& path, Reply reply);
  std::string url() const;
  std::vector<Visit> visits() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace arsl
