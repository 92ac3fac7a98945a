// `arsl run --slurm` against stand-ins for Slurm's commands. scripts/slow/slurm uses the real ones.
#include <fmt/ranges.h>

#include "core/text.h"
#include "data/drawn_boxes.h"
#include "slurm/small_study.h"

namespace arsl {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using Texts = std::vector<std::string>;

constexpr const char* mock_sbatch = R"sh(
case "$*" in *--test-only*) exit 0;; esac
id=$(($(ls "$MOCK/jobs" | wc -l) + 1))
if [ "$id" = "$REFUSED_JOB" ]; then echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1; fi
printf '%s\n' "$@" >"$MOCK/jobs/$id"
echo "Welcome to the cluster"
echo "$id;cluster")sh";

// A job as sbatch got it.
struct MockJob {
  int id;
  Texts arguments;

  std::string option(const std::string& name) const {
    const auto found = std::ranges::find_if(
        arguments, [&](const std::string& text) { return text.starts_with(name + "="); });
    return found == arguments.end() ? "" : found->substr(name.size() + 1);
  }
  int tasks() const { return option("--array").empty() ? 1 : std::stoi(option("--array").substr(2)) + 1; }

  // Such as "train×3 afterok:1_0".
  std::string summary() const {
    const std::string stage = split(option("--job-name"), '.').front().substr(std::strlen("arsl-"));
    return std::string(trim(fmt::format("{}×{} {}", stage, tasks(), option("--dependency"))));
  }

  Outcome run(int index) const {
    const ScopedVariable task("SLURM_ARRAY_TASK_ID", option("--array").empty()
                                                         ? std::nullopt
                                                         : std::optional(std::to_string(index)));
    const ScopedVariable cores("SLURM_CPUS_ON_NODE", "1");
    Texts command{"/bin/sh"};
    command.insert(command.end(), arguments.end() - 4, arguments.end());
    return run_program(command);
  }
};

class Slurm : public SmallStudy {
 protected:
  Slurm() {
    fs::create_directories(mock / "jobs");
    install("sbatch", mock_sbatch);
    install("scontrol", R"(cat "$MOCK/config")");
    install("squeue", R"([ -n "$SQUEUE_PARTITION" ] || cat "$MOCK/queue")");
    install("scancel", R"(echo "$*" >>"$MOCK/cancelled")");
    write_file(mock / "config", "MaxArraySize            = 1001\nSchedulerParameters     = (null)\n");
    write_file(mock / "queue", "");
  }

  void install(const char* name, const std::string& script) const {
    write_file(mock / name, "#!/bin/sh\n" + script + "\n");
    fs::permissions(mock / name, fs::perms::owner_all);
  }

  // Returns the new jobs' summaries.
  Texts submit(Texts overrides = {}, int status = 0) {
    overrides.emplace_back("--slurm");
    last = run(results, overrides);
    EXPECT_EQ(last.status, status) << last.err;
    Texts summaries;
    for (int id = static_cast<int>(jobs.size()) + 1; fs::exists(mock / "jobs" / std::to_string(id)); ++id) {
      jobs.push_back({id, split(trim(read_file(mock / "jobs" / std::to_string(id))), '\n')});
      summaries.push_back(jobs.back().summary());
    }
    return summaries;
  }

  // Runs the jobs from this id on, in order, but for the tasks named. Returns how many tasks failed.
  int run_jobs(int first, const std::set<std::string>& cancelled = {}) const {
    int failed = 0;
    for (const MockJob& job : std::span(jobs).subspan(first - 1)) {
      for (int index = 0; index < job.tasks(); ++index) {
        if (!cancelled.contains(fmt::format("{}_{}", job.id, index)))
          failed += job.run(index).status == 0 ? 0 : 1;
      }
    }
    return failed;
  }

