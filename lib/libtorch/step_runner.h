// Runs one piece of work again and again on fresh values. All of a step's values reach the device in one
// copy, always at the same address, so a GPU can replay the step as a CUDA graph instead of launching each
// kernel.
#pragma once

#include "libtorch/transfer.h"

namespace arsl {

class StepRunner {
 public:
  using Work = std::function<void(const std::vector<at::Tensor>& fed)>;

  // Work that is replayed must depend on nothing but the fed values and tensors that it changes in place.
  StepRunner(at::Device device, bool replays) : device_(device), replays_(replays), in_flight_(device) {}

  void run(const std::vector<const Tensor*>& feed, const Work& work);

 private:
  // For one list of shapes. An epoch's last batch has its own.
  struct Slot {
    at::Tensor values;
    std::vector<at::Tensor> fed;  // views of the values
    std::function<void(const std::function<void()>& work)> launch;
  };
  Slot& slot_for(const std::vector<const Tensor*>& feed);

  at::Device device_;
  [[maybe_unused]] bool replays_;  // only a CUDA build reads it
  InFlight in_flight_;
  std::map<std::vector<Dims>, Slot> slots_;
};

}  // namespace arsl
