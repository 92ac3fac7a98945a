// The matrix product in f32, bf16 and int8, and the conversion of its input. Part of kernels.cpp.

// Six rows of this many vectors, with their operands, fill the 16 or 32 registers.
constexpr int panel_vectors = lanes == 16 ? 4 : 2;
constexpr bool has_vnni = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL;

// GCC copies every sum on every step if integer sums are held as Highway's vectors.
using Integers = int32_t __attribute__((vector_size(sizeof(Vector))));
using IntegerVector = hn::Vec<TagOf<int32_t>>;

template <Precision P>
struct Sum {
  Vector value;
};
template <>
struct Sum<Precision::int8> {
  Integers value;
};

// Adds to each lane of `sum` the products of the values packed in that lane's words.
template <Precision P>
HWY_INLINE void accumulate(Vector input, Vector weights, Sum<P>& sum) {
  if constexpr (P == Precision::f32) {
    sum.value = hn::MulAdd(input, weights, sum.value);
  } else if constexpr (P == Precision::bf16) {
    const auto a = hn::BitCast(TagOf<hwy::bfloat16_t>(), input);
    const auto b = hn::BitCast(TagOf<hwy::bfloat16_t>(), weights);
    Vector odd = hn::Zero(tag);  // unused by the native instruction
    const Vector even = hn::ReorderWidenMulAccumulate(tag, a, b, sum.value, odd);
    sum.value = hn::RearrangeToOddPlusEven(even, odd);
  } else {
    const auto a = hn::BitCast(TagOf<uint8_t>(), input);
    const auto b = hn::BitCast(TagOf<int8_t>(), weights);
    const TagOf<int16_t> pairs;
    const TagOf<int32_t> quads;
    if constexpr (has_vnni) {
      const auto before = __builtin_bit_cast(IntegerVector, sum.value);
      sum.value = __builtin_bit_cast(Integers, hn::SumOfMulQuadAccumulate(quads, a, b, before));
    } else {
      const auto halves = hn::SatWidenMulPairwiseAdd(pairs, a, b);
      sum.value += __builtin_bit_cast(Integers, hn::WidenMulPairwiseAdd(quads, halves, hn::Set(pairs, 1)));
    }
  }
}

// The next panel of weights, fetched a little with each step so that memory and arithmetic overlap.
struct Lookahead {
  const char* next;
  ptrdiff_t step;
};

// Tiles of six rows are always full. One of four repeats its last row if it runs out.
template <int Rows>
HWY_INLINE int rows_in_tile(const Product& p, int row) {
  return Rows == 6 ? Rows : p.rows - row;
}

template <Precision P, bool Residual, bool Clamps, int Rows, int Vectors>
HWY_INLINE void finish_tile(const Product& p, int row, int column, const Sum<P> (&sums)[Rows][Vectors]) {
  Pixels output{p.output[row] + column, p.output.stride};
  Pixels residual = Residual ? Pixels{p.residual[row] + column, p.residual.stride} : Pixels{};
  const float* scale = p.scale;
  const float* bias = p.bias + column;
  const int rows = rows_in_tile<Rows>(p, row);
  const int room = p.columns.end - column - (Vectors - 1) * lanes;
  const Vector low = splat(p.clamp.low);
  const Vector high = splat(p.clamp.high);
  HWY_UNROLL(6)
  for (int r = 0; r < Rows; ++r, output.data = output[1], residual.data = residual[1]) {
    if (r >= rows) break;
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) {
      const int at = v * lanes;
      Vector value;
      if constexpr (P == Precision::int8) {
        const Vector sum = hn::ConvertTo(tag, __builtin_bit_cast(IntegerVector, sums[r][v].value));
        value = hn::MulAdd(sum, load(scale + column + at), load(bias + at));
      } else {
        value = sums[r][v].value;
      }
      if constexpr (Residual) value = hn::Add(value, load(residual.data + at));
      if constexpr (Clamps) value = clamped(value, low, high);
      store(value, output.data + at, v + 1 < Vectors ? lanes : room);
    }
  }
}

template <Precision P, int Rows, int Vectors>
HWY_INLINE void add_step(const float* const (&inputs)[Rows], ptrdiff_t k, const float* weights,
                         Sum<P> (&sums)[Rows][Vectors]) {
  Vector columns[Vectors];
  HWY_UNROLL(4)
  for (int v = 0; v < Vectors; ++v) columns[v] = load(weights + v * lanes);
  HWY_UNROLL(6)
  for (int r = 0; r < Rows; ++r) {
    const Vector input = splat(inputs[r][k]);
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) accumulate(input, columns[v], sums[r][v]);
  }
}

