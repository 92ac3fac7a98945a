// A study that takes a moment, in a folder whose name a shell or Slurm could misread.
#pragma once

#include <set>

#include "imaging/decode.h"
#include "imaging/drawn_hands.h"
#include "runs/study_record.h"
#include "support/support.h"

namespace arsl {

class SmallStudy : public testing::Test {
 protected:
  SmallStudy() {
    for (int pose = 0; pose < 3; ++pose) {
      for (int i = 0; i < 10; ++i) {
        write_file(data / std::to_string(pose) / fmt::format("{}.png", i),
                   encode_png(draw_hand(pose, 32, Random(i).derive(pose)).picture));
      }
    }
    write_file(config,
               "prepare: {size: 32}\nsplit: {ratio: 70:30, method: random}\nweights: random\n"
               "head: {hidden: [8]}\ntrain: {epochs: 2, batch_size: 8}\n"
               "sweep: {prepare.grey: [false, true], seed: [0, 1, 2]}\n");
  }

  Outcome run(const fs::path& out, const std::vector<std::string>& more) const {
    std::vector<std::string> arguments{ARSL_PROGRAM, "run", config, dataset_override};
    arguments.insert(arguments.end(), more.begin(), more.end());
    arguments.insert(arguments.end(), {"--out", out, "--threads", "1"});
    return run_program(arguments);
  }

  // Runs the study in one process, with a cache of its own.
  void expect_same_as_local(const std::vector<std::string>& overrides, size_t runs) const {
    const ScopedVariable cache("ARSL_CACHE", scratch / "local cache");
    const fs::path local = scratch / "local";
    const Outcome outcome = run(local, overrides);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const std::vector<std::string> ids = finished_runs(local, read_study(local));
    EXPECT_EQ(ids.size(), runs);
    ASSERT_EQ(finished_runs(results, read_study(results)), ids);
    EXPECT_THAT(read_study(results).failures, testing::IsEmpty());
    for (const std::string& id : ids) {
      for (const char* name : {"model.safetensors", "config.yaml", "split.csv"})
        EXPECT_TRUE(read_file(run_folder(results, id) / name) == read_file(run_folder(local, id) / name))
            << id << name;
    }
    EXPECT_FALSE(fs::exists(results / "checkpoints"));
  }

  Scratch scratch;
  ScopedVariable no_gpu{"CUDA_VISIBLE_DEVICES", ""};
  fs::path folder = scratch / "it's \"100%j\" $(false) `x`; #";
  fs::path data = folder / "signs";
  fs::path config = folder / "my study.yaml";
  fs::path results = folder / "out";
  std::string dataset_override = "dataset=" + data.string();
};

}  // namespace arsl
