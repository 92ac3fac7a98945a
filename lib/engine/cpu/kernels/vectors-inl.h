// Short names for Highway's vectors of floats. Part of kernels.cpp.

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<float>;
template <typename Element>
using TagOf = hn::Repartition<Element, Tag>;
using Vector = hn::Vec<Tag>;

constexpr Tag tag;
constexpr int lanes = hn::MaxLanes(tag);

HWY_INLINE Vector splat(float value) { return hn::Set(tag, value); }
HWY_INLINE Vector load(const float* from) { return hn::LoadU(tag, from); }
HWY_INLINE void store(Vector value, float* to) { hn::StoreU(value, tag, to); }

// Stores no more than `room` floats: what follows may be another layer's part of a concatenation.
HWY_INLINE void store(Vector value, float* to, int room) {
  if (HWY_LIKELY(room >= lanes)) {
    store(value, to);
  } else {
    hn::StoreN(value, tag, to, room);
  }
}

// In this order of operands a NaN stays a NaN.
HWY_INLINE Vector clamped(Vector value, Vector low, Vector high) {
  return hn::Min(high, hn::Max(low, value));
}
