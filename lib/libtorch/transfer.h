// Tensors on their way to a device and back. On a GPU they travel through pinned memory, so the host goes on
// to prepare the next batch meanwhile.
#pragma once

#include <ATen/core/Tensor.h>
#include <c10/core/Event.h>

#include <deque>

#include "core/tensor.h"

namespace arsl {

// Host memory that can be copied to or from this device without waiting.
at::Tensor staging(at::IntArrayRef shape, at::ScalarType type, at::Device device);

// Copies, in the same logical layout. Only the second waits for the device.
at::Tensor to_torch(const Tensor& tensor, at::Device device);
Tensor from_torch(const at::Tensor& tensor);

// Lets the host run a few pieces of work ahead of a GPU, and no more, which bounds the pinned memory.
class InFlight {
 public:
  explicit InFlight(at::Device device) : device_(device) {}

  // Marks the end of a piece. `when_done` is called once the device has reached the mark: here, in a later
  // call or in `finish`.
  void mark(std::function<void()> when_done = [] {});
  void finish();

 private:
  struct Piece {
    c10::Event reached;
    std::function<void()> when_done;
  };
  void wait_until_left(size_t count);

  at::Device device_;
  std::deque<Piece> pieces_;
};

}  // namespace arsl