  // Every task is pending, but for those named.
  void show_queue(const std::map<std::string, std::string>& states = {}) const {
    std::string listing = "99|N/A|99|PENDING|PartitionConfig|someone's own.job\n";
    for (const MockJob& job : jobs) {
      for (int index = 0; index < job.tasks(); ++index) {
        const std::string id = fmt::format("{}_{}", job.id, index);
        listing += fmt::format("{}|{}|{}|{}|None|{}\n", job.id, index, id,
                               states.contains(id) ? states.at(id) : "PENDING", job.option("--job-name"));
      }
    }
    write_file(mock / "queue", listing);
  }

  Texts failure_reasons() const {
    Texts reasons;
    for (const FailedRun& run : read_study(results).failures) reasons.push_back(run.reason);
    return reasons;
  }

  fs::path mock = scratch / "mock";
  ScopedVariable mock_folder{"MOCK", mock};
  ScopedVariable path{"PATH", mock.string() + ":" + std::getenv("PATH")};
  std::vector<MockJob> jobs;
  Outcome last;
};

TEST_F(Slurm, FeaturesThenTrainingsThenTheReportGiveALocalRunsResults) {
  EXPECT_THAT(
      submit({"vote=[hard, soft]", "slurm={partition: long, time: '2:00:00', memory: 4G, cpus: 1}"}),
      ElementsAre("features×2", "train×3 afterok:1_0", "train×3 afterok:1_1", "report×1 afterany:1:2:3"));
  EXPECT_THAT(jobs[1].arguments, IsSupersetOf({"--partition=long", "--time=2:00:00", "--mem=4G",
                                               "--cpus-per-task=1", "--kill-on-invalid-dep=yes"}));
  EXPECT_EQ(jobs[1].option("--gres"), "");
  EXPECT_THAT(jobs[1].option("--output"), testing::ContainsRegex("100%%j.*/out/slurm/.*/train-%A_%a.log$"));

  const std::string submitted = read_file(config);
  write_file(config, "an edit: [that is not even YAML");
  EXPECT_EQ(run_jobs(1), 0);
  write_file(config, submitted);
  expect_same_as_local({"vote=[hard, soft]"}, 8);
  EXPECT_THAT(read_study(results).notes, testing::Each(testing::Not(HasSubstr("slurm"))));

  EXPECT_THAT(submit({"vote=[hard, soft]"}), IsEmpty());
  EXPECT_EQ(last.out, read_file(results / "summary.txt"));
}

TEST_F(Slurm, OnlyACancelledTaskIsSubmittedAgain) {
  submit({"slurm.heads_per_task=2"});
  EXPECT_EQ(run_jobs(1, {"3_1"}), 1);  // the report
  EXPECT_THAT(failure_reasons(), ElementsAre(HasSubstr("did not finish")));
  EXPECT_THAT(submit(), ElementsAre("train×1", "report×1 afterany:5"));
  EXPECT_EQ(run_jobs(5), 0);
  expect_same_as_local({}, 6);
}

TEST_F(Slurm, WhatIsQueuedIsNotSubmittedAgain) {
  submit();
  show_queue({{"1_0", "RUNNING"}, {"1_1", "SUSPENDED"}});
  const ScopedVariable habit("SQUEUE_PARTITION", "debug");
  EXPECT_THAT(submit(), IsEmpty());
  EXPECT_THAT(last.err, HasSubstr("already in the queue: 9"));
  EXPECT_FALSE(fs::exists(mock / "cancelled"));

  show_queue({{"2_1", "COMPLETING"}});
  EXPECT_THAT(submit(), ElementsAre("train×1 afterok:1_0", "report×1 afterany:1:2:3:5"));
  EXPECT_EQ(read_file(mock / "cancelled"), "--quiet 4_0\n");
}

TEST_F(Slurm, TasksThatWaitForFailedFeaturesAreReplaced) {
  submit();
  show_queue({{"1_1", "OUT_OF_MEMORY"}});
  EXPECT_THAT(submit(), ElementsAre("features×1", "train×3 afterok:5_0", "report×1 afterany:1:2:5:6"));
  EXPECT_EQ(read_file(mock / "cancelled"), "--quiet 4_0 3_0 3_1 3_2\n");
}

