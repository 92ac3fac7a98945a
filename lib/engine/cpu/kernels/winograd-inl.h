// Winograd's transforms (Lavin and Gray, "Fast algorithms for convolutional neural networks"), one axis at a
// time. Points are ordered 0, +r₁, −r₁, +r₂, …, ∞. Part of kernels.cpp.

// The coefficients of ∏ (z − root²), lowest first, over every root but one.
constexpr std::array<float, 4> root_polynomial(int points, int without) {
  std::array<float, 4> terms{1};
  for (int k = 0; k < points / 2 - 1; ++k) {
    if (k == without) continue;
    const float square = winograd_roots(points)[k] * winograd_roots(points)[k];
    for (int i = 3; i >= 0; --i) terms[i] = (i > 0 ? terms[i - 1] : 0) - square * terms[i];
  }
  return terms;
}

// Σ terms[i] · values[2i], where the last term is 1.
template <int Degree>
HWY_INLINE Vector weigh_alternate(const std::array<float, 4>& terms, const Vector* values) {
  Vector sum = values[2 * Degree];
  HWY_UNROLL(3)
  for (int i = 0; i < Degree; ++i) sum = hn::MulAdd(splat(terms[i]), values[2 * i], sum);
  return sum;
}

template <int Points>
HWY_INLINE void store_points(const Vector (&values)[Points], float* output, ptrdiff_t step) {
  constexpr int pairs = Points / 2 - 1;
  constexpr auto roots = winograd_roots(Points);
  constexpr auto all = root_polynomial(Points, -1);
  constexpr std::array others{root_polynomial(Points, 0), root_polynomial(Points, 1),
                              root_polynomial(Points, 2)};
  store(weigh_alternate<pairs>(all, values), output);
  HWY_UNROLL(3)
  for (int k = 0; k < pairs; ++k) {
    const Vector odd = weigh_alternate<pairs - 1>(others[k], values + 1);
    const Vector even = weigh_alternate<pairs - 1>(others[k], values + 2);
    store(hn::MulAdd(splat(roots[k]), odd, even), output += step);
    store(hn::NegMulAdd(splat(roots[k]), odd, even), output += step);
  }
  store(weigh_alternate<pairs>(all, values + 1), output + step);
}

// Writes whole vectors.
template <int Points>
void to_points(const Transform& transform) {
  const Transform t = transform;  // a copy, which no store can alias
  const unsigned inside = (1U << t.inside.end) - (1U << t.inside.first);
  for (int line = 0; line < t.lines; ++line) {
    for (int c = 0; c < t.channels; c += lanes) {
      const float* input = t.input.data + line * t.input.line + c;
      Vector values[Points];
      HWY_UNROLL(8)
      for (int i = 0; i < Points; ++i) {
        values[i] = hn::Zero(tag);
        if (HWY_UNLIKELY((inside >> i & 1) == 0)) continue;
        values[i] = load(input);
        input += t.input.step;
      }
      float* output = t.output.data + line * t.output.line + c;
      if constexpr (Points == 1) {
        store(values[0], output);
      } else {
        store_points(values, output, t.output.step);
      }
    }
  }
}

// Output i is Σ pointⁱ · value over the finite points.
template <int Points>
HWY_INLINE Vector output_at(int i, const Vector (&folded)[Points]) {
  constexpr auto roots = winograd_roots(Points);
  Vector sum = folded[0];
  HWY_UNROLL(3)
  for (int k = 0; k < Points / 2 - 1; ++k) {
    float power = 1;
    HWY_UNROLL(6)
    for (int j = 0; j < i; ++j) power *= roots[k];
    const Vector pair = folded[1 + 2 * k + i % 2];
    sum = i > 0 && k == 0 ? hn::Mul(splat(power), pair) : hn::MulAdd(splat(power), pair, sum);
  }
  return sum;
}

template <int Points, bool Finishes>
HWY_INLINE void store_outputs(const Transform& t, int line, int c) {
  const float* input = t.input.data + line * t.input.line + c;
  Vector folded[Points];  // each pair of points as its sum and difference
  HWY_UNROLL(8)
  for (int i = 0; i < Points; ++i, input += t.input.step) folded[i] = load(input);
  HWY_UNROLL(3)
  for (int i = 1; i < Points - 1; i += 2) {
    const Vector sum = hn::Add(folded[i], folded[i + 1]);
    folded[i + 1] = hn::Sub(folded[i], folded[i + 1]);
    folded[i] = sum;
  }
  float* output = t.output.data + line * t.output.line + c;
  constexpr int most_outputs = std::max(Points - 2, 1);
  HWY_UNROLL(6)
  for (int i = 0; i < most_outputs; ++i, output += t.output.step) {
    if (i >= t.inside.end) break;
    Vector value = output_at(i, folded);
    if (Points > 1 && i == t.outputs - 1) value = hn::Add(value, folded[Points - 1]);
    if constexpr (Finishes) {
      value = hn::Add(value, load(t.bias + c));
      if (t.residual.data != nullptr) {
        value = hn::Add(value, load(t.residual.data + line * t.residual.line + i * t.residual.step + c));
      }
      store(clamped(value, splat(t.clamp.low), splat(t.clamp.high)), output, t.channels - c);
    } else {
      store(value, output);
    }
  }
}

// Without a bias, writes whole vectors.
template <int Points>
void from_points(const Transform& transform) {
  const Transform t = transform;  // a copy, which no store can alias
  for (int line = 0; line < t.lines; ++line) {
    if (t.bias != nullptr) {
      for (int c = 0; c < t.channels; c += lanes) store_outputs<Points, true>(t, line, c);
    } else {
      for (int c = 0; c < t.channels; c += lanes) store_outputs<Points, false>(t, line, c);
    }
  }
}

template <int Vectors>
HWY_INLINE void combine_vectors(Pixels input, std::span<const float> factors, float* output) {
  Vector sums[Vectors];
  HWY_UNROLL(8)
  for (Vector& sum : sums) sum = hn::Zero(tag);
  for (const float factor : factors) {
    if (factor != 0) {
      HWY_UNROLL(8)
      for (int v = 0; v < Vectors; ++v)
        sums[v] = hn::MulAdd(splat(factor), load(input.data + v * lanes), sums[v]);
    }
    input.data = input[1];
  }
  HWY_UNROLL(8)
  for (int v = 0; v < Vectors; ++v) store(sums[v], output + v * lanes);
}

void combine(Pixels input, std::span<const float> factors, int count, float* output) {
  int at = 0;
  for (; at + 8 * lanes <= count; at += 8 * lanes)
    combine_vectors<8>({input.data + at, input.stride}, factors, output + at);
  for (; at < count; at += lanes) combine_vectors<1>({input.data + at, input.stride}, factors, output + at);
}
