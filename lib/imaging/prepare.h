// From a photo to a network's input: AHE, SDD, alignment and resizing, in that order.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <opencv2/core/mat.hpp>

#include "core/names.h"

namespace arsl {

enum class PrepareStep { ahe, sdd, align };
inline Names names_of(PrepareStep /*unused*/) { return {"ahe", "sdd", "align"}; }

struct PrepareOptions {
  std::vector<PrepareStep> steps;  // in any order
  int size = 128;                  // the side of the square result
  bool grey = false;               // drop colour, last of all
  double ahe_clip = 2;             // 0 gives plain AHE
  int ahe_tiles = 8;
  int intensity_bandwidth = 10;  // SDD's W and N for grey pictures
  int intensity_fit = 15;
  int chroma_bandwidth = 25;  // and for colour ones
  int chroma_fit = 5;
  bool blank = true;   // sdd: black out the background
  bool rotate = true;  // align: turn the hand upright
  bool crop = true;    // align: cut a square around the hand

  bool operator==(const PrepareOptions&) const = default;
};

// Throws InputError, naming the field, for a value that is out of range.
void check(const PrepareOptions& options);

// Every field, for cache keys and model files. Reading rejects values that are out of range.
void to_json(nlohmann::json& json, const PrepareOptions& options);
void from_json(const nlohmann::json& json, PrepareOptions& options);

// Raise this when the same options come to give other pixels, so that cached results are not served.
constexpr int preparation_version = 1;

struct Prepared {
  cv::Mat picture;           // size × size, continuous
  cv::Mat mask;              // 255 on the hand, in the given picture's frame; empty unless asked for
  bool hand_missed = false;  // a step looked for the hand and found none, so the whole picture was kept
};

Prepared prepare(const cv::Mat& picture, const PrepareOptions& options, bool with_mask = false);

// The `needed_size` to decode at for these options.
int decode_size(const PrepareOptions& options);

}  // namespace arsl
