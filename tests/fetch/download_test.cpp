#include "fetch/download.h"

#include <nlohmann/json.hpp>
#include <thread>

#include "core/folders.h"
#include "data/cards.h"
#include "fetch/archives.h"
#include "fetch/hub.h"
#include "fetch/loopback.h"
#include "support/support.h"

namespace arsl {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

auto fails_with(const std::string& text, long status = 0) {
  return testing::Throws<DownloadError>(AllOf(testing::Property(&DownloadError::what, HasSubstr(text)),
                                              testing::Property(&DownloadError::status, status)));
}

class Download : public testing::Test {
 protected:
  std::string sha256_of(const std::string& bytes) const {
    return checksum_of(scratch.write("hashed", bytes), Checksum::Kind::sha256);
  }
  void get(const Reply& reply) { download(server.serve("/file", reply), target, {.hex = sha256}); }

  Scratch scratch;
  Loopback server;
  std::string body = "abcdefghijklmnopqrstuvwxyz";
  std::string sha256 = sha256_of(body);
  fs::path target = scratch / "out/file";
};

TEST_F(Download, ChecksumsAreThoseOfTheStandards) {
  EXPECT_EQ(sha256_of(std::string(1'000'000, 'a')),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
  EXPECT_EQ(checksum_of(scratch.write("a", body), Checksum::Kind::md5), "c3fcd3d76192e4007dfb496cca67e13b");
}

TEST_F(Download, SeveralAtOnceFetchTheFileOnce) {
  std::thread other([&] { get({body}); });
  get({body});
  other.join();
  EXPECT_EQ(read_file(target), body);
  EXPECT_EQ(server.visits().size(), 1);
}

TEST_F(Download, ReconnectsAfterABreak) {
  get({.body = body, .cut_after = 10});
  EXPECT_EQ(read_file(target), body);
  EXPECT_THAT(server.visits(), ElementsAre(Field(&Visit::range, ""), Field(&Visit::range, "bytes=10-"),
                                           Field(&Visit::range, "bytes=20-")));
}

TEST_F(Download, ACutOffFileDoesNotCountAndIsResumed) {
  EXPECT_THAT([&] { get({.body = body, .cut_after = 2}); }, fails_with("/file"));
  EXPECT_FALSE(fs::exists(target));
  get({body});
  EXPECT_EQ(server.visits().back().range, "bytes=10-");
  EXPECT_EQ(read_file(target), body);
}

TEST_F(Download, StartsAgainIfTheServerIgnoresTheRange) {
  scratch.write("out/file.incomplete", "abcde");
  get({.body = body, .status = 200});
  EXPECT_EQ(read_file(target), body);
  EXPECT_EQ(server.visits().size(), 1);
}

TEST_F(Download, RecoversFromAnyLeftover) {
  for (const std::string& leftover : {std::string("wrong"), body, body + "more"}) {
    scratch.write("out/file.incomplete", leftover);
    get({body});
    EXPECT_EQ(read_file(target), body) << leftover;
    fs::remove(target);
  }
}

TEST_F(Download, RefusesAWrongFileByName) {
  EXPECT_THAT([&] { get({"a login page"}); }, fails_with("/file is not the expected file"));
  EXPECT_FALSE(fs::exists(target));
  EXPECT_FALSE(fs::exists(scratch / "out/file.incomplete"));
}

TEST_F(Download, ARefusalCarriesItsStatus) {
  EXPECT_THAT([&] { get({.status = 403}); }, fails_with("answered 403", 403));
}

TEST_F(Download, GivesUpOnAClosedOrSilentServer) {
  const std::string closed = Loopback().url();
  EXPECT_THAT([&] { download(closed, target, {.hex = sha256}); }, fails_with(closed));
  const Request silent{.url = server.serve("/silent", {.silent = true}), .patience = 1};
  EXPECT_THAT([&] { http_head(silent); }, fails_with("Timeout"));
}

TEST_F(Download, ReadsNoLocalFile) {
  const std::string url = "file://" + scratch.write("local", body).string();
  EXPECT_THAT([&] { download(url, target, {.hex = sha256}); }, fails_with("protocol"));
}

class Hub : public Download {
 protected:
  static HubFile fetch() { return fetch_hub_file("org/net", "model.safetensors"); }
  void publish(const Reply& reply) { server.serve("/org/net/resolve/main/model.safetensors", reply); }
  Reply direct() const { return {body, {{"X-Repo-Commit", commit}, {"ETag", "W/\"" + sha256 + '"'}}}; }

  std::string commit = std::string(40, 'c');
  fs::path folder = scratch / "hub/models--org--net";
  ScopedVariable cache{"HF_HUB_CACHE", scratch / "hub"};
  ScopedVariable endpoint{"HF_ENDPOINT", server.url() + "/"};
  ScopedVariable online{"HF_HUB_OFFLINE", std::nullopt};
  ScopedVariable token{"HF_TOKEN", "made-up"};
};

TEST_F(Hub, WritesTheHubsLayoutAndThenNeedsNoNetwork) {
  publish(direct());
  EXPECT_FALSE(find_cached_hub_file("org/net", "model.safetensors"));
  const HubFile file = fetch();
  EXPECT_EQ(file.path, folder / "snapshots" / commit / "model.safetensors");
  EXPECT_EQ(fs::read_symlink(file.path), "../../blobs/" + sha256);
  EXPECT_EQ(read_file(file.path), body);
  EXPECT_EQ(read_file(folder / "refs/main"), commit);
  EXPECT_TRUE(fs::exists(scratch / "hub/.locks/models--org--net" / (sha256 + ".lock")));
  EXPECT_EQ(fetch().sha256, sha256);
  EXPECT_THAT(server.visits(), ElementsAre(Field(&Visit::method, "HEAD"), Field(&Visit::method, "GET")));
}

TEST_F(Hub, SendsNoTokenAlongARedirect) {
  Loopback storage;
  publish({.headers = {{"X-Repo-Commit", commit},
                       {"X-Linked-Etag", '"' + sha256 + '"'},
                       {"ETag", "\"of-the-pointer\""},
                       {"Location", storage.serve("/blob", {body})}},
           .status = 302});
  EXPECT_EQ(read_file(fetch().path), body);
  EXPECT_THAT(server.visits(), Each(Field(&Visit::authorization, "Bearer made-up")));
  EXPECT_THAT(storage.visits(), ElementsAre(Field(&Visit::authorization, "")));
}

TEST_F(Hub, FollowsARenamedRepository) {
  server.serve("/org/renamed", direct());
  publish({.headers = {{"Location", "/org/renamed"}}, .status = 307});
  EXPECT_EQ(read_file(fetch().path), body);
}

TEST_F(Hub, NoHeaderBecomesAPathUnlessItIsAHash) {
  for (const char* header : {"ETag", "X-Repo-Commit"}) {
    Reply reply = direct();
    reply.headers[header] = "../../../escaped";
    publish(reply);
    EXPECT_THAT(fetch, fails_with("did not answer as a hub does"));
    EXPECT_FALSE(fs::exists(scratch / "hub"));
  }
}

TEST_F(Hub, ACorruptOrMissingFileIsNotCached) {
  EXPECT_THAT(fetch, fails_with("org/net", 404));
  publish({"corrupt", direct().headers});
  EXPECT_THAT(fetch, fails_with("checksum"));
  EXPECT_FALSE(find_cached_hub_file("org/net", "model.safetensors"));
}

TEST_F(Hub, OfflineServesOnlyTheCacheEvenIfItsLinksWereCopiedAsFiles) {
  const ScopedVariable offline("HF_HUB_OFFLINE", "True");
  publish(direct());
  EXPECT_THAT(fetch, fails_with("HF_HUB_OFFLINE"));
  write_file(folder / "refs/main", commit);
  write_file(folder / "snapshots" / commit / "model.safetensors", body);
  EXPECT_EQ(fetch().sha256, sha256);
  EXPECT_TRUE(server.visits().empty());
}

TEST_F(Hub, FindsItsCacheAsHuggingfaceHubDoes) {
  publish(direct());
  const ScopedVariable home("HOME", scratch / "home");
  const ScopedVariable xdg("XDG_CACHE_HOME", scratch / "xdg");
  const ScopedVariable no_cache("HF_HUB_CACHE", std::nullopt);
  const ScopedVariable hf_home("HF_HOME", "~/hf");
  EXPECT_THAT(fetch().path.string(), testing::StartsWith(scratch / "home/hf/hub/models"));
  const ScopedVariable no_home("HF_HOME", std::nullopt);
  EXPECT_THAT(fetch().path.string(), testing::StartsWith(scratch / "xdg/huggingface/hub/models"));
}

TEST_F(Hub, SharesItsCacheWithHuggingfaceHub) {
  SKIP_WITHOUT_PEERS();
  const auto theirs = [] {
    return run_program({environment("ARSL_PEER_PYTHON").value(), "-c",
                        "import huggingface_hub as hub; print(hub.hf_hub_download('org/net', "
                        "'model.safetensors'), end='')"});
  };
  const ScopedVariable quiet("HF_HUB_DISABLE_TELEMETRY", "1");
  publish(direct());
  const Outcome downloaded = theirs();
  const auto found = find_cached_hub_file("org/net", "model.safetensors");
  ASSERT_TRUE(found) << downloaded.err;
  EXPECT_EQ(found->path, downloaded.out);
  EXPECT_EQ(found->sha256, sha256);
  fs::remove_all(scratch / "hub");
  const HubFile ours = fetch();
  const ScopedVariable offline("HF_HUB_OFFLINE", "1");
  EXPECT_EQ(theirs().out, ours.path);
}

TEST(RealHub, GivesResnet18) {
  SKIP_WITHOUT_DOWNLOADS();
  const HubFile file = fetch_hub_file("timm/resnet18.a1_in1k", "model.safetensors");
  EXPECT_EQ(checksum_of(file.path, Checksum::Kind::sha256), file.sha256);
}

class DatasetDownload : public Download {
 protected:
  Card listed(const std::string& hash) {
    const nlohmann::json listing{
        {{"filename", "chart.png"}},
        {{"filename", "signs.zip"}, {"content_details", {{"download_url", url}, {"sha256_hash", hash}}}}};
    return {.name = "signs", .url = server.serve("/listing", {listing.dump()}), .listed_file = "signs.zip"};
  }

  std::string zip = read_file(write_archive(scratch / "signs.zip", {{"wrapper/a/1.jpg", "pixels"}}));
  std::string url = server.serve("/signs.zip", {zip});
};

TEST_F(DatasetDownload, UnpacksUnderItsNameOnce) {
  const Card card{.name = "signs", .url = url, .sha256 = sha256_of(zip)};
  fetch_dataset(card);
  fetch_dataset(card);
  EXPECT_EQ(read_file(data_folder() / "signs/wrapper/a/1.jpg"), "pixels");
  EXPECT_EQ(server.visits().size(), 1);
}

TEST_F(DatasetDownload, TakesAddressAndChecksumFromAListing) {
  EXPECT_THAT([&] { fetch_dataset(listed(sha256)); }, fails_with("unpack it into"));
  EXPECT_FALSE(fs::exists(data_folder() / "signs"));
  fetch_dataset(listed(sha256_of(zip)));
  EXPECT_EQ(read_file(data_folder() / "signs/wrapper/a/1.jpg"), "pixels");
}

TEST_F(DatasetDownload, NamesAListingThatIsOfNoUse) {
  const Card card = listed(sha256);
  server.serve("/listing", {"<html>"});
  EXPECT_THAT([&] { fetch_dataset(card); }, fails_with("is not a listing"));
  server.serve("/listing", {"[]"});
  EXPECT_THAT([&] { fetch_dataset(card); }, fails_with("does not list signs.zip"));
}

// scripts/lib/setup.sh on a machine with no conda.
class Micromamba : public Download {
 protected:
  Micromamba() {
    fs::create_directory(scratch / "bin");
    for (const std::string tool :
         {"curl", "sha256sum", "cut", "uname", "dirname", "mkdir", "chmod", "mv", "rm"}) {
      const std::string found = run_program({"bash", "-c", "command -v " + tool}).out;
      fs::create_symlink(found.substr(0, found.find('\n')), scratch / "bin" / tool);
    }
  }

  void release(const std::string& suffix, const std::string& bytes) {
    for (const std::string machine : {"64", "aarch64"})
      server.serve("/micromamba-linux-" + machine + suffix, {bytes});
  }

  Outcome set_up() const {
    return run_program({"bash", "-c", R"(PATH=$1; source "$2"; package_manager)", "bash", scratch / "bin",
                        shipped_folder() / "scripts/lib/setup.sh"});
  }

  ScopedVariable tools{"ARSL_TOOLS", scratch / "tools"};
  ScopedVariable address{"ARSL_MICROMAMBA_RELEASE", server.url()};
};

TEST_F(Micromamba, IsDownloadedOnceAndRuns) {
  const std::string program = "#!/bin/sh\necho ran\n";
  release("", program);
  release(".sha256", sha256_of(program) + "\n");
  EXPECT_EQ(set_up().out, (scratch / "tools/micromamba\n").string());
  EXPECT_EQ(run_program({scratch / "tools/micromamba"}).out, "ran\n");
  EXPECT_EQ(set_up().status, 0);
  EXPECT_EQ(server.visits().size(), 2);
}

TEST_F(Micromamba, LeavesNothingIfItsChecksumIsMissingOrWrong) {
  release("", "tampered");
  EXPECT_THAT(set_up().err, HasSubstr("cannot download the checksum"));
  EXPECT_TRUE(fs::is_empty(scratch / "tools"));
  release(".sha256", sha256);
  const Outcome outcome = set_up();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("does not match its published checksum"));
  EXPECT_TRUE(fs::is_empty(scratch / "tools"));
}

}  // namespace
}  // namespace arsl
