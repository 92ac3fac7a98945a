#include "libtorch/step_runner.h"

#include <ATen/ops/empty.h>

#if ARSL_WITH_CUDA
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#endif

namespace arsl {
namespace {

constexpr int64_t aligned_floats = 64;  // cuBLAS and cuDNN choose their fastest kernels at 256 bytes

#if ARSL_WITH_CUDA
// As PyTorch's notes on CUDA graphs ask: a few ordinary runs and then the capture, on a stream of their own.
class CudaReplay {
 public:
  explicit CudaReplay(at::Device device) : stream_(c10::cuda::getStreamFromPool(false, device.index())) {}

  void operator()(const std::function<void()>& work) {
    const c10::cuda::CUDAGuard current(stream_.device());
    if (warm_up_runs_ > 0) {
      --warm_up_runs_;
      aside(work);
      return;
    }
    if (!graph_) aside([&] { capture(work); });
    graph_->replay();
  }

 private:
  void aside(const std::function<void()>& work) const {
    c10::cuda::device_synchronize();
    const c10::cuda::CUDAStreamGuard current(stream_);
    work();
    c10::cuda::device_synchronize();
  }

  // A graph has its own memory, so what the ordinary runs kept is given back first.
  void capture(const std::function<void()>& work) {
    c10::cuda::CUDACachingAllocator::emptyCache();
    graph_ = std::make_shared<at::cuda::CUDAGraph>();
    graph_->capture_begin();
    work();
    graph_->capture_end();
  }

  c10::cuda::CUDAStream stream_;
  int warm_up_runs_ = 3;
  std::shared_ptr<at::cuda::CUDAGraph> graph_;
};
#endif

}  // namespace

StepRunner::Slot& StepRunner::slot_for(const std::vector<const Tensor*>& feed) {
  std::vector<Dims> shapes;
  std::vector<int64_t> starts{0};
  for (const Tensor* tensor : feed) {
    shapes.push_back(tensor->shape);
    starts.push_back(starts.back() + (std::ssize(tensor->values) / aligned_floats + 1) * aligned_floats);
  }
  Slot& slot = slots_[shapes];
  if (slot.launch) return slot;
  slot.values = at::empty({starts.back()}, at::TensorOptions(device_).dtype(at::kFloat));
  for (size_t i = 0; i < feed.size(); ++i)
    slot.fed.push_back(slot.values.narrow(0, starts[i], std::ssize(feed[i]->values)).view(shapes[i]));
  slot.launch = [](const std::function<void()>& work) { work(); };
#if ARSL_WITH_CUDA
  if (replays_ && device_.is_cuda()) slot.launch = CudaReplay(device_);
#endif
  return slot;
}

void StepRunner::run(const std::vector<const Tensor*>& feed, const Work& work) {
  Slot& slot = slot_for(feed);
  const at::Tensor staged =
      device_.is_cpu() ? slot.values : staging(slot.values.sizes(), at::kFloat, device_);
  for (size_t i = 0; i < feed.size(); ++i)
    std::ranges::copy(feed[i]->values, staged.data_ptr<float>() + slot.fed[i].storage_offset());
  slot.values.copy_(staged, /*non_blocking=*/true);
  slot.launch([&] { work(slot.fed); });
  in_flight_.mark();
}

}  // namespace arsl
