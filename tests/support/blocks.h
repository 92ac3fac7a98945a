// Pictures of flat blocks, which every format holds exactly and which a head learns in a few steps.
#pragma once

#include <opencv2/core.hpp>

#include "core/random.h"
#include "imaging/decode.h"

namespace arsl {

// 4×3 blocks of 8 pixels, as JPEG's are. The block numbered `label` is bright, and the others follow the
// seed. The grey ones have even levels.
inline cv::Mat block_picture(int label, uint64_t seed, bool colour = false) {
  Random random = Random(seed).derive(label);
  cv::Mat picture(24, 32, CV_8UC3);
  for (int block = 0; block < 12; ++block) {
    const auto level = static_cast<double>(block == label ? 230 : 20 + 2 * random.below(50));
    picture(cv::Rect(block % 4 * 8, block / 4 * 8, 8, 8)) =
        cv::Scalar(level, level, colour ? level - 20 : level);
  }
  return picture;
}

// CLASS/0.png and so on, with seeds that count up from the first.
inline fs::path write_block_pictures(const fs::path& folder, const std::vector<std::string>& classes,
                                     int count, uint64_t first_seed) {
  for (int label = 0; label < std::ssize(classes); ++label) {
    for (int i = 0; i < count; ++i)
      write_file(folder / classes[label] / (std::to_string(i) + ".png"),
                 encode_png(block_picture(label, first_seed + i)));
  }
  return folder;
}

// Half trains, a quarter validates and the last quarter tests.
constexpr std::string_view block_config =
    "prepare.size: 32\nsplit: {method: blocked, ratio: '50:25:25'}\nweights: random\n"
    "head: {hidden: [16], standardise: true, dropout: 0}\ntrain: {epochs: 8, batch_size: 8}\n";

}  // namespace arsl
