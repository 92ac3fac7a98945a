// An installed copy that has been moved. scripts/slow/package also takes the checkout away.
#include <nlohmann/json.hpp>

#include "support/support.h"

namespace arsl {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::IsEmpty;

class Installed : public testing::Test {
 protected:
  void SetUp() override {
    const Outcome outcome =
        run_program({CMAKE_PROGRAM, "--install", BUILD_FOLDER, "--prefix", scratch / "first"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    fs::rename(scratch / "first", prefix);
    fs::create_symlink(prefix / "bin/arsl", scratch / "arsl");
  }

  Outcome arsl(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"env", "-C", scratch.path(), "./arsl"});
    return run_program(arguments);
  }

  json doctor(int status) const {
    const Outcome outcome = arsl({"doctor", "--json"});
    EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
    return json::parse(outcome.out);
  }

  Scratch scratch;
  ScopedVariable hub{"HF_HUB_CACHE", scratch / "hub"};
  fs::path prefix = scratch / "moved here";
};

TEST_F(Installed, UsesItsOwnFilesAndModules) {
  const json state = doctor(0);
  EXPECT_THAT(state["problems"], IsEmpty());
  EXPECT_EQ(state["installation"]["shipped files"], (prefix / "share/arsl").string());
  EXPECT_EQ(state["installation"]["libtorch module"], "loads");
  EXPECT_EQ(state["datasets"]["digits"], "not fetched");
  EXPECT_EQ(state["weights"]["fetched"], "none");
  EXPECT_FALSE(fs::exists(std::getenv("ARSL_CACHE")));

  write_file(prefix / "share/arsl/configs/quickstart.yaml", "dataset: demo\nbackbone: vgg19\n");
  for (const char* name : {"quickstart", "configs/quickstart.yaml"})
    EXPECT_EQ(arsl({"run", name, "--dry-run"}).out, "backbone\nvgg19\n");
}

TEST_F(Installed, DoctorExplainsWhatIsBroken) {
  fs::remove_all(prefix / "lib/arsl");
  fs::remove_all(prefix / "share/arsl/datasets");
  const ScopedVariable cache("ARSL_CACHE", scratch.write("a file", "") / "cache");
  std::map<std::string, std::string> causes;
  for (const json& problem : doctor(1).at("problems").get<std::vector<json>>()) {
    causes[problem["topic"].get<std::string>() + "/" + problem["name"].get<std::string>()] = problem["cause"];
    EXPECT_THAT(problem["remedy"].get<std::string>(), testing::Not(IsEmpty()));
  }
  EXPECT_THAT(causes["installation/libtorch module"], HasSubstr("libarsl_libtorch.so"));
  EXPECT_THAT(causes["folders/cache"], HasSubstr("a file is not a folder"));
  EXPECT_THAT(causes["datasets/unknown"], HasSubstr("share/arsl/datasets"));
  EXPECT_THAT(arsl({"doctor"}).out, HasSubstr("Set ARSL_CACHE"));
}

TEST_F(Installed, InitNeverOverwrites) {
  const Outcome first = arsl({"init", "demo-boxes"});
  ASSERT_EQ(first.out, "demo-boxes.yaml\n") << first.err;
  EXPECT_EQ(arsl({"run", "demo-boxes.yaml", "--dry-run"}).status, 0);
  scratch.write("demo-boxes.yaml", "mine");
  const Outcome second = arsl({"init", "demo-boxes"});
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("--out"));
  EXPECT_EQ(read_file(scratch / "demo-boxes.yaml"), "mine");
}

}  // namespace
}  // namespace arsl
