// Kernels that take one pixel's channels at a time. Part of kernels.cpp.

// The same bits as `activate` gives, in half the time: hn::Exp is one long chain of dependent instructions,
// so its stages take turns on four vectors. The bounds keep the power of two normal, and so its product
// exact.
HWY_INLINE void silu_of_four(Vector (&values)[4]) {
  hn::impl::ExpImpl<float> stages;
  const TagOf<int32_t> integers;
  Vector x[4];
  hn::Vec<TagOf<int32_t>> power[4];
  HWY_UNROLL(4)
  for (int i = 0; i < 4; ++i) {
    x[i] = hn::Neg(bounded_exponent(values[i]));
    const Vector half = hn::CopySignToAbs(splat(0.5F), x[i]);
    power[i] = hn::ConvertInRangeTo(integers, hn::MulAdd(x[i], splat(std::numbers::log2e_v<float>), half));
  }
  HWY_UNROLL(4)
  for (int i = 0; i < 4; ++i) x[i] = stages.ExpReduce(tag, x[i], power[i]);
  HWY_UNROLL(4)
  for (Vector& value : x) value = stages.ExpPoly(tag, value);
  HWY_UNROLL(4)
  for (int i = 0; i < 4; ++i)
    x[i] = hn::MulAdd(hn::Add(x[i], splat(1)), stages.Pow2I(tag, power[i]), splat(1));
  HWY_UNROLL(4)
  for (int i = 0; i < 4; ++i) values[i] = hn::Mul(values[i], hn::Div(splat(1), x[i]));
}

// Two vectors of two pixels at a time. Where there is no second, the first stands in for it.
void silu(Pixels map, int pixels, int channels) {
  for (int pixel = 0; pixel < pixels; pixel += 2) {
    float* const first = map[pixel];
    float* const second = map[std::min(pixel + 1, pixels - 1)];
    for (int c = 0; c < channels; c += 2 * lanes) {
      const int next = c + lanes < channels ? c + lanes : c;
      Vector values[] = {load(first + c), load(first + next), load(second + c), load(second + next)};
      silu_of_four(values);
      store(values[0], first + c, channels - c);
      store(values[1], first + next, channels - next);
      store(values[2], second + c, channels - c);
      store(values[3], second + next, channels - next);
    }
  }
}

void gate_pixels(const Pixelwise& map, Pixels factors) {
  const Pixelwise p = map;
  for (int pixel = 0; pixel < p.pixels; ++pixel) {
    const Vector factor = splat(*factors[pixel]);
    for (int c = 0; c < p.channels; c += lanes) {
      store(hn::Mul(load(p.input[pixel] + c), factor), p.output[pixel] + c, p.channels - c);
    }
  }
}

HWY_INLINE float largest_of(const float* values, int count) {
  Vector largest = splat(Clamp().low);
  for (int at = 0; at < count; at += lanes) {
    largest = hn::IfThenElse(hn::FirstN(tag, count - at), hn::Max(largest, load(values + at)), largest);
  }
  return hn::ReduceMax(tag, largest);
}

HWY_INLINE float sum_of(const float* values, int count) {
  Vector sum = hn::Zero(tag);
  for (int at = 0; at < count; at += lanes) {
    sum = hn::Add(sum, hn::IfThenElseZero(hn::FirstN(tag, count - at), load(values + at)));
  }
  return hn::ReduceSum(tag, sum);
}

void mean_and_max(const Pixelwise& p) {
  for (int pixel = 0; pixel < p.pixels; ++pixel) {
    p.output[pixel][0] = sum_of(p.input[pixel], p.channels) / static_cast<float>(p.channels);
    p.output[pixel][1] = largest_of(p.input[pixel], p.channels);
  }
}

void softmax(const Pixelwise& logits, float factor) {
  const Pixelwise p = logits;
  for (int pixel = 0; pixel < p.pixels; ++pixel) {
    const Vector largest = splat(largest_of(p.input[pixel], p.channels));
    float* output = p.output[pixel];
    for (int c = 0; c < p.channels; c += lanes) {
      const Vector exponent = hn::Mul(hn::Sub(load(p.input[pixel] + c), largest), splat(factor));
      store(hn::Exp(tag, bounded_exponent(exponent)), output + c, p.channels - c);
    }
    const Vector share = splat(1 / sum_of(output, p.channels));
    for (int c = 0; c < p.channels; c += lanes)
      store(hn::Mul(load(output + c), share), output + c, p.channels - c);
  }
}
