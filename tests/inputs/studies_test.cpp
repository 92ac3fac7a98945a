// Configs, caches, failures and damaged files, through every command that reads them.
#include <future>
#include <set>

#include "inputs/inputs.h"

namespace arsl {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using namespace std::string_literals;

// `run` and `train` read the same config, so each test holds for both.
class Studies : public Inputs, public testing::WithParamInterface<std::string> {
 protected:
  fs::path out = new_folder();
  Arguments study = command(GetParam(), new_dataset(), out);
};

INSTANTIATE_TEST_SUITE_P(Inputs, Studies, testing::Values("run", "train"),
                         [](const auto& info) { return info.param; });

TEST_P(Studies, AConfigIsReadAsTyped) {
  const fs::path clean =
      run_folders(study + Arguments{"train.lr=0.0005", "split.method=random", "split.ratio=80:20"}).at(0);
  write_file(config,
             "\xEF\xBB\xBFprepare:\r\n  size: 32\r\nsplit:\r\n  method: random\r\n  ratio: 80:20\r\n"
             "weights: random\r\nhead: {hidden: [16], standardise: true, dropout: 0}\r\n"
             "train:\r\n  epochs: 8\r\n  batch_size: 8\r\n  lr: 5e-4\r\n");
  EXPECT_EQ(run_folders(study).at(0), clean);
  EXPECT_THAT(read_file(clean / "history.csv"), HasSubstr("0.0005"));
  EXPECT_EQ(read_csv(clean / "predictions.csv").rows.size(), 8);
}

TEST_P(Studies, AFaultInAConfigStopsItBeforeAnyWork) {
  std::vector<int> sizes(40);
  std::iota(sizes.rbegin(), sizes.rend(), 0);
  std::vector<int> seeds(400);
  std::iota(seeds.begin(), seeds.end(), 0);
  std::string aliases = fmt::format("note: &a {}\nsweep:\n", seeds);
  for (int grid = 0; grid < 2000; ++grid) aliases += "- seed: *a\n";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"seed: 1\ntrain:\n  epoch: 3\n",
       "study.yaml:3: there is no key 'train.epoch'; did you mean 'train.epochs'"},
      {"seed: 1\n\nseed: 2\n", "study.yaml:3: seed: the key is set twice"},
      {"seed: 1\ntrain.epochs: many\n", "study.yaml:2: train.epochs"},
      {fmt::format("sweep:\n  train.batch_size: {}\n", sizes), "study.yaml:2: train.batch_size"},
      {"# " + std::string(1 << 20, 'x'), "over 1 MiB"},
      {aliases, "expands to more than"},
      {fmt::format("sweep: {{seed: {0}, split.seed: {0}}}", seeds), "the limit is 100000"}};
  for (const auto& [text, message] : faults) {
    write_file(config, text);
    expect_refusal(study, message);
  }
  EXPECT_FALSE(fs::exists(out));
}

TEST_P(Studies, ALastBatchOfOneIsCountedOnce) {
  for (const fs::path& run : run_folders(study + Arguments{"train.batch_size=[9, 19]"})) {
    int sum = 0;
    for (const CsvRow& row : read_csv(run / "confusion.csv").rows) {
      for (const std::string& cell : std::span(row).subspan(1)) sum += std::stoi(cell);
    }
    EXPECT_EQ(sum, 10);
    const CsvTable history = read_csv(run / "history.csv");
    for (const CsvRow& row : history.rows) {
      const double right = 20 * std::stod(row[history.column("train_accuracy")]);
      EXPECT_NEAR(right, std::round(right), 1e-4);
    }
  }
}

TEST_P(Studies, OnlyTheRunThatFailedIsTriedAgain) {
  const Arguments sweep =
      study + Arguments{"--json",
                        "sweep=[{seed: [1, 2]}, {train: {lr: 1000000, optimizer: sgd, weight_decay: 100}}]"};
  const Outcome first = arsl(sweep);
  EXPECT_EQ(first.status, 1);
  const auto finished = contents_of(out / "runs");
  const Outcome second = arsl(sweep);
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("try a lower train.lr"));
  EXPECT_EQ(json::parse(second.out)["runs"].size(), 2);
  EXPECT_EQ(json::parse(second.out)["failures"], json::parse(first.out)["failures"]);
  EXPECT_TRUE(contents_of(out / "runs") == finished);  // each holds the times of its first training
}

TEST_P(Studies, AChangedConfigShowsNoOldResultAndLosesNone) {
  const fs::path old = run_folders(study).at(0);
  const auto files = contents_of(old);
  EXPECT_THAT(arsl(study + Arguments{"train.lr=0.01"}).err, HasSubstr("no longer shows"));
  arsl_output({"report", out});
  EXPECT_THAT(read_file(out / "summary.csv"), testing::Not(HasSubstr(old.filename().string())));
  EXPECT_TRUE(contents_of(old) == files);
}

