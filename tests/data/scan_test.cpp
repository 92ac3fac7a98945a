#include <thread>

#include "core/folders.h"
#include "core/parallel.h"
#include "data/pictures.h"
#include "data/prepared_pictures.h"

namespace arsl {
namespace {

class Scan : public testing::Test {
 protected:
  ScannedDataset scan(bool skip_bad = false) const { return scan_dataset(open_dataset(folder), skip_bad); }

  // Changes a picture, and keeps its size and time.
  void edit_secretly(const std::string& name) const {
    const auto time = fs::last_write_time(folder / name);
    std::string bytes = read_file(folder / name);
    bytes[bytes.find("\xFF\xDB") + 5] += 40;  // the first step of the quantiser
    write_file(folder / name, bytes);
    fs::last_write_time(folder / name, time);
  }

  Scratch scratch;
  fs::path folder = write_pictures(scratch / "set", {"a/1.jpg", "a/2.jpg", "b/1.jpg"});
};

TEST_F(Scan, ListsEveryBadPictureOrSkipsThem) {
  const ScannedDataset clean = scan();
  const std::string whole = picture_for("a/1.jpg");
  write_file(folder / "a/0 cut.jpg", whole.substr(0, whole.size() - 40));
  write_file(folder / "a/empty.jpg", "");
  write_file(folder / "b/drawing.svg", "<svg/>");
  write_file(folder / "b/text.jpg", "not a picture");
  fs::create_symlink("nowhere", folder / "b/vanished.jpg");
  for (const char* name : {"a/0 cut.jpg", "a/empty.jpg", "b/drawing.svg", "b/text.jpg", "b/vanished.jpg"}) {
    EXPECT_THAT([&] { scan(); }, rejects(name));
  }
  const ScannedDataset skipping = scan(true);
  EXPECT_EQ(skipping.skipped.size(), 5);
  EXPECT_EQ(listing(skipping), listing(clean));
  EXPECT_EQ(skipping.hash, clean.hash);
  write_file(folder / "c/empty.jpg", "");
  EXPECT_THAT([&] { scan(true); }, rejects("no picture of the class 'c'"));
}

TEST_F(Scan, KeepsThumbnailsByContentAndPassesOverDamagedOnes) {
  cv::Mat picture(32, 64, CV_8UC1, cv::Scalar(40));
  picture.col(0) = 200;
  write_file(folder / "a/0.png", encode_png(picture));
  const ScannedDataset first = scan();
  EXPECT_THAT(std::span(first.thumbnails[0]).first(2), testing::ElementsAre(80, 40));
  EXPECT_EQ(first.shapes[0], (PictureShape{64, 32, 1}));
  const fs::path store = cache_folder() / "scans" / fmt::format("pictures-{}", preparation_version);
  std::string records = read_file(store);
  EXPECT_EQ(scan().thumbnails, first.thumbnails);
  EXPECT_EQ(read_file(store), records);
  records[100] ^= 1;
  write_file(store, records.substr(0, records.size() - 7));
  for (int again = 0; again < 2; ++again) EXPECT_EQ(scan().thumbnails, first.thumbnails);
}

TEST_F(Scan, NamesAFileThatATableListsInVain) {
  const fs::path table = scratch.write("set/list.csv", "path,label\na/1.jpg,a\na/9.jpg,a\n");
  EXPECT_THAT([&] { scan_dataset(open_dataset(table), false); }, rejects("a/9.jpg: No such file"));
}

TEST_F(Scan, HashesTheWholeOfSmallAndLargeFiles) {
  for (const size_t size : {65'535, 65'536, 65'537, 200'000}) {
    std::string bytes = picture_for("padded");
    bytes.resize(size, 'x');
    write_file(folder / fmt::format("a/{}.jpg", size), bytes);
  }
  const ScannedDataset dataset = scan();
  size_t total = 0;
  for (size_t i = 0; i < dataset.samples.size(); ++i) total += read_scanned(dataset, i).size();
  EXPECT_EQ(dataset.bytes, total);
}

TEST_F(Scan, TheHashFollowsContentAndLabelsButNotPlaceOrThreads) {
  const ScannedDataset before = scan();
  fs::rename(folder, scratch / "moved");
  folder = scratch / "moved";
  set_thread_count(1);
  EXPECT_EQ(scan().hash, before.hash);
  set_thread_count(0);
  fs::rename(folder / "b", folder / "renamed");
  EXPECT_NE(scan().hash, before.hash);
  EXPECT_EQ(scan().pictures_hash, before.pictures_hash);
  edit_secretly("a/1.jpg");
  EXPECT_NE(scan().pictures_hash, before.pictures_hash);
}

class Store : public Scan {
 protected:
  Store() {
    write_file(folder / "b/grey.jpg", picture_for("grey", true));
    write_file(folder / "b/copy.jpg", picture_for("a/1.jpg"));
  }

