// Chooses the picture that shows a sign best.
#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

namespace arsl {

constexpr int sign_picture_side = 256;

// A clear, typical picture among the files of a class, in a square of sign_picture_side. It is cached by
// their content. Unreadable files are named and passed over; it is an InputError if all are.
cv::Mat typical_picture(const std::vector<std::string>& files);

}  // namespace arsl
