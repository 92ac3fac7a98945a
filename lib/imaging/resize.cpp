#include "imaging/resize.h"

#include <opencv2/imgproc.hpp>

namespace arsl {

cv::Mat resized(const cv::Mat& picture, cv::Size size) {
  if (picture.size() == size) return picture;
  const bool shrinks = size.width <= picture.cols && size.height <= picture.rows;
  cv::Mat result;
  cv::resize(picture, result, size, 0, 0, shrinks ? cv::INTER_AREA : cv::INTER_LINEAR);
  return result;
}

cv::Size with_longer_side(cv::Size size, int side) {
  const double scale = 1.0 * side / std::max(size.width, size.height);
  return {std::max(1, cvRound(size.width * scale)), std::max(1, cvRound(size.height * scale))};
}

cv::Mat at_most(const cv::Mat& picture, int side) {
  if (std::max(picture.cols, picture.rows) <= side) return picture;
  return resized(picture, with_longer_side(picture.size(), side));
}

cv::Mat fit_in_square(const cv::Mat& picture, int side) {
  cv::Mat fitted = resized(picture, with_longer_side(picture.size(), side));
  if (fitted.cols == fitted.rows && fitted.data != picture.data) return fitted;
  cv::Mat square = cv::Mat::zeros(side, side, picture.type());
  fitted.copyTo(square(cv::Rect({(side - fitted.cols) / 2, (side - fitted.rows) / 2}, fitted.size())));
  return square;
}

cv::Mat resized_mask(const cv::Mat& mask, cv::Size size) { return resized(mask, size) > 127; }

}  // namespace arsl
