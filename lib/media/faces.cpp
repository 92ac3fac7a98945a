#include <dlfcn.h>

#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "core/error.h"
#include "media/module.h"

namespace arsl::media {
namespace {

// The cascade is installed with OpenCV, wherever that is now.
cv::CascadeClassifier load_cascade() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&cv::getVersionMajor), &library);
  const fs::path file = fs::canonical(library.dli_fname).parent_path().parent_path() /
                        "share/opencv4/haarcascades/haarcascade_frontalface_alt2.xml";
  if (!fs::exists(file)) fail("cannot tell faces from hands: OpenCV's {} is missing", file.string());
  return {file.string()};
}

}  // namespace

std::vector<Box> find_faces(const cv::Mat& picture) {
  static thread_local cv::CascadeClassifier cascade = load_cascade();
  cv::Mat grey;
  cv::cvtColor(picture, grey, cv::COLOR_RGB2GRAY);
  std::vector<cv::Rect> found;
  cascade.detectMultiScale(grey, found, 1.2, 3);
  const auto width = static_cast<float>(picture.cols);
  const auto height = static_cast<float>(picture.rows);
  std::vector<Box> faces;
  faces.reserve(found.size());
  for (const cv::Rect& face : found)
    faces.push_back({face.x / width, face.y / height, face.br().x / width, face.br().y / height});
  return faces;
}

}  // namespace arsl::media
