#include "libtorch/cpu_batch_norm.h"

#include <ATen/ops/empty_like.h>
#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/functions/utils.h>

#include "convolution/batch_norm.h"

namespace arsl {
namespace {

namespace autograd = torch::autograd;

constexpr auto channels_last = at::MemoryFormat::ChannelsLast;

class BatchNormBackward : public autograd::Node {
 public:
  BatchNormBackward(const training::BatchNorm& norm, training::Moments moments, const at::Tensor& input,
                    const BatchNormParameters& parameters)
      : autograd::Node(autograd::collect_next_edges(input, parameters.weight, parameters.bias)),
        norm_(norm),
        moments_(std::move(moments)),
        input_(input.detach()),
        weight_(parameters.weight.detach()) {}

  void release_variables() override { input_.reset(); }

 protected:
  autograd::variable_list apply(autograd::variable_list&& gradients) override {
    const at::Tensor output_gradient = gradients.front().contiguous(channels_last);
    autograd::variable_list found{at::empty_like(input_, channels_last), at::empty_like(weight_),
                                  at::empty_like(weight_)};
    training::normalise_batch_backward(
        norm_, moments_, output_gradient.data_ptr<float>(),
        {found[0].data_ptr<float>(), found[1].data_ptr<float>(), found[2].data_ptr<float>()});
    return found;
  }

 private:
  training::BatchNorm norm_;
  training::Moments moments_;
  at::Tensor input_;  // keeps alive what norm_ points to
  at::Tensor weight_;
};

void move_toward(const at::Tensor& running, const std::vector<float>& batch, double factor) {
  auto* values = running.data_ptr<float>();
  for (size_t c = 0; c < batch.size(); ++c)
    values[c] = static_cast<float>(std::lerp(double{values[c]}, batch[c] * factor, batch_norm_momentum));
}

}  // namespace

bool cpu_batch_norm_applies(const at::Tensor& input, Activation activation) {
  return input.is_cpu() && input.scalar_type() == at::kFloat && activation != Activation::sigmoid &&
         input.size(1) % training::batch_norm_channel_multiple == 0 && input.numel() > input.size(1);
}

at::Tensor cpu_batch_norm(const at::Tensor& input, const BatchNormParameters& parameters, float epsilon,
                          Activation activation) {
  const at::Tensor map = input.contiguous(channels_last);
  const training::BatchNorm norm{.rows = static_cast<size_t>(map.numel() / map.size(1)),
                                 .channels = static_cast<size_t>(map.size(1)),
                                 .activation = activation,
                                 .epsilon = epsilon,
                                 .input = map.data_ptr<float>(),
                                 .weight = parameters.weight.data_ptr<float>(),
                                 .bias = parameters.bias.data_ptr<float>()};
  const at::Tensor output = at::empty_like(map, channels_last);
  training::Moments moments = training::normalise_batch(norm, output.data_ptr<float>());
  const auto rows = static_cast<double>(norm.rows);
  move_toward(parameters.running_mean, moments.mean, 1);
  move_toward(parameters.running_variance, moments.variance, rows / (rows - 1));
  autograd::set_history(output,
                        std::make_shared<BatchNormBackward>(norm, std::move(moments), map, parameters));
  return output;
}

}  // namespace arsl
