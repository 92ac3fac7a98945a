// Temperature scaling and activation maps.
#include "graph/builder.h"
#include "graph/parameters.h"
#include "graph/surgery.h"
#include "learn/head.h"
#include "model/activation_maps.h"
#include "model/temperature.h"
#include "support/support.h"

namespace arsl {
namespace {

using testing::FloatNear;
using testing::Pointwise;

// Labels drawn from the softmax of the logits at this temperature.
std::vector<int> draw_labels(const Tensor& logits, double temperature, Random random) {
  const Tensor probabilities = probabilities_at(logits, temperature);
  std::vector<int> labels(logits.rows());
  for (size_t i = 0; i < labels.size(); ++i) {
    const std::span<const float> row = probabilities.row(i);
    double left = random.uniform();
    while (labels[i] + 1 < std::ssize(row) && (left -= row[labels[i]]) > 0) ++labels[i];
  }
  return labels;
}

TEST(Temperature, FindsTheOneThatMadeTheLabels) {
  Random random(0);
  Tensor logits({5000, 6});
  for (float& value : logits.values) value = 3 * random.normal();
  for (const double truth : {0.4, 1.0, 5.0}) {
    const std::vector<int> labels = draw_labels(logits, truth, random.derive("labels"));
    EXPECT_NEAR(fit_temperature(logits, labels) / truth, 1, 0.08);
    EXPECT_NEAR(fit_temperature(logits_of(probabilities_at(logits, 2)), labels) / (truth / 2), 1, 0.08);
  }
}

TEST(Temperature, LeavesDoubtAfterAValidationSetWithNoMistakes) {
  for (const int pictures : {2, 98}) {
    for (const float margin : {0.5F, 60.0F}) {
      Tensor logits({pictures, 3});
      for (int i = 0; i < pictures; ++i) logits.row(i)[0] = margin;
      const double temperature = fit_temperature(logits, std::vector<int>(pictures));
      EXPECT_NEAR(probabilities_at(logits, temperature).values[0], (pictures + 1.0) / (pictures + 2), 1e-4);
    }
  }
}

TEST(Temperature, StaysInBoundsForUselessLogits) {
  const std::vector labels{0, 1};
  EXPECT_EQ(fit_temperature(Tensor({2, 2}), labels), 1);
  EXPECT_NEAR(fit_temperature(Tensor({2, 2}, {0, 1e4, 1e4, 0}), labels), highest_temperature, 0.1);
  EXPECT_NEAR(fit_temperature(Tensor({2, 2}, {1e-6, 0, 0, 1e-6}), labels), lowest_temperature, 1e-4);
}

constexpr int side = 4;

// Its features are the picture's mean red, green and blue.
Network on_mean_colour(const Network& head) {
  GraphBuilder net;
  const NodeId map = net.conv(net.input(3), "copy", 3, square(1));
  Network network{chain(net.finish({net.global_pool(map)}), head.graph), head.weights};
  network.weights["copy.weight"] = Tensor({3, 3, 1, 1}, {1, 0, 0, 0, 1, 0, 0, 0, 1});
  return network;
}

// Black, with red at place 1 and green at place 14.
Tensor maps_of(const Network& network, const std::vector<int>& classes, int size = side) {
  const Pictures pictures{classes.size(), [](size_t /*unused*/, std::span<uint8_t> rgb) {
                            std::ranges::fill(rgb, 0);
                            rgb[3] = rgb[3 * 14 + 1] = 255;
                          }};
  return activation_maps(network, size, pictures, classes, {.device = "cpu"});
}

TEST(ActivationMaps, AreTheClassWeightsOfALinearHead) {
  const Network network = on_mean_colour({head_graph({.hidden = {}}, 3, 2),
                                          {{"head.classifier.weight", Tensor({2, 3}, {5, 0, 7, 1, 2, 7})},
                                           {"head.classifier.bias", Tensor({2}, 3)}}});
  Tensor expected({2, side, side});
  expected.row(0)[1] = 2;
  expected.row(0)[14] = -1;
  expected.row(1)[1] = -2;
  expected.row(1)[14] = 1;
  const Tensor maps = maps_of(network, {0, 1});
  EXPECT_EQ(maps.shape, expected.shape);
  EXPECT_THAT(maps.values, Pointwise(FloatNear(1e-3), expected.values));
  EXPECT_TRUE(maps_of(network, {0}, 1).values.empty());

  const cv::Mat overlay = overlay_map(cv::Mat::zeros(40, 40, CV_8UC3), maps, 0);
  const auto& hot = overlay.at<cv::Vec3b>(5, 15);
  const auto& cold = overlay.at<cv::Vec3b>(35, 25);
  EXPECT_GT(hot[0], hot[2]);
  EXPECT_LT(cold[0], cold[2]);
}

TEST(ActivationMaps, PassThroughAStandardiserAndAnAutoencoder) {
  const Graph graph = first_output_only(head_graph({.type = HeadType::autoencoder, .hidden = {8, 4}}, 3, 2));
  Network head = Standardiser(Tensor({2, 3}, {0, 0, 0, 1, 1, 1}), std::vector<size_t>{0, 1}).network();
  head.graph = chain(head.graph, graph);
  head.weights.merge(random_weights(graph, Random(1)));
  const Tensor maps = maps_of(on_mean_colour(head), {0});
  for (size_t place = 0; place < maps.values.size(); ++place) {
    EXPECT_EQ(std::abs(maps.values[place]) > 1e-3, place == 1 || place == 14) << place;
  }
}

}  // namespace
}  // namespace arsl