TEST_F(Slurm, AChangedConfigReplacesTheWaitingReport) {
  submit();
  show_queue();
  EXPECT_THAT(submit({"vote=soft"}), ElementsAre("report×1 afterany:1:2:3"));
  EXPECT_EQ(read_file(mock / "cancelled"), "--quiet 4_0\n");
}

TEST_F(Slurm, ACopyOfAResultsFolderHasItsOwnJobs) {
  const Texts first = submit();
  show_queue();
  fs::copy(std::exchange(results, folder / "copy"), folder / "copy", fs::copy_options::recursive);
  EXPECT_EQ(submit().size(), first.size());
}

TEST_F(Slurm, ArraysKeepToBothLimits) {
  write_file(mock / "config", "MaxArraySize = 2\n");
  EXPECT_THAT(submit({"prepare.grey=true"}), ElementsAre("features×1", "train×2 afterok:1_0",
                                                         "train×1 afterok:1_0", "report×1 afterany:1:2:3"));
  EXPECT_EQ(run_jobs(1), 0);
  write_file(mock / "config",
             "MaxArraySize = 1001\nSchedulerParameters = bf_continue,max_array_tasks=2,defer\n");
  EXPECT_THAT(submit({"prepare.grey=true", "seed=[3, 4, 5]"}),
              ElementsAre("train×2", "train×1", "report×1 afterany:5:6"));
}

TEST_F(Slurm, WithoutArraysEachTaskIsAJob) {
  write_file(mock / "config", "MaxArraySize = 0\n");
  EXPECT_THAT(submit({"prepare.grey=true", "seed=[0, 1]"}),
              ElementsAre("features×1", "train×1 afterok:1", "train×1 afterok:1", "report×1 afterany:1:2:3"));
  for (const MockJob& job : jobs) EXPECT_EQ(job.option("--array"), "");
  EXPECT_EQ(run_jobs(1), 0);
}

TEST_F(Slurm, ARefusedJobWithdrawsTheOthers) {
  const ScopedVariable refused("REFUSED_JOB", "3");
  submit({}, 2);
  EXPECT_THAT(last.err, HasSubstr("QOSMaxSubmitJobPerUserLimit"));
  EXPECT_EQ(read_file(mock / "cancelled"), "--quiet 2 1\n");
}

TEST_F(Slurm, JobsThatCouldNeverStartAreWithdrawn) {
  write_file(mock / "queue", "1|0|1_0|PENDING|PartitionConfig|a name\n");
  submit({"sweep="}, 2);
  EXPECT_THAT(last.err, HasSubstr("never start"));
  EXPECT_EQ(read_file(mock / "cancelled"), "--quiet 3 2 1\n");
}

TEST_F(Slurm, ALoginNodeWithoutAGpuSubmitsForOne) {
  const Texts one_run{"sweep=", "device=cuda"};
  EXPECT_THAT(submit(one_run), ElementsAre("features×1", "train×1 afterok:1_0", "report×1 afterany:1:2"));
  EXPECT_THAT(jobs[0].arguments, Contains("--gres=gpu:1"));
  const Outcome on_a_cpu = jobs[0].run(0);
  EXPECT_EQ(on_a_cpu.status, 1);
  EXPECT_THAT(on_a_cpu.err, HasSubstr("'cuda' is not available"));

  submit({"device=cuda:1", "slurm.gpus=a100:2"});
  EXPECT_THAT(jobs.back().arguments, Contains("--gres=gpu:a100:2"));
  EXPECT_THAT(submit({"device=cuda", "--dry-run"}), IsEmpty());
  EXPECT_THAT(submit({"device=cuda", "slurm.gpus=0"}, 2), IsEmpty());
}

TEST_F(Slurm, TheReportGivesEachFailuresReason) {
  submit({"prepare.grey=true", "seed=0", "train.optimizer=sgd", "train.lr=[0.01, 1e6]",
          "train.weight_decay=100", "train.epochs=20"});
  EXPECT_EQ(run_jobs(1), 2);
  ASSERT_EQ(read_study(results).failures.size(), 1);
  EXPECT_EQ(read_study(results).failures.front().summary, "diverged");
}

