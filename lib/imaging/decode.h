// Pictures from files. Everywhere in arsl a picture is an upright 8-bit RGB cv::Mat.
#pragma once

#include <opencv2/core/mat.hpp>
#include <string_view>

#include "core/files.h"

namespace arsl {

// Reads by content, not by extension. Anything short of a whole picture is an InputError that gives the cause
// but no name. A JPEG may come back shrunk, though never below `needed_size` on its longer side; 0 keeps its
// size.
cv::Mat decode_picture(std::string_view bytes, int needed_size = 0);

struct DecodedPicture {
  cv::Mat picture;
  cv::Size full_size;  // upright, before any shrinking
};

// As decode_picture, for a caller that maps results back onto the original.
DecodedPicture decode_with_size(std::string_view bytes, int needed_size);

// As decode_picture, with the file's name in any error.
cv::Mat read_picture(const fs::path& file, int needed_size = 0);

// Whether the extension is a picture's, even of a format that cannot be read.
bool has_picture_extension(const fs::path& file);

// These take RGB, or one channel.
// Whether every pixel of an RGB picture is.
bool is_grey(const cv::Mat& picture);

// A grey picture is stored with one channel, which takes a third of the time.
std::string encode_png(const cv::Mat& picture);
std::string encode_jpeg(const cv::Mat& picture, int quality);

}  // namespace arsl