template <Precision P, int Rows, int Vectors>
HWY_INLINE void multiply_tile(const Product& p, int row, int column, const float* weights, Lookahead& ahead) {
  const float* inputs[Rows];
  Sum<P> sums[Rows][Vectors];
  HWY_UNROLL(6)
  for (int r = 0; r < Rows; ++r) {
    inputs[r] = p.input + (p.offsets + row)[std::min(r, rows_in_tile<Rows>(p, row) - 1)];
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) {
      if constexpr (P == Precision::int8) {
        sums[r][v].value = Integers{};
      } else {
        sums[r][v].value = load(p.bias + column + v * lanes);
      }
    }
  }
  ptrdiff_t k = 0;
  int segments = p.segments;
  do {
    const ptrdiff_t end = k + p.depth;
    do {
      __builtin_prefetch(ahead.next, 0, 2);
      ahead.next += ahead.step;
      add_step(inputs, k, weights, sums);
      weights += Vectors * lanes;
    } while (++k != end);
    k += p.segment_stride - p.depth;
  } while (--segments > 0);
  if (p.residual.data != nullptr) {
    finish_tile<P, true, true>(p, row, column, sums);
  } else if (p.clamp.low > Clamp().low) {  // no activation has only an upper bound
    finish_tile<P, false, true>(p, row, column, sums);
  } else {
    finish_tile<P, false, false>(p, row, column, sums);
  }
}

template <Precision P, int Vectors = panel_vectors>
HWY_NOINLINE void multiply_panel(const Product& p, int column, int vectors) {
  if constexpr (Vectors > 1) {
    if (vectors < Vectors) return multiply_panel<P, Vectors - 1>(p, column, vectors);
  }
  // Where a step is not one instruction, it needs spare registers.
  constexpr bool six_rows =
      P == Precision::f32 || (P == Precision::int8 ? has_vnni : HWY_NATIVE_DOT_BF16 != 0);
  const ptrdiff_t depth = p.segments * p.depth;
  const float* weights = p.weights + (column - p.columns.first) * depth;
  const int tiles = six_rows ? (p.rows + 5) / 6 : (p.rows + 3) / 4;
  Lookahead ahead{reinterpret_cast<const char*>(weights + Vectors * lanes * depth),
                  (p.panel_width * 4 + tiles - 1) / tiles};
  int row = 0;
  if constexpr (six_rows) {
    for (; p.rows - row >= 6 && p.rows - row != 8; row += 6)
      multiply_tile<P, 6, Vectors>(p, row, column, weights, ahead);
  }
  for (; row < p.rows; row += 4) multiply_tile<P, 4, Vectors>(p, row, column, weights, ahead);
}

template <Precision P>
void multiply(const Product& p) {
  for (int column = p.columns.first; column < p.columns.end; column += p.panel_width) {
    multiply_panel<P>(p, column, (std::min(p.panel_width, p.columns.end - column) + lanes - 1) / lanes);
  }
}

HWY_INLINE Vector mapped(const Conversion& c, const float* input, int channel) {
  return hn::MulAdd(load(input + channel), load(c.scale + channel), load(c.shift + channel));
}

// Narrowing to bytes saturates what this leaves outside [0, 255].
HWY_INLINE IntegerVector level_of(Vector value) {
  return hn::ConvertInRangeTo(TagOf<int32_t>(), hn::Min(value, splat(255)));
}

template <Precision P>
HWY_INLINE void store_as(Vector value, Vector floor, float* output, int channel) {
  if constexpr (P == Precision::f32) {
    store(hn::Max(floor, value), output + channel);
  } else if constexpr (P == Precision::bf16) {
    const hn::Rebind<hwy::bfloat16_t, Tag> narrow;
    hn::StoreU(hn::DemoteTo(narrow, hn::Max(floor, value)), narrow,
               reinterpret_cast<hwy::bfloat16_t*>(output) + channel);
  } else {
    const hn::Rebind<uint8_t, Tag> narrow;
    hn::StoreU(hn::DemoteTo(narrow, level_of(value)), narrow, reinterpret_cast<uint8_t*>(output) + channel);
  }
}

// Narrows four vectors at once, which takes fewer shuffles. Returns how many channels that covers.
HWY_INLINE int convert_to_bytes_in_fours(const Conversion& c, const float* input, float* output) {
  int channel = 0;
  for (; channel + 4 * lanes <= c.channels; channel += 4 * lanes) {
    IntegerVector levels[4];
    HWY_UNROLL(4)
    for (int v = 0; v < 4; ++v) levels[v] = level_of(mapped(c, input, channel + v * lanes));
    const auto low = hn::OrderedDemote2To(TagOf<int16_t>(), levels[0], levels[1]);
    const auto high = hn::OrderedDemote2To(TagOf<int16_t>(), levels[2], levels[3]);
    store(hn::BitCast(tag, hn::OrderedDemote2To(TagOf<uint8_t>(), low, high)), output + channel / 4);
  }
  return channel;
}

template <Precision P>
void convert(const Conversion& conversion) {
  const Conversion c = conversion;  // a copy, which no store can alias
  const Vector floor = splat(c.floor);
  const int whole = c.channels / lanes * lanes;
  const auto tail = hn::FirstN(tag, c.channels - whole);
  for (int pixel = 0; pixel < c.pixels; ++pixel) {
    const float* input = c.input[pixel];
    float* output = c.output[pixel];
    int channel = P == Precision::int8 ? convert_to_bytes_in_fours(c, input, output) : 0;
    for (; channel < whole; channel += lanes) store_as<P>(mapped(c, input, channel), floor, output, channel);
    if (whole < c.channels)
      store_as<P>(hn::IfThenElseZero(tail, mapped(c, input, whole)), floor, output, whole);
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