TEST_F(Slurm, DataThatChangedAfterSubmissionIsNotTrainedOn) {
  submit({"sweep="});
  fs::remove(data / "0/0.png");
  EXPECT_THAT(jobs[1].run(0).err, HasSubstr("no longer"));
  EXPECT_FALSE(fs::exists(results / "runs"));
}

TEST_F(Slurm, WeightsThatCannotBeHadStopOnlyTheirRuns) {
  const ScopedVariable hub("HF_HUB_CACHE", scratch / "hub");
  const ScopedVariable offline("HF_HUB_OFFLINE", "1");
  EXPECT_THAT(submit({"sweep=", "weights=[random, pretrained]"}, 1),
              ElementsAre("features×1", "train×1 afterok:1_0", "report×1 afterany:1:2"));
  EXPECT_THAT(last.err, HasSubstr("HF_HUB_OFFLINE"));
}

TEST_F(Slurm, ASearchIsOneTaskAndIsResumed) {
  const Texts search{"sweep=",
                     "search={population: 2, iterations: 2, space: {train.lr: [0.0001, 0.1, log]}}"};
  EXPECT_THAT(submit(search), ElementsAre("features×1", "train×1 afterok:1_0", "search×1 afterok:1_0",
                                          "report×1 afterany:1:2:3"));
  EXPECT_EQ(run_jobs(1, {"3_0"}), 1);
  EXPECT_EQ(failure_reasons().size(), 2);  // one for each method
  EXPECT_THAT(submit(search), ElementsAre("search×1", "report×1 afterany:5"));
  EXPECT_EQ(run_jobs(5), 0);
  EXPECT_THAT(submit(search), IsEmpty());
  expect_same_as_local(search, listed_runs(read_study(results)).size());
  EXPECT_EQ(read_study(results).searches.size(), 2);
}

TEST_F(Slurm, Int8FeaturesAreMadeOnce) {
  submit({"sweep=", "precision=int8"});
  EXPECT_EQ(jobs[0].run(0).status, 0);
  EXPECT_THAT(submit({"sweep=", "precision=int8"}), ElementsAre("train×1", "report×1 afterany:4"));
}

TEST_F(Slurm, AFineTuneNeedsNoFeatures) {
  const Texts fine_tune{"sweep=", "finetune.from=stage4", "train.epochs=1"};
  EXPECT_THAT(submit(fine_tune), ElementsAre("train×1", "report×1 afterany:1"));
  EXPECT_EQ(run_jobs(1), 0);
  expect_same_as_local(fine_tune, 1);
}

TEST_F(Slurm, NorDoesADetector) {
  fs::remove_all(data);
  draw_box_dataset(data, {.train = 8, .validation = 4, .test = 4, .classes = 2});
  write_file(config,
             "task: detect\nbackbone: yolo\nprepare: {size: 64}\ntrain: {epochs: 1, batch_size: 4}\n");
  EXPECT_THAT(submit(), ElementsAre("train×1", "report×1 afterany:1"));
  EXPECT_EQ(run_jobs(1), 0);
  expect_same_as_local({}, 1);
}

TEST_F(Slurm, BadSettingsAreRefusedBeforeAnyJob) {
  const std::map<std::string, std::string> messages{{"slurm.partiton=long", "did you mean 'slurm.partition'"},
                                                    {"slurm.gpus=many", "slurm.gpus: 'many'"},
                                                    {"slurm.options=[job.sh]", "--NAME=VALUE"},
                                                    {"sweep.slurm.cpus=[1, 2]", "no key 'slurm.cpus'"},
                                                    {"dataset=nowhere", "nowhere"}};
  for (const auto& [setting, message] : messages) {
    EXPECT_THAT(submit({setting}, 2), IsEmpty());
    EXPECT_THAT(last.err, HasSubstr(message));
  }
  EXPECT_THAT(run(folder / "a\\b", {"--slurm"}).err, HasSubstr("backslash"));
  const ScopedVariable no_slurm("PATH", scratch.path());
  submit({}, 2);
  EXPECT_THAT(last.err, HasSubstr("not on PATH"));
  EXPECT_FALSE(fs::exists(results));
}

}  // namespace
}  // namespace arsl
