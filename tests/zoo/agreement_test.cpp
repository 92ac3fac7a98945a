// Every backbone against timm or Keras: through the real loader, on both engines, at an even and an odd size.
#include <iostream>

#include "core/random.h"
#include "core/safetensors.h"
#include "core/text.h"
#include "engine/engine.h"
#include "fetch/weights.h"
#include "support/support.h"

namespace arsl {
namespace {

using testing::ContainsRegex;

double cosine(std::span<const float> first, std::span<const float> second) {
  const auto dot = [](auto a, auto b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); };
  return dot(first, second) / std::sqrt(dot(first, first) * dot(second, second));
}

// The largest difference, as a share of the largest expected value. NaN if any value is.
double relative_error(std::span<const float> actual, std::span<const float> expected) {
  float error = 0;
  float largest = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (std::isnan(actual[i])) return NAN;
    error = std::max(error, std::abs(actual[i] - expected[i]));
    largest = std::max(largest, std::abs(expected[i]));
  }
  return error / largest;
}

Tensor features_of(const Network& network, const Tensor& pictures, EngineKind kind) {
  const auto read = [&](size_t index, std::span<uint8_t> rgb) {
    std::ranges::copy(pictures.row(index), rgb.begin());
  };
  const auto engine =
      make_engine(network, static_cast<int>(pictures.shape[1]), {.device = "cpu", .kind = kind});
  return engine->run({pictures.rows(), read}, nullptr).front();
}

void expect_agreement(const Tensor& actual, const Tensor& expected) {
  ASSERT_EQ(actual.shape, expected.shape);
  for (size_t row = 0; row < expected.rows(); ++row) {
    EXPECT_GE(cosine(actual.row(row), expected.row(row)), 0.9999);
    EXPECT_LT(relative_error(actual.row(row), expected.row(row)), 1e-3);
  }
  EXPECT_GT(relative_error(actual.row(0), actual.row(1)), 0.02) << "dead features agree with anything";
}

// The makers' checkpoint where the hub gives it, else "seeded". Only ResNet18 is sure to be there.
std::string weights_for(const Backbone& backbone) {
  if (std::getenv("ARSL_TEST_DOWNLOADS") == nullptr ||
      backbone.checkpoint.format != CheckpointFormat::safetensors) {
    return "seeded";
  }
  try {
    return find_weights(backbone, "pretrained").path;
  } catch (const WeightsUnavailable& error) {
    EXPECT_NE(backbone.name, "resnet18") << error.what();
    EXPECT_THAT(error.what(), ContainsRegex(" 40[34]|HF_HUB_OFFLINE"));
    return "seeded";
  }
}

void prove(const Backbone& backbone, const SafetensorsReader& reference) {
  SCOPED_TRACE(backbone.name);
  const Metadata& metadata = reference.metadata();
  if (backbone.checkpoint.format == CheckpointFormat::safetensors) {
    EXPECT_EQ(backbone.checkpoint.source, metadata.at("repository"));
    EXPECT_EQ(lower_case(backbone.checkpoint.licence), metadata.at("licence"));
  }
  const Network network = load_backbone(backbone, {.path = metadata.at("weights")});
  const Backbone& other = find_backbone(backbone.name == "xception" ? "nasnetmobile" : "xception");
  EXPECT_THROW(load_backbone(other, {.path = metadata.at("weights")}), InputError);
  const Tensors expected = reference.floats_under("features.");
  ASSERT_EQ(expected.size(), 2);
  for (const auto& [size, features] : expected) {
    for (const EngineKind kind : {EngineKind::libtorch, EngineKind::onednn}) {
      SCOPED_TRACE(name_of(kind) + " at " + size);
      expect_agreement(features_of(network, reference.floats("pictures." + size), kind), features);
    }
  }
}

// Python takes seconds to start, so one start serves many networks. It keeps its results in the build folder.
void prove_all(CheckpointFormat format) {
  std::vector<const Backbone*> chosen;
  std::vector<std::string> arguments = {fs::canonical("/proc/self/exe").parent_path().parent_path() /
                                        "peers"};
  for (const Backbone& backbone : backbones()) {
    if (backbone.checkpoint.format != format) continue;
    const std::string weights = weights_for(backbone);
    std::cout << backbone.name
              << (weights == "seeded" ? ": SEEDED weights, not the makers'\n" : ": pretrained\n");
    chosen.push_back(&backbone);
    arguments.push_back(backbone.name + "=" + weights);
  }
  const std::vector<std::string> files = split(trim(run_peer("reference_features.py", arguments)), '\n');
  ASSERT_EQ(files.size(), chosen.size());
  for (size_t i = 0; i < chosen.size(); ++i) prove(*chosen[i], SafetensorsReader(files[i]));
}

TEST(Agreement, WithTimm) {
  SKIP_WITHOUT_PEERS();
  prove_all(CheckpointFormat::safetensors);
}

TEST(Agreement, WithKeras) {
  SKIP_WITHOUT_PEERS();
  prove_all(CheckpointFormat::keras_hdf5);
}

TEST(UntrainedWeights, KeepFeaturesAliveAndModerate) {
  for (const Backbone& backbone : backbones()) {
    SCOPED_TRACE(backbone.name);
    Tensor pictures({2, 75, 75, 3});
    Random random(1);
    for (size_t i = 0; i < pictures.values.size(); ++i) {
      pictures.values[i] = static_cast<float>(random.below(i < pictures.row_size() ? 256 : 100));
    }
    const Network network = load_backbone(backbone, find_weights(backbone, "random"));
    const Tensor features = features_of(network, pictures, EngineKind::libtorch);
    EXPECT_THAT(std::ranges::max(features.values), testing::AllOf(testing::Gt(0.01), testing::Lt(1000)));
    EXPECT_GT(relative_error(features.row(0), features.row(1)), 0.02);
  }
}

}  // namespace
}  // namespace arsl
