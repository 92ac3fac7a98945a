// The three matrix products of a layer, for rows of `depth` inputs and `width` outputs. All are row-major.
#pragma once

#include <hwy/aligned_allocator.h>
#include <oneapi/dnnl/dnnl.hpp>

namespace arsl::training {

struct Products {
  int64_t rows;
  int64_t depth;
  int64_t width;

  void outputs(const float* inputs, const float* weights, float* outputs) const {
    check(dnnl::sgemm('N', 'T', rows, width, depth, 1, inputs, depth, weights, depth, 0, outputs, width));
  }

  void input_gradients(const float* output_gradients, const float* weights, float* gradients) const {
    check(dnnl::sgemm('N', 'N', rows, depth, width, 1, output_gradients, width, weights, depth, 0, gradients,
                      depth));
  }

  void weight_gradients(const float* output_gradients, const float* inputs, bool add,
                        float* gradients) const {
    check(dnnl::sgemm('T', 'N', width, depth, rows, 1, output_gradients, width, inputs, depth, add ? 1 : 0,
                      gradients, depth));
  }

 private:
  static void check(dnnl::status status) {
    dnnl::error::wrap_c_api(static_cast<dnnl_status_t>(status), "a matrix product failed");
  }
};

// Not zeroed.
inline hwy::AlignedFreeUniquePtr<float[]> scratch(size_t floats) {
  auto memory = hwy::AllocateAligned<float>(floats);
  if (!memory) throw std::bad_alloc();
  return memory;
}

}  // namespace arsl::training
