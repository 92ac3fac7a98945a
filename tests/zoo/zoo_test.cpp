// The table of backbones, and weights files that are wrong in the ways that users' files are.
#include <set>

#include "core/safetensors.h"
#include "fetch/weights.h"
#include "graph/parameters.h"
#include "graph/shapes.h"
#include "support/support.h"

namespace arsl {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Zoo, HasThePublishedWidths) {
  std::map<std::string, int> widths;
  for (const Backbone& backbone : backbones()) widths[backbone.name] = backbone.graph().output_channels();
  const std::map<std::string, int> published = {{"densenet121", 1024},
                                                {"densenet169", 1664},
                                                {"densenet201", 1920},
                                                {"efficientnetb0", 1280},
                                                {"efficientnetb3", 1536},
                                                {"efficientnetv2b0", 1280},
                                                {"efficientnetv2b1", 1280},
                                                {"inceptionresnetv2", 1536},
                                                {"inceptionv3", 2048},
                                                {"mobilenet", 1024},
                                                {"mobilenetv2", 1280},
                                                {"nasnetlarge", 4032},
                                                {"nasnetmobile", 1056},
                                                {"resnet18", 512},
                                                {"resnet50", 2048},
                                                {"resnet152", 2048},
                                                {"vgg16", 512},
                                                {"vgg19", 512},
                                                {"xception", 2048}};
  EXPECT_EQ(widths, published);
}

TEST(Zoo, EverySizeFromTheSmallestFits) {
  for (const Backbone& backbone : backbones()) {
    const Graph graph = backbone.graph();
    for (int size = backbone.smallest_size; size < backbone.smallest_size + 33; ++size) {
      backbone.check_size(size);
      EXPECT_EQ(infer_shapes(graph, size).back().pixels(), 1) << backbone.name << " at " << size;
    }
  }
}

TEST(Zoo, ASmallerSizeIsRefusedWithTheMinimum) {
  EXPECT_THAT([] { find_backbone("inceptionv3").check_size(74); }, rejects("at least 75"));
  EXPECT_THAT([] { find_backbone("xception").check_size(64); }, rejects("at least 71"));
}

TEST(Zoo, StagesAreNumberedInOrderAndParametersAreNamedOnce) {
  for (const Backbone& backbone : backbones()) {
    const Names stages = backbone.stages();
    ASSERT_GE(stages.size(), 4) << backbone.name;
    for (size_t i = 0; i < stages.size(); ++i) {
      EXPECT_EQ(stages[i], i == 0 ? "stem" : fmt::format("stage{}", i)) << backbone.name;
    }
    std::set<std::string> names;
    for (const Parameter& parameter : parameters_of(backbone.graph())) {
      EXPECT_TRUE(names.insert(parameter.name).second) << backbone.name << ": " << parameter.name;
    }
  }
}

TEST(Zoo, AMisspeltNameGetsTheNearest) {
  EXPECT_THAT([] { find_backbone("MobileNet_V2"); }, rejects("did you mean 'mobilenetv2'"));
}

class WeightsFiles : public testing::Test {
 protected:
  fs::path saved(const Tensors& tensors) const {
    SafetensorsWriter writer;
    writer.add_under("", tensors);
    writer.save(scratch / "weights.safetensors");
    return scratch / "weights.safetensors";
  }
  Network loaded(const fs::path& path) const { return load_backbone(backbone, find_weights(backbone, path)); }

  Scratch scratch;
  const Backbone& backbone = find_backbone("mobilenetv2");
  Tensors weights = backbone.untrained().weights;
};

TEST_F(WeightsFiles, TheClassifierIsLeftUnread) {
  Tensors whole = weights;
  whole["classifier.weight"] = Tensor({10, 1280}, NAN);
  whole["bn1.num_batches_tracked"] = Tensor(Dims{});
  EXPECT_TRUE(loaded(saved(whole)).weights == weights);
}

TEST_F(WeightsFiles, ADeeperNetworkOfTheFamilyIsRefused) {
  weights["blocks.1.2.conv_pw.weight"] = weights.at("blocks.1.1.conv_pw.weight");
  EXPECT_THAT([&] { loaded(saved(weights)); },
              rejects("'blocks.1.2.conv_pw.weight' that this network lacks"));
}

TEST_F(WeightsFiles, MissingMisshapenAndInfiniteTensorsAreNamed) {
  weights["bn2.bias"].values[7] = INFINITY;
  EXPECT_THAT([&] { loaded(saved(weights)); }, rejects("'bn2.bias'"));
  weights["conv_head.weight"] = Tensor({1280, 160, 1, 1});
  EXPECT_THAT([&] { loaded(saved(weights)); }, rejects("'conv_head.weight'"));
  weights.erase("conv_stem.weight");
  EXPECT_THAT([&] { loaded(saved(weights)); }, rejects("no tensor 'conv_stem.weight'"));
}

TEST_F(WeightsFiles, OtherFilesAreRefusedByName) {
  const fs::path cut = scratch.write("cut.safetensors", read_file(saved(weights)).substr(0, 100'000));
  EXPECT_THAT([&] { loaded(cut); }, rejects("cut.safetensors is not a valid safetensors file"));
  EXPECT_THAT([&] { loaded(scratch / "absent.pth"); }, rejects("absent.pth"));
  EXPECT_THAT([&] { loaded(scratch.path()); }, rejects("no weights file"));
  EXPECT_THAT([&] { load_backbone(find_backbone("xception"), {.path = cut}); }, rejects("HDF5"));
}

TEST_F(WeightsFiles, AFileIsKnownByItsSha256) {
  EXPECT_EQ(find_weights(backbone, scratch.write("abc", "abc")).sha256,
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_F(WeightsFiles, AFailedDownloadGivesTheRemedy) {
  const ScopedVariable cache("HF_HUB_CACHE", scratch / "hub");
  const ScopedVariable offline("HF_HUB_OFFLINE", "1");
  EXPECT_FALSE(cached_checkpoint(backbone));
  EXPECT_THAT([&] { find_weights(backbone, "pretrained"); },
              testing::ThrowsMessage<WeightsUnavailable>(
                  AllOf(HasSubstr("https://huggingface.co/timm/mobilenetv2_100.ra_in1k/resolve/main/"),
                        HasSubstr("weights=FILE"), HasSubstr("--weights FILE"))));
}

TEST_F(WeightsFiles, ACachedKerasFileNeedsNoNetwork) {
  Backbone xception = find_backbone("xception");
  xception.checkpoint.source = "file://" + (scratch / "absent/xception.h5").string();
  EXPECT_THROW(find_weights(xception, "pretrained"), WeightsUnavailable);
  EXPECT_FALSE(cached_checkpoint(xception));
  const fs::path file = scratch.write(".cache/weights/xception.h5", "abc");
  EXPECT_EQ(cached_checkpoint(xception), file);
  EXPECT_EQ(find_weights(xception, "pretrained").sha256, find_weights(xception, file).sha256);
}

}  // namespace
}  // namespace arsl
