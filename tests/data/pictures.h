// Small datasets on disk for tests.
#pragma once

#include <opencv2/core.hpp>

#include "core/hash.h"
#include "data/scan.h"
#include "imaging/decode.h"
#include "support/support.h"

namespace arsl {

// Seeded noise, which differs for each name.
inline std::string picture_for(const std::string& name, bool grey = false) {
  cv::Mat picture(16, 16, grey ? CV_8UC1 : CV_8UC3);
  cv::RNG(hash64(name)).fill(picture, cv::RNG::UNIFORM, 0, 256);
  if (grey) cv::merge(std::vector(3, picture), picture);
  return encode_jpeg(picture, 90);
}

inline fs::path write_pictures(const fs::path& folder, const std::vector<std::string>& names) {
  for (const std::string& name : names) write_file(folder / name, picture_for(name));
  return folder;
}

// "label:path" for each sample.
inline std::vector<std::string> listing(const Dataset& dataset) {
  std::vector<std::string> lines;
  lines.reserve(dataset.samples.size());
  for (const Sample& sample : dataset.samples)
    lines.push_back(dataset.classes[sample.label].name + ":" + sample.path);
  return lines;
}

// Classes c0, c1 and so on, of these sizes, with no files behind them.
inline ScannedDataset dataset_of(const std::vector<int>& sizes) {
  ScannedDataset dataset{{.name = "made"}};
  for (int label = 0; label < std::ssize(sizes); ++label) {
    dataset.classes.push_back({fmt::format("c{}", label)});
    for (int i = 0; i < sizes[label]; ++i)
      dataset.samples.push_back({.path = fmt::format("c{}/{}.jpg", label, i), .label = label});
  }
  return dataset;
}

}  // namespace arsl
