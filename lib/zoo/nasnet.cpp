// Zoph et al., "Learning Transferable Architectures for Scalable Image Recognition" (NASNet-A).
// Sums and concatenations list their inputs as Keras does: the order of its weights follows from that.
#include <utility>

#include "zoo/blocks.h"
#include "zoo/families.h"

namespace arsl {
namespace {

struct Design {
  int stem_channels;
  int width;              // of one branch in the first stage
  int cells;              // in each stage
  bool skips_reductions;  // the cell after a reduction looks one cell further back
  bool max_pools_see_zeros;
};

// A cell's output.
struct State {
  NodeId map;
  int halvings;
};

class NasnetBuilder : public BackboneBuilder {
 public:
  explicit NasnetBuilder(const Design& design) : BackboneBuilder(tensorflow_epsilon), design_(design) {}

  Graph describe() {
    current_ = {conv_norm(picture(), "conv0", design_.stem_channels, square(3, 2, Padding::valid)), 1};
    previous_ = current_;
    reduction_cell("cell_stem_0", design_.width / 4);
    reduction_cell("cell_stem_1", design_.width / 2);
    for (int stage = 0; stage < 3; ++stage) {
      next_stage();
      const int width = design_.width << stage;
      if (stage > 0) {
        const State skipped_to = previous_;
        reduction_cell(fmt::format("reduction_cell_{}", stage - 1), width);
        if (design_.skips_reductions) previous_ = skipped_to;
      }
      for (int cell = 0; cell < design_.cells; ++cell) {
        normal_cell(fmt::format("cell_{}", stage * design_.cells + cell), width);
      }
    }
    return pooled(relu(current_.map));
  }

 private:
  // The output of two cells back, brought to this cell's width and size.
  NodeId adjusted_previous(const std::string& name, int width) {
    if (previous_.map == current_.map) return previous_.map;
    const NodeId x = relu(previous_.map);
    if (previous_.halvings == current_.halvings)
      return conv_norm(x, name + ".conv_prev_1x1", width, square(1));
    const NodeId even = conv(x, name + ".path_1.conv", width / 2, square(1, 2));
    const NodeId odd = conv(pad(x, {-1, -1, 1, 1}), name + ".path_2.conv", width / 2, square(1, 2));
    return norm(concat({even, odd}), name + ".final_path_bn");
  }

  NodeId branch(NodeId rectified, const std::string& name, int width, int kernel, int stride = 1) {
    NodeId x = separable(rectified, name + ".separable_1", width, square(kernel, stride, Padding::same));
    x = norm(x, name + ".bn_sep_1", Activation::relu);
    return norm(separable(x, name + ".separable_2", width, square(kernel)), name + ".bn_sep_2");
  }

  NodeId halving_max_pool(NodeId x) {
    const Window window = square(3, 2, Padding::same);
    if (!design_.max_pools_see_zeros) return max_pool(x, window);
    // A border of one whole stride keeps the windows where they were, at odd and even sizes alike.
    return pad(max_pool(pad(x, {2, 2, 2, 2}), window), {-1, -1, -1, -1});
  }

  void normal_cell(const std::string& name, int width) {
    const NodeId before = adjusted_previous(name, width);
    const NodeId now = conv_norm(relu(current_.map), name + ".conv_1x1", width, square(1));
    const NodeId before_relu = relu(before);
    const NodeId now_relu = relu(now);
    const std::string step = name + ".comb_iter_";
    std::vector<NodeId> parts = {before};
    NodeId left = branch(now_relu, step + "0_left", width, 5);
    parts.push_back(add(left, branch(before_relu, step + "0_right", width, 3)));
    left = branch(before_relu, step + "1_left", width, 5);
    parts.push_back(add(left, branch(before_relu, step + "1_right", width, 3)));
    parts.push_back(add(avg_pool(now, square(3), false), before));
    const NodeId averaged = avg_pool(before, square(3), false);
    parts.push_back(add(averaged, averaged));
    parts.push_back(add(branch(now_relu, step + "4_left", width, 3), now));
    previous_ = std::exchange(current_, {concat(parts), current_.halvings});
  }

  void reduction_cell(const std::string& name, int width) {
    const NodeId before_relu = relu(adjusted_previous(name, width));
    const NodeId now = conv_norm(relu(current_.map), name + ".conv_1x1", width, square(1));
    const NodeId largest = halving_max_pool(now);
    const std::string step = name + ".comb_iter_";
    const NodeId left = branch(relu(now), step + "0_left", width, 5, 2);
    const NodeId inner = add(left, branch(before_relu, step + "0_right", width, 7, 2));
    std::vector<NodeId> parts = {add(largest, branch(before_relu, step + "1_right", width, 7, 2))};
    const NodeId averaged = avg_pool(now, square(3, 2, Padding::same), true);
    parts.push_back(add(averaged, branch(before_relu, step + "2_right", width, 5, 2)));
    parts.push_back(add(parts.front(), avg_pool(inner, square(3), false)));
    parts.push_back(add(branch(relu(inner), step + "4_left", width, 3), largest));
    previous_ = std::exchange(current_, {concat(parts), current_.halvings + 1});
  }

  Design design_;
  State current_{};
  State previous_{};
};

}  // namespace

Graph nasnet_large() {
  return NasnetBuilder({.stem_channels = 96,
                        .width = 168,
                        .cells = 6,
                        .skips_reductions = true,
                        .max_pools_see_zeros = false})
      .describe();
}

Graph nasnet_mobile() {
  return NasnetBuilder({.stem_channels = 32,
                        .width = 44,
                        .cells = 4,
                        .skips_reductions = false,
                        .max_pools_see_zeros = true})
      .describe();
}

}  // namespace arsl
