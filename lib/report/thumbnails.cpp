#include "report/thumbnails.h"

#include <openssl/evp.h>

#include "core/error.h"
#include "core/hash.h"
#include "imaging/decode.h"
#include "imaging/resize.h"

namespace arsl {
namespace {

constexpr int thumbnail_quality = 70;

Html image_of(const fs::path& file, int side, const std::string& id) {
  try {
    cv::Mat picture = read_picture(file, side);
    if (std::max(picture.rows, picture.cols) > side)
      picture = resized(picture, with_longer_side(picture.size(), side));
    return markup("<image id={0} width={1} height={1} href=\"data:image/jpeg;base64,{2}\"/>\n", id, side,
                  Html{base64(encode_jpeg(picture, thumbnail_quality))});
  } catch (const InputError&) {
    return {};  // the dataset has moved or gone, which the page says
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

std::optional<Html> Thumbnails::show(const fs::path& file, int side, const Html& overlay) {
  const std::string id = fmt::format("p{:x}-{}", hash64(file.native()), side);
  std::unique_lock lock(mutex_);
  if (!images_.contains(id)) {
    lock.unlock();
    Html image = image_of(file, side, id);
    lock.lock();
    images_.emplace(id, std::move(image));
  }
  if (images_.at(id).source.empty()) return std::nullopt;
  return markup("<svg viewBox=\"0 0 {0} {0}\"><use href=\"#{1}\"/>{2}</svg>", side, id, overlay);
}

Html Thumbnails::definitions() const {
  Html images;
  for (const auto& [id, image] : images_) images += image;
  return markup("<svg class=store aria-hidden=true><defs>{}</defs></svg>", images);
}

}  // namespace arsl
