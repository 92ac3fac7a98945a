#include "imaging/jpeg.h"

// The order matters: jpeglib.h needs FILE, and jerror.h numbers its codes by what jpeglib.h defines.
// clang-format off
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <array>
#include <opencv2/core.hpp>
#include <vector>

#include "core/error.h"
#include "imaging/picture_header.h"

namespace arsl {
namespace {

// libjpeg asks that this not return, and frees its memory in jpeg_destroy whenever it is left.
[[noreturn]] void refuse(j_common_ptr jpeg) {
  if (jpeg->err->msg_code == JWRN_JPEG_EOF) reject("the JPEG is cut off");
  std::array<char, JMSG_LENGTH_MAX> message{};
  jpeg->err->format_message(jpeg, message.data());
  reject("the JPEG cannot be decoded: {}", message.data());
}

// After any other warning libjpeg would invent pixels. Cameras and editors cause these in whole files.
void judge_message(j_common_ptr jpeg, int level) {
  const int code = jpeg->err->msg_code;
  const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                        code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !harmless) refuse(jpeg);
}

struct Decompressor : jpeg_decompress_struct {
  jpeg_error_mgr errors{};

  Decompressor() : jpeg_decompress_struct{} {
    err = jpeg_std_error(&errors);
    errors.error_exit = refuse;
    errors.emit_message = judge_message;
    jpeg_create_decompress(this);
  }
  ~Decompressor() { jpeg_destroy_decompress(this); }
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
};

int orientation_of(const Decompressor& jpeg) {
  constexpr std::string_view exif("Exif\0\0", 6);
  for (const auto* marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with(exif)) return exif_orientation(data.substr(exif.size()));
  }
  return 1;
}

// libjpeg shrinks by 2, 4 or 8 by leaving out the high frequencies, which skips most of its work.
int shrink_factor(cv::Size size, int needed_size) {
  int factor = 1;
  while (needed_size > 0 && factor < 8 && std::max(size.width, size.height) / (2 * factor) >= needed_size) {
    factor *= 2;
  }
  return factor;
}

cv::Mat read_pixels(Decompressor& jpeg) {
  jpeg_start_decompress(&jpeg);
  cv::Mat pixels(static_cast<int>(jpeg.output_height), static_cast<int>(jpeg.output_width),
                 CV_8UC(jpeg.output_components));
  std::vector<JSAMPROW> rows(pixels.rows);
  for (int y = 0; y < pixels.rows; ++y) rows[y] = pixels.ptr(y);
  while (jpeg.output_scanline < jpeg.output_height) {
    jpeg_read_scanlines(&jpeg, &rows[jpeg.output_scanline], jpeg.output_height - jpeg.output_scanline);
  }
  jpeg_finish_decompress(&jpeg);
  return pixels;
}

// JPEG stores inks inverted, so each channel is already the light that its ink lets through.
cv::Mat rgb_from_inks(const cv::Mat& inks) {
  std::vector<cv::Mat> channels;
  cv::split(inks, channels);
  for (int i = 0; i < 3; ++i) cv::multiply(channels[i], channels[3], channels[i], 1.0 / 255);
  cv::Mat rgb;
  cv::merge(channels.data(), 3, rgb);
  return rgb;
}

bool is_transposed(int orientation) { return orientation >= 5 && orientation <= 8; }

// Orientations 5 to 8 are 1 to 4 after a transposition.
cv::Mat upright(cv::Mat picture, int orientation) {
  if (is_transposed(orientation)) {
    picture = picture.t();
    orientation -= 4;
  }
  constexpr std::array flips{1, -1, 0};  // left-right, both ways, top-bottom
  if (orientation >= 2 && orientation <= 4) cv::flip(picture, picture, flips[orientation - 2]);
  return picture;
}

}  // namespace

DecodedPicture decode_jpeg(std::string_view bytes, int needed_size) {
  Decompressor jpeg;
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xffff);
  jpeg_read_header(&jpeg, TRUE);
  const cv::Size size(static_cast<int>(jpeg.image_width), static_cast<int>(jpeg.image_height));
  check_pixel_count(size.width, size.height);

  const int orientation = orientation_of(jpeg);
  const bool inks = jpeg.out_color_space == JCS_CMYK;
  if (!inks) jpeg.out_color_space = JCS_RGB;
  jpeg.scale_num = 1;
  jpeg.scale_denom = shrink_factor(size, needed_size);
  const cv::Mat pixels = read_pixels(jpeg);
  return {upright(inks ? rgb_from_inks(pixels) : pixels, orientation),
          is_transposed(orientation) ? cv::Size(size.height, size.width) : size};
}

}  // namespace arsl