TEST_P(Studies, TheNumberOfThreadsChangesNoBit) {
  std::vector<std::string> models;
  for (const char* threads : {"1", "2"}) {
    fs::remove_all(out);
    arsl_output({"cache", "clear"});
    const Arguments random{"split.method=random", "head.dropout=0.5", "--threads", threads};
    const fs::path run = run_folders(study + random).at(0);
    models.push_back(read_file(run / "split.csv") + read_file(run / "model.safetensors"));
  }
  EXPECT_TRUE(models[0] == models[1]);
}

TEST_F(Inputs, ARenamedClassOrOtherPreparationOrPrecisionIsNotServedFromTheCache) {
  const fs::path data = new_dataset();
  const Arguments study = command("run", data, new_folder());
  std::set<std::string> histories;
  for (const char* change : {"seed=0", "prepare.steps=[ahe]", "prepare.size=40", "precision=int8"})
    histories.insert(read_file(run_folders(study + Arguments{change}).at(0) / "history.csv"));
  EXPECT_EQ(histories.size(), 4);
  fs::rename(data / "2", data / "20");
  const CsvTable table = read_csv(run_folders(study).at(0) / "predictions.csv");
  EXPECT_EQ(table.rows.at(2), (CsvRow{"20/6.png", "20", "20", table.rows.at(2)[3]}));
}

TEST_F(Inputs, TwoProcessesOnOneCacheAreBothRight) {
  const fs::path data = new_dataset();
  const auto start = [&] {
    return std::async(std::launch::async, run_folders,
                      command("run", data, new_folder()) + Arguments{"prepare.steps=[ahe]"});
  };
  const std::string alone = read_file(start().get().at(0) / "model.safetensors");
  arsl_output({"cache", "clear"});
  for (auto& process : std::array{start(), start()})
    EXPECT_TRUE(read_file(process.get().at(0) / "model.safetensors") == alone);
}

// Cut off, with a bit flipped in its numbers, and not such a file at all.
std::vector<std::string> damaged(const std::string& whole) {
  std::string flipped = whole;
  flipped[flipped.size() - 9] ^= 1;
  return {whole.substr(0, whole.size() / 2), flipped, "<html>404</html>"};
}

TEST_F(Inputs, ADamagedModelIsRefusedByName) {
  const fs::path data = new_dataset();
  const auto runs = run_folders(command("run", data, new_folder()) + Arguments{"seed=[1, 2]"});
  const fs::path file = runs[0] / "model.safetensors";
  for (const std::string& bytes : damaged(read_file(file))) {
    write_file(file, bytes);
    const fs::path out = new_folder();
    for (const Arguments& arguments :
         {Arguments{"predict", file, data / "2/0.png"},
          Arguments{"evaluate", runs[1], file, data, "--out", out},
          Arguments{"vote", runs[0], runs[1], "--out", out},
          command("audit", data, out) + Arguments{"--model", file},
          command("run", data, out) +
              Arguments{"finetune.from=stem", "head.standardise=false", "finetune.teacher=" + file.string()}})
      expect_refusal(arguments, file.string());
    EXPECT_FALSE(fs::exists(out));
  }
}

TEST_F(Inputs, DamagedFeaturesOrWeightsAreRefusedByName) {
  const fs::path data = new_dataset();
  const Arguments train = command("train", data, new_folder());
  const std::string& file = train[1];
  Arguments extract = command("extract", data, new_folder());
  std::ranges::replace(extract, "random"s, file);
  for (const std::string& bytes : damaged(read_file(file))) {
    write_file(file, bytes);
    for (const Arguments& arguments :
         {train, extract, command("run", data, new_folder()) + Arguments{"--weights", file},
          Arguments{"predict", model(), data / "2/0.png", "--weights", file}})
      expect_refusal(arguments, file);
  }
}

TEST_F(Inputs, FeaturesBesideAnotherDatasetsRowsAreRefused) {
  const Arguments train = command("train", new_dataset(), new_folder());
  const fs::path rows = fs::path(train[1]).replace_extension(".csv");
  CsvTable table = read_csv(rows);
  std::swap(table.rows[0], table.rows[39]);
  table.rows.insert(table.rows.begin(), table.header);
  write_file(rows, format_csv(table.rows));
  expect_refusal(train, "f.csv:2", "reordered");
}

TEST_F(Inputs, ACutOffFileOfARunIsRefusedByName) {
  const auto runs = run_folders(command("run", new_dataset(), new_folder()) + Arguments{"seed=[1, 2]"});
  for (const char* name : {"metrics.json", "probabilities.safetensors"}) {
    const fs::path file = runs[0] / name;
    const std::string whole = read_file(file);
    write_file(file, whole.substr(0, whole.size() / 2));
    expect_refusal({"compare", runs[0], runs[1]}, file.string());
    for (const char* reader : {"report", "vote"})
      expect_refusal({reader, runs[0], runs[1], "--out", new_folder()}, file.string());
    write_file(file, whole);
  }
}

}  // namespace
}  // namespace arsl
