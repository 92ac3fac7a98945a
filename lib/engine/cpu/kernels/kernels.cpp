#include "engine/cpu/kernels/kernels.h"

#include <oneapi/dnnl/dnnl.h>

#include <algorithm>
#include <numbers>

// Vectors of unknown size cannot be held in arrays, and the rest would only lengthen the build.
#define HWY_DISABLED_TARGETS (HWY_ALL_SVE | HWY_SCALAR | HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_SPR | HWY_AVX10_2)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/kernels/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/cache_control.h>
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arsl::cpu::HWY_NAMESPACE {
namespace {

// These have no include guards: they are read again for each instruction set.
#include "engine/cpu/kernels/vectors-inl.h"
// The others use vectors-inl.h, and pixels-inl.h uses maps-inl.h.
#include "engine/cpu/kernels/maps-inl.h"
#include "engine/cpu/kernels/pixels-inl.h"
#include "engine/cpu/kernels/product-inl.h"
#include "engine/cpu/kernels/winograd-inl.h"

const Kernels* table() {
  using enum Precision;
  static const Kernels kernels{
      .name = hwy::TargetName(HWY_TARGET),
      .lanes = lanes,
      .panel_width = panel_vectors * lanes,
      .vnni = has_vnni,
      .bf16 = HWY_NATIVE_DOT_BF16 != 0,
      .multiply = {multiply<f32>, multiply<bf16>, multiply<int8>},
      .convert = {convert<f32>, convert<bf16>, convert<int8>},
      .elementwise = elementwise,
      .silu = silu,
      .mean_and_max = mean_and_max,
      .softmax = softmax,
      .gate = gate_pixels,
      .max_pool = pool<true>,
      .sum_pool = pool<false>,
      .depthwise = {{{depthwise<3, 1>, depthwise<3, 2>},
                     {depthwise<5, 1>, depthwise<5, 2>},
                     {depthwise<7, 1>, depthwise<7, 2>}}},
      .to_points = {to_points<1>, nullptr, to_points<4>, to_points<6>, to_points<8>},
      .from_points = {from_points<1>, nullptr, from_points<4>, from_points<6>, from_points<8>},
      .combine = combine,
      .spin = spin};
  return &kernels;
}

}  // namespace
}  // namespace arsl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arsl::cpu {
namespace {

HWY_EXPORT(table);

// So that one variable narrows both oneDNN and these kernels.
int64_t targets_beyond_onednn() {
  const auto allows = [isa = dnnl_get_effective_cpu_isa()](dnnl_cpu_isa_t wanted) {
    return (isa & wanted) == wanted;
  };
  const auto from = [](int64_t target) { return 2 * target - 1; };  // better targets have lower bits
  if (!allows(dnnl_cpu_isa_avx2)) return from(HWY_AVX2);
  if (!allows(dnnl_cpu_isa_avx512_core)) return from(HWY_AVX3);
  if (!allows(dnnl_cpu_isa_avx512_core_vnni)) return from(HWY_AVX3_DL);
  return allows(dnnl_cpu_isa_avx512_core_bf16) ? 0 : from(HWY_AVX3_ZEN4);
}

}  // namespace

const Kernels& best_kernels() {
  int64_t targets = hwy::SupportedTargets() & ~targets_beyond_onednn();
  // Highway keeps the Zen 4 target for AMD, but Sapphire Rapids has all its instructions, bf16 among them.
  if ((targets & HWY_AVX3_SPR) != 0) targets |= HWY_AVX3_ZEN4;
  hwy::ChosenTarget chosen;  // not the global one, which every call of SupportedTargets resets
  chosen.Update(targets);
  return *HWY_DISPATCH_TABLE(table)[chosen.GetIndex()]();
}

}  // namespace arsl::cpu
#endif
