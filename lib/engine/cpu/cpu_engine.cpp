#include "engine/cpu/cpu_engine.h"

#include <algorithm>

#include "core/parallel.h"
#include "engine/cpu/quantise.h"
#include "engine/cpu/stream.h"

namespace arsl {
namespace {

void check_calibrated(const std::vector<Layer>& layers, const Tensors& weights) {
  const auto narrows = [](const Layer& layer) { return cpu::can_narrow(layer.node); };
  const auto calibrated = [&](const Layer& layer) { return cpu::find_ranges(weights, layer) != nullptr; };
  if (std::ranges::any_of(layers, narrows) && std::ranges::none_of(layers, calibrated)) {
    reject("int8 needs scales measured on training pictures, and this network has none; use f32");
  }
}

class CpuEngine : public Engine {
 public:
  CpuEngine(const Network& network, int size, Precision precision) : plan_(network, size, precision) {
    if (precision == Precision::int8) check_calibrated(plan_.layers, network.weights);
  }

  std::vector<Tensor> run(const Pictures& pictures, Progress* progress) override {
    const size_t threads = thread_count();
    while (workers_.size() < threads)
      workers_.push_back({.seconds = std::vector<double>(plan_.layers.size())});
    prepare_for(pictures.count);
    std::vector<Tensor> results = empty_results(static_cast<int64_t>(pictures.count));
    const size_t batches = batch_count(pictures.count, threads);
    parallel_for(batches, [&](size_t batch, int worker) {
      const size_t first = pictures.count * batch / batches;
      const size_t count = pictures.count * (batch + 1) / batches - first;
      const std::span team = std::span(workers_).subspan(worker, pictures.count == 1 ? threads : 1);
      cpu::run_stream(plan_, team, pictures, first, static_cast<int>(count), results);
      if (progress != nullptr) progress->advance(count);
    });
    return results;
  }

  std::vector<LayerTime> times() const {
    std::vector<LayerTime> times;
    for (size_t i = 0; i < plan_.layers.size(); ++i) {
      const Layer& layer = plan_.layers[i];
      times.push_back({layer.node.name.empty() ? name_of(layer.node.op) : layer.node.name, layer.node.stage,
                       plan_.traits[i].method, layer.flops});
      for (const cpu::Worker& worker : workers_) times.back().seconds += worker.seconds[i];
    }
    return times;
  }

 private:
  void prepare_for(size_t pictures) {
    const bool again = calls_++ > 0;
    if (calls_ > 2 && pictures <= largest_call_) return;  // nothing new to tell
    parallel_for(plan_.steps.size(),
                 [&](size_t index) { plan_.steps.rbegin()[index]->expect(pictures, again); });
    largest_call_ = std::max(largest_call_, pictures);
  }

  // As few as the plan allows, and the same number for every thread.
  size_t batch_count(size_t pictures, size_t threads) const {
    const size_t round = threads * plan_.phases.back().pictures;
    return std::min((pictures + round - 1) / round * threads, pictures);
  }

  std::vector<Tensor> empty_results(int64_t count) const {
    std::vector<Tensor> results;
    results.reserve(plan_.outputs.size());
    for (const Shape& shape : plan_.output_shapes) {
      results.emplace_back(shape.pixels() == 1 ? Dims{count, shape.channels}
                                               : Dims{count, shape.height, shape.width, shape.channels});
    }
    return results;
  }

  cpu::Plan plan_;
  std::vector<cpu::Worker> workers_;
  size_t calls_ = 0;
  size_t largest_call_ = 0;
};

}  // namespace

bool cpu_engine_supports(Precision precision) {
  return precision != Precision::bf16 || cpu::best_kernels().bf16;
}

std::unique_ptr<Engine> make_cpu_engine(const Network& network, int size, Precision precision) {
  return std::make_unique<CpuEngine>(network, size, precision);
}

std::vector<LayerTime> layer_times(const Engine& engine) {
  const auto* own = dynamic_cast<const CpuEngine*>(&engine);
  return own == nullptr ? std::vector<LayerTime>() : own->times();
}

std::string cpu_instructions() { return cpu::best_kernels().name; }

double measure_peak_flops() {
  const cpu::Kernels& kernels = cpu::best_kernels();
  double best = 0;
  for (int attempt = 0; attempt < 10; ++attempt) {
    std::vector<double> done(thread_count());
    const Stopwatch clock;
    parallel_for(done.size(), [&](size_t index) { done[index] = kernels.spin(4'000'000); });
    best = std::max(best, std::reduce(done.begin(), done.end()) / clock.seconds());
  }
  return best;
}

}  // namespace arsl
