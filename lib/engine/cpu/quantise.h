// Which layers may run in fewer bits, and how their numbers become 8-bit ones.
#pragma once

#include "engine/engine.h"
#include "graph/fusion.h"

namespace arsl::cpu {

// In 32 bits.
constexpr int values_per_word(Precision precision) {
  return precision == Precision::f32 ? 1 : precision == Precision::bf16 ? 2 : 4;
}

// Depthwise and dense layers wait on memory, and lose the most, so they stay in f32.
inline bool can_narrow(const Node& node) { return node.op == Op::conv && node.groups == 1; }

// What `calibrate` stored for this layer: the lowest, highest and mean value of each input channel, as
// [3, channels]. Null if there is none; an InputError if it does not fit.
const Tensor* find_ranges(const Tensors& weights, const Layer& layer);

// Inputs become unsigned bytes, with a step and a zero for each channel. The steps are folded into the
// weights, which become signed bytes with a step for each output channel.
class Quantiser {
 public:
  Quantiser(const Layer& layer, const Tensor& ranges, bool full_bytes);

  // Extends an input's scale and shift so that rounding down gives its byte, and fills in the bytes of zero.
  // After a ReLU those are 0, so saturation does the ReLU's work.
  void encode_inputs(std::span<float> scale, std::span<float> shift, uint8_t* zero) const;

  // An integer sum s stands for s · scale + shift.
  struct Decoding {
    float scale;
    float shift;
  };
  // `filter` is [tap][input channel, padded to whole words].
  Decoding encode(std::span<const float> filter, std::span<int8_t> bytes) const;

 private:
  float largest_weight_;
  int channels_;
  // The rest are padded to whole words.
  std::vector<float> steps_;
  std::vector<float> zeros_;
  std::vector<float> means_;  // in steps
};

}  // namespace arsl::cpu
