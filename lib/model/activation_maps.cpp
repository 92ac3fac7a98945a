#include "model/activation_maps.h"

#include <opencv2/imgproc.hpp>

#include "graph/shapes.h"
#include "graph/surgery.h"
#include "learn/learner.h"

namespace arsl {
namespace {

// Small enough to cross few of a head's kinks, and large enough to stand clear of rounding.
constexpr float nudge = 0.01F;
constexpr double colour_share = 0.45;

NodeId last_global_pool(const Graph& graph) {
  const auto found = std::find_if(graph.nodes.rbegin(), graph.nodes.rend(),
                                  [](const Node& node) { return node.op == Op::global_pool; });
  if (found == graph.nodes.rend()) fail("the network has no global pool");
  return static_cast<NodeId>(graph.nodes.rend() - found) - 1;
}

// Two rows for each place of the map: the pooled features, nudged along that place's and against them.
Tensor nudged_features(std::span<const float> map, const Shape& shape) {
  const size_t channels = shape.channels;
  std::vector<float> pooled(channels);
  for (size_t i = 0; i < map.size(); ++i) pooled[i % channels] += map[i] / shape.pixels();
  Tensor rows({2 * static_cast<int64_t>(shape.pixels()), shape.channels});
  for (size_t row = 0; row < rows.rows(); ++row) {
    const float step = row % 2 == 0 ? nudge : -nudge;
    const std::span<float> features = rows.row(row);
    for (size_t c = 0; c < channels; ++c) features[c] = pooled[c] + step * map[row / 2 * channels + c];
  }
  return rows;
}

// What all classes gain alike changes no answer.
double lead_of(std::span<const float> logits, int label) {
  return logits[label] - std::accumulate(logits.begin(), logits.end(), 0.0) / logits.size();
}

}  // namespace

Tensor activation_maps(const Network& network, int size, const Pictures& pictures,
                       std::span<const int> classes, const EngineOptions& options) {
  const NodeId pool = last_global_pool(network.graph);
  const Shape shape = infer_shapes(network.graph, size)[network.graph.nodes[pool].inputs.front()];
  if (shape.pixels() == 1) return {};
  const Tensor maps = make_engine({cut(network.graph, pool).front, network.weights}, size, options)
                          ->run(pictures, nullptr)
                          .front();
  const Inference head =
      torch_inference({cut(network.graph, pool + 1).back, network.weights}, resolve({.device = "cpu"}));
  Tensor evidence({static_cast<int64_t>(pictures.count), shape.height, shape.width});
  for (size_t i = 0; i < pictures.count; ++i) {
    const Tensor logits = head({nudged_features(maps.row(i), shape)}).front();
    for (size_t place = 0; place < shape.pixels(); ++place) {
      evidence.row(i)[place] =
          (lead_of(logits.row(2 * place), classes[i]) - lead_of(logits.row(2 * place + 1), classes[i])) /
          (2 * nudge);
    }
  }
  return evidence;
}

cv::Mat overlay_map(const cv::Mat& picture, const Tensor& maps, size_t index) {
  const std::vector<float> values(maps.row(index).begin(), maps.row(index).end());
  cv::Mat heat;
  cv::resize(cv::Mat(values).reshape(1, static_cast<int>(maps.shape[1])), heat, picture.size(), 0, 0,
             cv::INTER_CUBIC);
  cv::normalize(heat, heat, 0, 255, cv::NORM_MINMAX, CV_8U);
  cv::applyColorMap(heat, heat, cv::COLORMAP_TURBO);
  cv::cvtColor(heat, heat, cv::COLOR_BGR2RGB);
  cv::Mat grey;
  cv::cvtColor(picture, grey, cv::COLOR_RGB2GRAY);
  cv::cvtColor(grey, grey, cv::COLOR_GRAY2RGB);
  cv::addWeighted(heat, colour_share, grey, 1 - colour_share, 0, heat);
  return heat;
}

}  // namespace arsl