  // Compares with pictures prepared directly.
  void expect_right(const PrepareOptions& options) const {
    const ScannedDataset dataset = scan();
    const PreparedPictures pictures(dataset, options);
    size_t missed = 0;
    for (size_t i = 0; i < dataset.samples.size(); ++i) {
      const Prepared expected = prepare(read_picture(dataset.samples[i].file, decode_size(options)), options);
      std::vector<uint8_t> rgb(expected.picture.total() * 3);
      pictures.read(i, rgb);
      EXPECT_TRUE(std::equal(rgb.begin(), rgb.end(), expected.picture.data)) << dataset.samples[i].path;
      missed += expected.hand_missed ? 1 : 0;
    }
    EXPECT_EQ(pictures.hands_missed(), missed);
  }

  static std::vector<fs::path> stores() {
    std::vector<fs::path> files;
    for (const fs::path& file : fs::directory_iterator(cache_folder() / "prepared")) {
      if (file.extension() != ".lock") files.push_back(file);
    }
    return files;
  }

  const PrepareOptions costly{.steps = {PrepareStep::ahe, PrepareStep::sdd}, .size = 24};
};

TEST_F(Store, APlainResizeIsNotStored) {
  expect_right({.size = 24});
  EXPECT_FALSE(fs::exists(cache_folder() / "prepared"));
}

TEST_F(Store, IsMadeOnceEvenBySeveralAtOnce) {
  std::thread other([&] { expect_right(costly); });
  expect_right(costly);
  other.join();
  ASSERT_EQ(stores().size(), 1);
  const ScannedDataset dataset = scan();
  fs::remove_all(folder);
  std::vector<uint8_t> rgb(24 * 24 * 3);
  EXPECT_NO_THROW(PreparedPictures(dataset, costly).read(0, rgb));
}

TEST_F(Store, MissesAfterAnyChange) {
  expect_right(costly);
  PrepareOptions other = costly;
  other.ahe_clip = 0;
  expect_right(other);
  edit_secretly("a/2.jpg");
  expect_right(costly);
  EXPECT_EQ(stores().size(), 3);
}

TEST_F(Store, IsMadeAgainIfCutOff) {
  expect_right(costly);
  fs::resize_file(stores()[0], fs::file_size(stores()[0]) - 1);
  expect_right(costly);
}

TEST_F(Store, AFileThatChangesAfterTheScanIsNeverUsed) {
  const ScannedDataset dataset = scan();
  edit_secretly("a/2.jpg");
  std::vector<uint8_t> rgb(24 * 24 * 3);
  EXPECT_THAT([&] { PreparedPictures(dataset, {.size = 24}).read(1, rgb); }, rejects("a/2.jpg changed"));
  EXPECT_THAT([&] { PreparedPictures(dataset, costly).read(1, rgb); }, rejects("a/2.jpg changed"));
  EXPECT_TRUE(stores().empty());
}

}  // namespace
}  // namespace arsl
