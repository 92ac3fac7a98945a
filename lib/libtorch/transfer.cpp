#include "libtorch/transfer.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

namespace arsl {
namespace {

constexpr size_t most_pieces_ahead = 3;

}  // namespace

at::Tensor staging(at::IntArrayRef shape, at::ScalarType type, at::Device device) {
  const c10::DeviceGuard current(device);  // or pinning would start the first GPU as well
  return at::empty(shape, at::TensorOptions(type).pinned_memory(!device.is_cpu()));
}

at::Tensor to_torch(const Tensor& tensor, at::Device device) {
  const at::Tensor staged = staging(tensor.shape, at::kFloat, device);
  std::ranges::copy(tensor.values, staged.data_ptr<float>());
  return staged.to(device, /*non_blocking=*/true);
}

Tensor from_torch(const at::Tensor& tensor) {
  Tensor result(tensor.sizes().vec());
  at::from_blob(result.values.data(), result.shape, at::kFloat).copy_(tensor.detach());
  return result;
}

void InFlight::mark(std::function<void()> when_done) {
  Piece& piece = pieces_.emplace_back(Piece{c10::Event(device_.type()), std::move(when_done)});
  // A CPU has no events, and one that was never recorded counts as reached.
  if (!device_.is_cpu()) piece.reached.record(c10::impl::VirtualGuardImpl(device_.type()).getStream(device_));
  wait_until_left(most_pieces_ahead);
}

void InFlight::finish() { wait_until_left(0); }

void InFlight::wait_until_left(size_t count) {
  for (; pieces_.size() > count; pieces_.pop_front()) {
    pieces_.front().reached.synchronize();
    pieces_.front().when_done();
  }
}

}  // namespace arsl
