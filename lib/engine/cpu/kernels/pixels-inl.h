// Kernels that take one pixel's channels at a time. Part of kernels.cpp.

template <Activation Kind>
void activate_pixels(const Pixelwise& arguments) {
  const Pixelwise p = arguments;  // a copy, which no store can alias
  for (int pixel = 0; pixel < p.pixels; ++pixel) {
    for (int c = 0; c < p.channels; c += lanes) {
      store(activate(load(p.input[pixel] + c), Kind), p.output[pixel] + c, p.channels - c);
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
      store(hn::Exp(tag, hn::Max(splat(-80), exponent)), output + c, p.channels - c);
    }
    const Vector share = splat(1 / sum_of(output, p.channels));
    for (int c = 0; c < p.channels; c += lanes)
      store(hn::Mul(load(output + c), share), output + c, p.channels - c);
  }
}
