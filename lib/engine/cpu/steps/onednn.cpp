// A convolution by oneDNN, a picture at a time, so that its sums do not depend on the batch.
#include <oneapi/dnnl/dnnl.hpp>

#include "engine/cpu/steps/step.h"

namespace arsl::cpu {
namespace {

using Layout = dnnl::memory::format_tag;
constexpr auto f32 = dnnl::memory::data_type::f32;

dnnl::memory::desc map_of(const Shape& shape) {
  return {{1, shape.channels, shape.height, shape.width}, f32, Layout::nhwc};
}

dnnl::memory::desc weights_of(const Layer& layer, Layout layout) {
  const int groups = layer.node.groups;
  const Window& window = layer.node.window;
  return {{groups, layer.out.channels / groups, layer.in.channels / groups, window.height, window.width},
          f32,
          layout};
}

dnnl::convolution_forward::primitive_desc describe(const Layer& layer, const dnnl::engine& engine) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // so that threads can share the primitive
  const int stride = layer.node.window.stride;
  const Border padding = layer.padding();
  return {engine,           dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct,
          map_of(layer.in), weights_of(layer, Layout::any),     map_of(layer.out),
          {stride, stride}, {padding.top, padding.left},        {padding.bottom, padding.right},
          attributes};
}

class OneDnn : public Step {
 public:
  OneDnn(const Layer& layer, const Kernels& kernels)
      : layer_(layer),
        kernels_(kernels),
        description_(describe(layer, engine_)),
        convolution_(description_),
        weights_(description_.weights_desc(), engine_),
        scale_(with_slack(layer.after.scale)),
        shift_(with_slack(layer.after.shift)) {
    dnnl::memory plain(weights_of(layer, Layout::goihw), engine_,
                       const_cast<float*>(layer.weight->values.data()));
    dnnl::stream stream(engine_);
    dnnl::reorder(plain, weights_).execute(stream, plain, weights_);
    stream.wait();
  }

  Traits traits() const override { return {"onednn", Division::none}; }

  void run(const Job& job) const override {
    const Pixels sums{job.scratch->output.at_least(layer_.out.size()), layer_.out.channels};
    for_each_picture(job.rows, layer_.out.height, [&](int picture, Range /*rows*/) {
      convolve(without_gaps(job.in.at(picture * layer_.in.height), *job.scratch), sums.data, *job.scratch);
      kernels_.elementwise({.input = sums,
                            .second = job.second.at(picture * layer_.out.height),
                            .output = job.out.at(picture * layer_.out.height),
                            .pixels = static_cast<int>(layer_.out.pixels()),
                            .channels = layer_.out.channels,
                            .scale = scale_.data(),
                            .shift = shift_.data(),
                            .activation = layer_.after.activation});
    });
  }

 private:
  float* without_gaps(Pixels input, Scratch& scratch) const {
    if (input.stride == layer_.in.channels) return input.data;
    const Pixels copy{scratch.input.at_least(layer_.in.size()), layer_.in.channels};
    for (int pixel = 0; pixel < static_cast<int>(layer_.in.pixels()); ++pixel) {
      std::copy_n(input[pixel], layer_.in.channels, copy[pixel]);
    }
    return copy.data;
  }

  void convolve(float* input, float* output, Scratch& scratch) const {
    const dnnl::memory::desc work = description_.scratchpad_desc();
    dnnl::stream stream(engine_);
    convolution_.execute(
        stream,
        {{DNNL_ARG_SRC, {description_.src_desc(), engine_, input}},
         {DNNL_ARG_WEIGHTS, weights_},
         {DNNL_ARG_DST, {description_.dst_desc(), engine_, output}},
         {DNNL_ARG_SCRATCHPAD, {work, engine_, scratch.work.at_least(work.get_size() / sizeof(float) + 1)}}});
    stream.wait();
  }

  const Layer& layer_;
  const Kernels& kernels_;
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::convolution_forward::primitive_desc description_;
  dnnl::convolution_forward convolution_;
  dnnl::memory weights_;
  std::vector<float> scale_;
  std::vector<float> shift_;
};

}  // namespace

std::unique_ptr<Step> make_onednn(const Layer& layer, const Kernels& kernels) {
  return std::make_unique<OneDnn>(layer, kernels);
}

}  // namespace arsl::cpu
