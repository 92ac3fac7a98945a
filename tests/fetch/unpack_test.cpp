#include "fetch/unpack.h"

#include "fetch/archives.h"
#include "support/support.h"

namespace arsl {
namespace {

class Unpack : public testing::Test {
 protected:
  void expect_refusal(const fs::path& archive, const std::string& text) const {
    EXPECT_THAT([&] { unpack_archive(archive, out); }, rejects(text));
    EXPECT_TRUE(fs::is_empty(out.parent_path()));
  }

  Scratch scratch;
  fs::path out = scratch / "parent/out";
};

TEST_F(Unpack, GivesTheFilesOfZipsAndTars) {
  const std::string large(200'000, 'x');
  for (const char* name : {"a.zip", "a.tar", "a.tar.gz", "a.tar.xz"}) {
    EXPECT_TRUE(has_archive_extension(name));
    unpack_archive(write_archive(scratch / name, {{"./top/a b/1..jpg", large}, {"top/ألف/empty", ""}}),
                   out / name);
    EXPECT_EQ(read_file(out / name / "top/a b/1..jpg"), large);
    EXPECT_EQ(read_file(out / name / "top/ألف/empty"), "");
  }
}

TEST_F(Unpack, ReadsNamesThatAZipMarksAsUtf8) {
  std::string zip = read_file(write_archive(scratch / "a.zip", {{"باء/1.jpg", "one"}}));
  zip[7] |= 8;  // bit 11 of the flags, in the entry and in the directory
  zip[zip.find("PK\1\2") + 9] |= 8;
  unpack_archive(scratch.write("a.zip", zip), out);
  EXPECT_EQ(read_file(out / "باء/1.jpg"), "one");
}

TEST_F(Unpack, ReadsBackslashesInAZipAsFolders) {
  unpack_archive(write_archive(scratch / "a.zip", {{"a\\1.jpg", "one"}}), out);
  EXPECT_EQ(read_file(out / "a/1.jpg"), "one");
}

TEST_F(Unpack, KeepsHardLinksThatStayInside) {
  unpack_archive(write_archive(scratch / "a.tar", {{"a", "same"}, {.name = "b", .hardlink = "a"}}), out);
  EXPECT_EQ(read_file(out / "b"), "same");
}

TEST_F(Unpack, RefusesWhateverLeadsOutside) {
  const fs::path victim = scratch.write("victim", "untouched");
  for (const std::string& name :
       {std::string("../../victim"), std::string("a/../../../victim"), victim.string()}) {
    expect_refusal(write_archive(scratch / "a.zip", {{"fine", "1"}, {name, "changed"}}), "points outside");
    expect_refusal(write_archive(scratch / "a.tar", {{.name = "link", .hardlink = name}}), "points outside");
  }
  expect_refusal(
      write_archive(scratch / "a.tar", {{.name = "up", .symlink = scratch.path()}, {"up/victim", "changed"}}),
      "is a link");
  EXPECT_EQ(read_file(victim), "untouched");
}

TEST_F(Unpack, RefusesAZipCutAnywhere) {
  const std::string zip = read_file(write_archive(scratch / "a.zip", {{"a", "one"}, {"b", "two"}}));
  for (size_t size = 0; size < zip.size(); size += 7) {
    expect_refusal(scratch.write("cut.zip", zip.substr(0, size)), "cut.zip is damaged");
  }
}

TEST_F(Unpack, RefusesAnEntryOfAbsurdSize) {
  std::string zip = read_file(write_archive(scratch / "a.zip", {{"a", "one"}}));
  zip[zip.find("PK\1\2") + 27] = 0x7f;  // the top byte of the unpacked size
  expect_refusal(scratch.write("a.zip", zip), "unpacks to over 1024 MiB");
}

}  // namespace
}  // namespace arsl
