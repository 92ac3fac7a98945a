// The matrix product in f32, bf16 and int8, and the conversion of its input. Part of kernels.cpp.

// Six rows of this many vectors, with their operands, fill the 16 or 32 registers.
constexpr int panel_vectors = lanes == 16 ? 4 : 2;
constexpr bool has_vnni = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL;

template <Precision P>
using SumTag = std::conditional_t<P == Precision::int8, TagOf<int32_t>, Tag>;
template <Precision P>
using Sum = hn::Vec<SumTag<P>>;

// Adds to each lane of `sum` the products of the values packed in that lane's words.
template <Precision P>
HWY_INLINE Sum<P> accumulate(Vector input, Vector weights, Sum<P> sum) {
  if constexpr (P == Precision::f32) {
    return hn::MulAdd(input, weights, sum);
  } else if constexpr (P == Precision::bf16) {
    const auto a = hn::BitCast(TagOf<hwy::bfloat16_t>(), input);
    const auto b = hn::BitCast(TagOf<hwy::bfloat16_t>(), weights);
    Vector odd = hn::Zero(tag);  // unused by the native instruction
    const Vector even = hn::ReorderWidenMulAccumulate(tag, a, b, sum, odd);
    return hn::RearrangeToOddPlusEven(even, odd);
  } else {
    const auto a = hn::BitCast(TagOf<uint8_t>(), input);
    const auto b = hn::BitCast(TagOf<int8_t>(), weights);
    if constexpr (has_vnni) return hn::SumOfMulQuadAccumulate(SumTag<P>(), a, b, sum);
    const TagOf<int16_t> pairs;
    const auto halves = hn::SatWidenMulPairwiseAdd(pairs, a, b);
    return hn::Add(sum, hn::WidenMulPairwiseAdd(SumTag<P>(), halves, hn::Set(pairs, 1)));
  }
}

// The next panel of weights, fetched a little with each step so that memory and arithmetic overlap.
struct Lookahead {
  const char* next;
  ptrdiff_t step;
};

template <Precision P, int Rows, int Vectors>
HWY_INLINE void finish_tile(const Product& p, int row, int column, const Sum<P> (&sums)[Rows][Vectors]) {
  const Pixels output{p.output[row] + column, p.output.stride};
  const Pixels residual = p.residual;
  const int rows = p.rows - row;
  const int room = p.columns.end - column - (Vectors - 1) * lanes;
  const Vector low = splat(p.clamp.low);
  const Vector high = splat(p.clamp.high);
  HWY_UNROLL(6)
  for (int r = 0; r < Rows; ++r) {
    if (r >= rows) break;
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) {
      const int at = column + v * lanes;
      Vector value;
      if constexpr (P == Precision::int8) {
        value = hn::MulAdd(hn::ConvertTo(tag, sums[r][v]), load(p.scale + at), load(p.bias + at));
      } else {
        value = sums[r][v];
      }
      if (residual.data != nullptr) value = hn::Add(value, load(residual[row + r] + at));
      store(clamped(value, low, high), output[r] + v * lanes, v + 1 < Vectors ? lanes : room);
    }
  }
}

template <Precision P, int Rows, int Vectors>
HWY_INLINE void multiply_tile(const Product& p, int row, int column, Lookahead& ahead) {
  const float* inputs[Rows];
  Sum<P> sums[Rows][Vectors];
  HWY_UNROLL(6)
  for (int r = 0; r < Rows; ++r) {
    inputs[r] = p.input + p.offsets[std::min(row + r, p.rows - 1)];
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) {
      sums[r][v] = hn::Zero(SumTag<P>());
      if constexpr (P != Precision::int8) sums[r][v] = load(p.bias + column + v * lanes);
    }
  }
  const float* weights = p.weights + ptrdiff_t{column} * p.segments * p.depth;
  ptrdiff_t k = 0;
  int segments = p.segments;
  do {
    const ptrdiff_t end = k + p.depth;
    do {
      __builtin_prefetch(ahead.next, 0, 2);
      ahead.next += ahead.step;
      Vector columns[Vectors];
      HWY_UNROLL(4)
      for (int v = 0; v < Vectors; ++v) columns[v] = load(weights + v * lanes);
      weights += Vectors * lanes;
      HWY_UNROLL(6)
      for (int r = 0; r < Rows; ++r) {
        const Vector input = splat(inputs[r][k]);
        HWY_UNROLL(4)
        for (int v = 0; v < Vectors; ++v) sums[r][v] = accumulate<P>(input, columns[v], sums[r][v]);
      }
    } while (++k < end);
    k += p.segment_stride - p.depth;
  } while (--segments > 0);
  finish_tile<P>(p, row, column, sums);
}

