#include "libtorch/cpu_convolution.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/functions/utils.h>
#include <torch/csrc/autograd/saved_variable.h>

#include "convolution/convolution.h"

namespace arsl {
namespace {

namespace autograd = torch::autograd;

constexpr auto channels_last = at::MemoryFormat::ChannelsLast;

float* values_of(const at::Tensor& tensor) { return tensor.defined() ? tensor.data_ptr<float>() : nullptr; }

class ConvolutionBackward : public autograd::Node {
 public:
  ConvolutionBackward(const training::Convolution& shape, const at::Tensor& input, const at::Tensor& weights)
      : autograd::Node(autograd::collect_next_edges(input, weights)),
        shape_(shape),
        input_(input, /*is_output=*/false),
        weights_(weights, /*is_output=*/false) {}

  void release_variables() override {
    input_.reset_data();
    weights_.reset_data();
  }

 protected:
  autograd::variable_list apply(autograd::variable_list&& gradients) override {
    const at::Tensor input = input_.unpack();
    const at::Tensor weights = weights_.unpack();
    const at::Tensor output_gradient = gradients.front().contiguous(channels_last);
    const at::Tensor input_gradient =
        should_compute_output(0) ? at::empty_like(input, channels_last) : at::Tensor();
    const at::Tensor weight_gradient = at::empty_like(weights);
    training::convolve_backward(shape_, {values_of(input), values_of(weights), values_of(output_gradient),
                                         values_of(input_gradient), values_of(weight_gradient)});
    return {input_gradient, weight_gradient};
  }

 private:
  training::Convolution shape_;
  autograd::SavedVariable input_;
  autograd::SavedVariable weights_;
};

}  // namespace

bool cpu_convolution_applies(const at::Tensor& input, const Node& node) {
  const bool depthwise = node.groups == input.size(1) && node.groups == node.channels;
  return input.is_cpu() && input.scalar_type() == at::kFloat && (node.groups == 1 || depthwise);
}

at::Tensor cpu_convolution(const at::Tensor& input, const at::Tensor& weights, const Node& node) {
  const at::Tensor map = input.contiguous(channels_last);
  const at::Tensor kernel = weights.contiguous(channels_last);
  const Shape from{static_cast<int>(map.size(2)), static_cast<int>(map.size(3)),
                   static_cast<int>(map.size(1))};
  const training::Convolution shape{static_cast<size_t>(map.size(0)),
                                    from,
                                    shape_after_window(node, from),
                                    node.window,
                                    padding_of(node.window, from.height, from.width),
                                    node.groups > 1};
  const at::Tensor output = at::empty({map.size(0), node.channels, shape.output.height, shape.output.width},
                                      at::kFloat, channels_last);
  training::convolve(shape, values_of(map), values_of(kernel), values_of(output));
  autograd::set_history(output, std::make_shared<ConvolutionBackward>(shape, map, kernel));
  return output;
}

}  // namespace arsl
