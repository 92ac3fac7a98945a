#include "fetch/loopback.h"

#include <httplib.h>

#include "support/support.h"

namespace arsl {
namespace {

void answer(const Reply& reply, httplib::Response& response) {
  if (reply.status != 0) response.status = reply.status;
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
  if (reply.cut_after == 0) {
    response.set_content(reply.body, "application/octet-stream");
    return;
  }
  response.set_content_provider(reply.body.size(), "application/octet-stream",
                                [reply](size_t offset, size_t length, httplib::DataSink& sink) {
                                  sink.write(&reply.body[offset], std::min(length, reply.cut_after));
                                  return length <= reply.cut_after;
                                });
}

}  // namespace

struct Loopback::State {
  ScopedVariable no_proxy{"no_proxy", "127.0.0.1"};
  httplib::Server server;
  int port = server.bind_to_any_port("127.0.0.1");
  std::thread thread;
  std::atomic<bool> closing = false;
  std::mutex mutex;
  std::map<std::string, Reply> replies;
  std::vector<Visit> visits;

  Reply reply_to(const httplib::Request& request) {
    const std::lock_guard lock(mutex);
    visits.push_back(
        {request.method, request.get_header_value("Range"), request.get_header_value("Authorization")});
    return replies.contains(request.path) ? replies[request.path] : Reply{.status = 404};
  }
};

Loopback::Loopback() : state_(std::make_unique<State>()) {
  state_->server.Get(".*", [this](const httplib::Request& request, httplib::Response& response) {
    const Reply reply = state_->reply_to(request);
    if (reply.silent) state_->closing.wait(false);
    answer(reply, response);
  });
  state_->thread = std::thread([this] { state_->server.listen_after_bind(); });
  state_->server.wait_until_ready();
}

Loopback::~Loopback() {
  state_->closing = true;
  state_->closing.notify_all();
  state_->server.stop();
  state_->thread.join();
}

std::string Loopback::serve(const std::string& path, Reply reply) {
  const std::lock_guard lock(state_->mutex);
  state_->replies[path] = std::move(reply);
  return url() + path;
}

std::string Loopback::url() const { return fmt::format("http://127.0.0.1:{}", state_->port); }

std::vector<Visit> Loopback::visits() const {
  const std::lock_guard lock(state_->mutex);
  return state_->visits;
}

}  // namespace arsl
