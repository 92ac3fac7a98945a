#include "video/pixels.h"

#include <opencv2/imgproc.hpp>

#include "imaging/resize.h"

namespace arsl {

cv::Rect pixels_in(const Box& box, cv::Size size) {
  return {cv::Point(cvRound(box.left * size.width), cvRound(box.top * size.height)),
          cv::Point(cvRound(box.right * size.width), cvRound(box.bottom * size.height))};
}

Box shares_of(cv::Rect2f pixels, cv::Size size) {
  return {pixels.x / size.width, pixels.y / size.height, pixels.br().x / size.width,
          pixels.br().y / size.height};
}

cv::Mat resized_quickly(cv::Mat picture, cv::Size size) {
  while (picture.cols >= 2 * size.width && picture.rows >= 2 * size.height) {
    const cv::Size half = picture.size() / 2;
    picture = resized(picture(cv::Rect({}, half * 2)), half);
  }
  if (picture.size() == size) return picture;
  cv::Mat result;
  cv::resize(picture, result, size, 0, 0, cv::INTER_LINEAR);
  return result;
}

cv::Mat at_most_quickly(const cv::Mat& picture, int side) {
  if (std::max(picture.cols, picture.rows) <= side) return picture;
  return resized_quickly(picture, with_longer_side(picture.size(), side));
}

}  // namespace arsl