template <Precision P, int Vectors = panel_vectors>
HWY_NOINLINE void multiply_panel(const Product& p, int column, int vectors) {
  if constexpr (Vectors > 1) {
    if (vectors < Vectors) return multiply_panel<P, Vectors - 1>(p, column, vectors);
  }
  // Without VNNI, an 8-bit product needs spare registers.
  constexpr int most = P == Precision::int8 && lanes < 16 ? 4 : 6;
  const int tiles = (p.rows + most - 1) / most;
  const float* next = p.weights + ptrdiff_t{column + Vectors * lanes} * p.segments * p.depth;
  Lookahead ahead{reinterpret_cast<const char*>(next), (p.panel_width * 4 + tiles - 1) / tiles};
  int row = 0;
  if constexpr (most == 6) {
    for (; p.rows - row > 4 && p.rows - row != 8; row += 6)
      multiply_tile<P, 6, Vectors>(p, row, column, ahead);
  }
  for (; row < p.rows; row += 4) multiply_tile<P, 4, Vectors>(p, row, column, ahead);
}

template <Precision P>
void multiply(const Product& p) {
  for (int column = p.columns.first; column < p.columns.end; column += p.panel_width) {
    multiply_panel<P>(p, column, (std::min(p.panel_width, p.columns.end - column) + lanes - 1) / lanes);
  }
}

template <Precision P>
HWY_INLINE void convert_vector(const Conversion& c, Vector input, int channel, float* output) {
  const Vector value = clamped(hn::MulAdd(input, load(c.scale + channel), load(c.shift + channel)),
                               splat(c.clamp.low), splat(c.clamp.high));
  if constexpr (P == Precision::f32) {
    store(value, output + channel);
  } else if constexpr (P == Precision::bf16) {
    const hn::Rebind<hwy::bfloat16_t, Tag> narrow;
    hn::StoreU(hn::DemoteTo(narrow, value), narrow, reinterpret_cast<hwy::bfloat16_t*>(output) + channel);
  } else {
    const hn::Rebind<uint8_t, Tag> narrow;
    const auto level = hn::NearestInt(hn::MulAdd(value, load(c.levels + channel), load(c.zero + channel)));
    hn::StoreU(hn::DemoteTo(narrow, level), narrow, reinterpret_cast<uint8_t*>(output) + channel);
  }
}

template <Precision P>
void convert(const Conversion& conversion) {
  const Conversion c = conversion;  // a copy, which no store can alias
  const int whole = c.channels / lanes * lanes;
  const auto tail = hn::FirstN(tag, c.channels - whole);
  for (int pixel = 0; pixel < c.pixels; ++pixel) {
    const float* input = c.input[pixel];
    float* output = c.output[pixel];
    for (int channel = 0; channel < whole; channel += lanes) {
      convert_vector<P>(c, load(input + channel), channel, output);
    }
    if (whole < c.channels)
      convert_vector<P>(c, hn::IfThenElseZero(tail, load(input + whole)), whole, output);
  }
}

double spin(int rounds) {
  constexpr int chains = 12;  // enough to hide the latency
  Vector sums[chains];
  HWY_UNROLL(12)
  for (int i = 0; i < chains; ++i) sums[i] = splat(static_cast<float>(i + rounds));
  const Vector half = splat(0.5F);
  for (int round = 0; round < rounds; ++round) {
    HWY_UNROLL(12)
    for (Vector& sum : sums) sum = hn::MulAdd(sum, half, half);
  }
  HWY_UNROLL(12)
  for (const Vector sum : sums) hwy::PreventElision(hn::GetLane(sum));
  return 2.0 * chains * lanes * rounds;
}
