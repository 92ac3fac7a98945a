#include "engine/cpu/quantise.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "engine/cpu/cpu_engine.h"
#include "engine/cpu/memory.h"
#include "graph/passes.h"

namespace arsl {
namespace {

enum Row { lowest, highest, mean, rows };

std::string ranges_name(const Node& node) { return node.name + ".input_ranges"; }

// The largest weight that multiplies each input channel.
std::vector<float> largest_weights(const Layer& layer) {
  std::vector<float> largest(layer.in.channels);
  const int taps = layer.taps();
  for (int out = 0; out < layer.out.channels; ++out) {
    const float* weights = layer.weight->row(out).data();
    const float scale = layer.after.scale[out];
    for (float& value : largest) {
      for (int tap = 0; tap < taps; ++tap) value = std::max(value, std::abs(*weights++ * scale));
    }
  }
  return largest;
}

// Takes in one picture's map, which is one of `pictures`.
void observe(std::span<const float> map, size_t pictures, Tensor& ranges) {
  const size_t channels = ranges.row_size();
  float* low = ranges.row(lowest).data();
  float* high = ranges.row(highest).data();
  float* average = ranges.row(mean).data();
  const float share = static_cast<float>(channels) / static_cast<float>(map.size() * pictures);
  std::vector<float> sums(channels);
  for (size_t pixel = 0; pixel < map.size(); pixel += channels) {
#pragma omp simd
    for (size_t c = 0; c < channels; ++c) {
      const float value = map[pixel + c];
      low[c] = value < low[c] ? value : low[c];
      high[c] = value > high[c] ? value : high[c];
      sums[c] += value;
    }
  }
  for (size_t c = 0; c < channels; ++c) average[c] += sums[c] * share;
}

}  // namespace

// Runs the network in f32 with the input of every convolution as an output. Ranges always include zero.
Tensors calibrate(const Network& network, int size, const Pictures& pictures) {
  if (pictures.count == 0) reject("int8 needs at least one picture to calibrate on");
  Graph probe = simplify_for_inference(network.graph);
  probe.outputs.clear();
  Tensors measured;
  std::vector<Tensor*> ranges;
  for (const Node& node : probe.nodes) {
    if (!cpu::can_narrow(node)) continue;
    probe.outputs.push_back(node.inputs.front());
    ranges.push_back(
        &(measured[ranges_name(node)] = Tensor({rows, probe.nodes[node.inputs.front()].channels})));
  }
  if (measured.empty()) return measured;
  const std::unique_ptr<Engine> engine = make_cpu_engine({probe, network.weights}, size, Precision::f32);
  const size_t batch = std::min(thread_count(), 4);  // every map of every picture is held at once
  for (size_t first = 0; first < pictures.count; first += batch) {
    const auto read = [&](size_t index, std::span<uint8_t> rgb) { pictures.read(first + index, rgb); };
    const std::vector<Tensor> maps = engine->run({std::min(batch, pictures.count - first), read}, nullptr);
    parallel_for(maps.size(), [&](size_t layer) {
      for (size_t i = 0; i < maps[layer].rows(); ++i)
        observe(maps[layer].row(i), pictures.count, *ranges[layer]);
    });
  }
  return measured;
}

namespace cpu {

const Tensor* find_ranges(const Tensors& weights, const Layer& layer) {
  const auto found = weights.find(ranges_name(layer.node));
  if (found == weights.end()) return nullptr;
  const auto finite = [](float value) { return std::isfinite(value); };
  if (found->second.shape != Dims{rows, layer.in.channels} ||
      !std::ranges::all_of(found->second.values, finite)) {
    reject("the int8 scales '{}' do not fit this network; calibrate it again", found->first);
  }
  return &found->second;
}

// A channel's reach is the most that it can add to a sum. One step for all channels would starve the weak
// ones of input levels, and a step for each would starve them of weight levels; as in SmoothQuant (Xiao et
// al.), they meet halfway. That also leaves room for channels that the calibration pictures barely woke.
Quantiser::Quantiser(const Layer& layer, const Tensor& ranges, bool full_bytes)
    : largest_weight_(full_bytes ? 127 : 63),
      channels_(layer.in.channels),
      steps_(round_up(channels_, 4)),
      zeros_(steps_.size()),
      means_(steps_.size()) {
  const std::vector<float> weights = largest_weights(layer);
  const auto span = [&](int c) { return ranges.row(highest)[c] - ranges.row(lowest)[c]; };
  float furthest = 1e-12F;
  for (int c = 0; c < layer.in.channels; ++c) furthest = std::max(furthest, span(c) * weights[c]);
  for (int c = 0; c < layer.in.channels; ++c) {
    const float weight = std::max(weights[c], 1e-12F);
    const float reach = std::max(span(c) * weight, furthest / 64);
    steps_[c] = std::sqrt(reach * furthest) / weight / 255;
    zeros_[c] = span(c) > 0 ? std::round(std::clamp(-ranges.row(lowest)[c] / span(c), 0.0F, 1.0F) * 255) : 0;
    means_[c] = ranges.row(mean)[c] / steps_[c];
  }
}

void Quantiser::encode_inputs(std::span<float> scale, std::span<float> shift, uint8_t* zero) const {
  for (int c = 0; c < channels_; ++c) {
    scale[c] /= steps_[c];
    shift[c] = shift[c] / steps_[c] + zeros_[c] + 0.5F;
    zero[c] = static_cast<uint8_t>(zeros_[c]);
  }
}

// The shift removes the inputs' zeros, and the error that rounding the weights makes on the mean input.
Quantiser::Decoding Quantiser::encode(std::span<const float> filter, std::span<int8_t> bytes) const {
  const size_t channels = steps_.size();
  float largest = 1e-30F;
  for (size_t tap = 0; tap < filter.size(); tap += channels) {
    for (size_t c = 0; c < channels; ++c) largest = std::max(largest, std::abs(filter[tap + c] * steps_[c]));
  }
  const float scale = largest / largest_weight_;
  const float inverse = 1 / scale;
  double shift = 0;
  for (size_t tap = 0; tap < filter.size(); tap += channels) {
    for (size_t c = 0; c < channels; ++c) {
      const float exact = filter[tap + c] * steps_[c] * inverse;
      const auto level = static_cast<int8_t>(exact + std::copysign(0.5F, exact));
      bytes[tap + c] = level;
      shift += (exact - static_cast<float>(level)) * means_[c] - static_cast<float>(level) * zeros_[c];
    }
  }
  return {scale, static_cast<float>(shift * scale)};
}

}  // namespace cpu
}  // namespace arsl
