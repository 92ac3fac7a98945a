#include "report/thumbnails.h"

#include <openssl/evp.h>

#include "core/error.h"
#include "core/hash.h"
#include "imaging/decode.h"
#include "imaging/resize.h"

namespace arsl {
namespace {

constexpr int thumbnail_size = 96;
constexpr int thumbnail_quality = 70;

std::string thumbnail_of(const fs::path& file) {
  try {
    cv::Mat picture = read_picture(file, thumbnail_size);
    if (std::max(picture.rows, picture.cols) > thumbnail_size) {
      picture = resized(picture, with_longer_side(picture.size(), thumbnail_size));
    }
    return base64(encode_jpeg(picture, thumbnail_quality));
  } catch (const InputError&) {
    return "";  // the dataset has moved or gone, which the page says
  }
}

}  // namespace

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

std::optional<Html> Thumbnails::show(const fs::path& file) {
  const std::string id = fmt::format("p{:x}", hash64(file.native()));
  std::unique_lock lock(mutex_);
  if (!jpegs_.contains(id)) {
    lock.unlock();
    std::string jpeg = thumbnail_of(file);
    lock.lock();
    jpegs_.emplace(id, std::move(jpeg));
  }
  if (jpegs_.at(id).empty()) return std::nullopt;
  return markup("<svg viewBox=\"0 0 {0} {0}\"><use href=\"#{1}\"/></svg>", thumbnail_size, id);
}

Html Thumbnails::definitions() const {
  Html images;
  for (const auto& [id, jpeg] : jpegs_) {
    if (jpeg.empty()) continue;
    images += markup("<image id={0} width={1} height={1} href=\"data:image/jpeg;base64,{2}\"/>\n", id,
                     thumbnail_size, Html{jpeg});
  }
  return markup("<svg class=store aria-hidden=true><defs>{}</defs></svg>", images);
}

}  // namespace arsl
