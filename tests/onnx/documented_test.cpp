// The Python in docs/export.md, run as it is printed on what the program writes.
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/folders.h"
#include "core/safetensors.h"
#include "engine/examples.h"
#include "imaging/decode.h"
#include "imaging/drawn_hands.h"
#include "model/model.h"
#include "support/program.h"
#include "zoo/detector.h"

namespace arsl {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::string output_of(const Outcome& outcome) {
  if (outcome.status != 0) fail("the program gave {}:\n{}", outcome.status, outcome.err);
  return outcome.out;
}

class Documented : public testing::Test {
 protected:
  Documented() {
    scratch.write("hand.png", encode_png(draw_hand(1, 120, Random(5)).picture.rowRange(15, 105)));
  }

  // The words that these examples print, run as one program in the scratch folder.
  std::vector<std::string> run_examples(const std::vector<size_t>& chosen) const {
    const std::string page = read_file(shipped_folder() / "docs/export.md");
    const std::string opening = "```python\n";
    std::vector<std::string> examples;
    for (size_t at = page.find(opening); at != std::string::npos; at = page.find(opening, at)) {
      at += opening.size();
      examples.push_back(page.substr(at, page.find("```", at) - at));
    }
    std::string program = "import os, sys; os.chdir(sys.argv[1])\n";
    for (const size_t index : chosen) program += examples.at(index);
    std::istringstream printed(
        output_of(run_program({std::getenv("ARSL_PEER_PYTHON"), "-c", program, scratch.path()})));
    return {std::istream_iterator<std::string>(printed), {}};
  }

  void train() const {
    for (int i = 0; i < 30; ++i) {
      scratch.write(fmt::format("data/pose{}/{}.png", i % 3, i),
                    encode_png(draw_hand(i % 3, 48, Random(i)).picture));
    }
    output_of(arsl({"extract", scratch / "data", "--backbone", "mobilenetv2", "--weights", "random", "--size",
                    "32", "--out", scratch / "features.safetensors"}));
    const json config{{"dataset", scratch / "data"},     {"prepare", {{"size", 32}}},
                      {"backbone", "mobilenetv2"},       {"weights", "random"},
                      {"split", {{"method", "random"}}}, {"train", {{"epochs", 3}}}};
    output_of(arsl({"run", scratch.write("config.yaml", config.dump()), "--out", scratch / "results"}));
    fs::copy_file(fs::directory_iterator(scratch / "results/runs")->path() / "model.safetensors", model);
  }

  void make_detector() const {
    const Network network = with_weights(detector_graph({}, 2));
    save_model(model,
               {.classes = {{"one", "١"}, {"two", "٢"}},
                .members = {{.prepare = {.size = 96}, .graph = network.graph, .trained = network.weights}},
                .task = ModelTask::detect});
  }

  json export_and_predict(const fs::path& source) const {
    EXPECT_THAT(output_of(arsl({"export", source, "--out", scratch / "model.onnx"})),
                HasSubstr("model.onnx"));
    return json::parse(output_of(arsl({"predict", source, scratch / "hand.png", "--json"})));
  }

  Scratch scratch;
  fs::path model = scratch / "model.safetensors";
};

TEST_F(Documented, AClassifierAndItsFilesOpenInPython) {
  SKIP_WITHOUT_PEERS();
  train();
  const json expected = export_and_predict(scratch / "results")[0];
  const std::vector<std::string> answer = run_examples({0, 1});
  EXPECT_EQ(json(answer.front()), expected["label"]);
  EXPECT_NEAR(std::stod(answer.back()), expected["confidence"], 1e-4);

  const std::vector<std::string> opened = run_examples({3});
  EXPECT_THAT(opened, testing::IsSupersetOf({"(30,", "1280)", "(30,)", "classify"}));
  for (const std::string& name : SafetensorsReader(model).names())
    EXPECT_THAT(opened, testing::Contains(name));
}

TEST_F(Documented, ADetectorsSurestBoxIsThePredictedOne) {
  SKIP_WITHOUT_PEERS();
  make_detector();
  const json expected = export_and_predict(model)[0];
  const std::vector<std::string> words = run_examples({0, 2});
  ASSERT_GE(words.size(), 6);
  EXPECT_EQ(json(words[0]), expected["label"]);
  EXPECT_NEAR(std::stod(words[1]), expected["confidence"], 1e-4);
  size_t next = 2;
  for (const char* side : {"left", "top", "right", "bottom"})
    EXPECT_NEAR(std::stod(words[next++]), expected["box"][side], 1e-4);
}

TEST_F(Documented, ExportReplacesOnlyAnOnnxFile) {
  make_detector();
  const std::string before = read_file(model);
  for (const fs::path& out : {model, scratch.path(), scratch / "new/"}) {
    const Outcome outcome = arsl({"export", model, "--out", out});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("--out"));
  }
  EXPECT_EQ(read_file(model), before);
  const fs::path out = scratch.write("model.onnx", "old");
  EXPECT_EQ(arsl({"export", scratch / "hand.png", "--out", out}).status, 2);
  EXPECT_EQ(read_file(out), "old");
  output_of(arsl({"export", model, "--out", out}));
  EXPECT_GT(fs::file_size(out), 10'000'000);
}

}  // namespace
}  // namespace arsl
