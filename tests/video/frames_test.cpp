#include "video/frames.h"

#include "video/signing.h"

namespace arsl {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

std::vector<double> times_of(FrameSource& frames) {
  std::vector<double> times;
  while (const std::optional<double> time = frames.advance()) times.push_back(*time);
  return times;
}

cv::Mat first_picture(const fs::path& file) {
  const auto frames = open_frames(file);
  frames->advance().value();
  return frames->picture();
}

double mean_difference(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_L1) / (3.0 * a.total());
}

class Frames : public testing::Test {
 protected:
  // Four seconds of a moving test card.
  fs::path video(const std::string& name, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"-f", "lavfi", "-i", "testsrc2=size=96x64:rate=10:duration=4"});
    options.push_back(scratch / name);
    ffmpeg(options);
    return scratch / name;
  }

  Scratch scratch;
};

TEST_F(Frames, WholeVideosGiveEveryFrameAndNoFault) {
  for (const char* name : {"a.mp4", "a.mkv", "a.avi", "a.ts", "a.flv", "a.h264", "a.gif", "ب:%d [1].MOV"}) {
    const auto frames = open_frames(video(name));
    const std::vector<double> times = times_of(*frames);
    ASSERT_EQ(times.size(), 40) << name;
    EXPECT_NEAR(times.back(), 3.9, 0.002) << name;
    EXPECT_NEAR(frames->end(), 4, 0.002) << name;
    EXPECT_EQ(frames->fault(), "") << name;
  }
}

TEST_F(Frames, SoundMayOutlastThePictures) {
  for (const char* name : {"a.mp4", "a.mkv"}) {
    const auto frames = open_frames(video(name, {"-f", "lavfi", "-i", "sine=duration=7:sample_rate=8000"}));
    EXPECT_EQ(times_of(*frames).size(), 40);
    EXPECT_EQ(frames->fault(), "") << name;
  }
}

TEST_F(Frames, UnevenTimesAreKept) {
  const fs::path file =
      video("a.mp4", {"-vf", "select='eq(n,0)+eq(n,1)+eq(n,7)+eq(n,30)'", "-fps_mode", "vfr"});
  EXPECT_THAT(times_of(*open_frames(file)), Pointwise(DoubleNear(0.001), {0.0, 0.1, 0.7, 3.0}));
}

TEST_F(Frames, APhonesVideoIsTurnedAsFfmpegTurnsIt) {
  const fs::path stored = video("a.mp4", {"-frames:v", "1", "-pix_fmt", "yuv444p", "-colorspace", "bt709"});
  for (const char* degrees : {"0", "90", "180", "270"}) {
    for (const char* mirror : {"-nodisplay_hflip", "-display_hflip"}) {
      ffmpeg({"-display_rotation", degrees, mirror, "-i", stored, "-c", "copy", scratch / "turned.mp4"});
      ffmpeg({"-i", scratch / "turned.mp4", scratch / "turned.png"});
      const cv::Mat ours = first_picture(scratch / "turned.mp4");
      const cv::Mat theirs = read_picture(scratch / "turned.png");
      ASSERT_EQ(ours.size(), theirs.size()) << degrees << mirror;
      EXPECT_LT(mean_difference(ours, theirs), 1) << degrees << mirror;
    }
  }
}

TEST_F(Frames, PixelsAreMadeSquareAndLargeFramesShrink) {
  EXPECT_EQ(first_picture(video("a.mp4", {"-vf", "setsar=2"})).size(), cv::Size(192, 64));
  EXPECT_EQ(first_picture(video("b.mp4", {"-frames:v", "1", "-s", "2560x200", "-aspect", "12.8"})).size(),
            cv::Size(1280, 100));
}

TEST_F(Frames, ACutOffVideoGivesItsFramesAndSaysSo) {
  for (const char* name : {"a.mp4", "a.mkv", "a.avi"}) {
    const std::string bytes = read_file(video(name, {"-movflags", "faststart"}));
    const auto frames = open_frames(scratch.write(name, bytes.substr(0, bytes.size() * 2 / 3)));
    EXPECT_THAT(times_of(*frames).size(), testing::AllOf(testing::Gt(5), testing::Lt(35))) << name;
    EXPECT_THAT(frames->fault(), HasSubstr("is cut off")) << name;
  }
  const std::string bytes = read_file(video("index-last.mp4"));
  EXPECT_THAT([&] { open_frames(scratch.write("half.mp4", bytes.substr(0, bytes.size() / 2))); },
              rejects("half.mp4 is cut off"));
}

TEST_F(Frames, WhatIsNoVideoIsNamed) {
  video("a.mp4");
  ffmpeg({"-f", "lavfi", "-i", "sine=duration=1", scratch / "sound.m4a"});
  const auto opening = [](const std::string& source) { return [source] { open_frames(source); }; };
  EXPECT_THAT(opening(scratch / "absent.mp4"), rejects("No such file"));
  EXPECT_THAT(opening(scratch.write("empty.mp4", "")), rejects("is empty"));
  EXPECT_THAT(opening(scratch.write("notes.txt", std::string(4000, 'a'))), rejects("not a video"));
  EXPECT_THAT(opening(scratch.write("list.mp4", "ffconcat version 1.0\nfile a.mp4\n")),
              rejects("not a video"));
  EXPECT_THAT(opening(scratch.write("one.png", encode_png(painted_wall()))), rejects("arsl predict"));
  EXPECT_THAT(opening(scratch / "sound.m4a"), rejects("holds no video"));
  EXPECT_THAT(opening("file://" + (scratch / "a.mp4").string()), rejects("is an address"));
  EXPECT_THAT(opening("4095"), rejects("there is no camera 4095"));
  EXPECT_THAT(opening("/dev/null"), rejects("cannot open the camera"));
  EXPECT_THAT([&] { open_frames(scratch / "a.mp4", 5); }, rejects("--fps is for a folder"));
}

TEST_F(Frames, AFolderIsReadInNaturalOrder) {
  for (const int number : {10, 1, 2})
    scratch.write(fmt::format("in/frame {}.PNG", number), encode_png(painted_wall(cv::Scalar::all(number))));
  for (const char* junk : {"in/._frame 1.PNG", "in/Thumbs.db", "in/README"}) scratch.write(junk, "x");
  const auto frames = open_frames(scratch / "in", 4);
  std::vector<std::pair<double, int>> seen;
  while (const std::optional<double> time = frames->advance())
    seen.emplace_back(*time, *frames->picture().data);
  EXPECT_EQ(seen, (std::vector<std::pair<double, int>>{{0, 1}, {0.25, 2}, {0.5, 10}}));
  EXPECT_THAT([&] { open_frames(scratch.write("none/README", "x").parent_path()); },
              rejects("holds no pictures"));
}

TEST_F(Frames, AWrittenVideoKeepsItsTimesAndColours) {
  const std::vector<double> times{0, 0.04, 0.5, 2};
  const cv::Scalar colour(200, 90, 30);
  for (const char* container : {"mp4", "mov", "matroska"}) {
    const auto writer = media_functions().make_writer(scratch / "out", container);
    for (const double time : times) writer->write(cv::Mat(51, 75, CV_8UC3, colour), time);
    writer->finish();
    EXPECT_THAT(times_of(*open_frames(scratch / "out")), Pointwise(DoubleNear(0.001), times)) << container;
    ffmpeg({"-i", scratch / "out", "-frames:v", "1", scratch / "out.png"});
    EXPECT_LT(cv::norm(cv::mean(read_picture(scratch / "out.png")) - colour), 6) << container;
  }
}

}  // namespace
}  // namespace arsl
