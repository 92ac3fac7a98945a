// Where in a picture a network found the evidence for a class.
#pragma once

#include <opencv2/core/mat.hpp>

#include "engine/engine.h"

namespace arsl {

// Grad-CAM on the map before the last global pool, for any head. Gives [pictures, height, width]: how fast
// the picture's class gains on the mean class as that place's features are added to the pooled ones.
// Empty if the map is a single place.
Tensor activation_maps(const Network& network, int size, const Pictures& pictures,
                       std::span<const int> classes, const EngineOptions& options);

// The picture in grey, coloured from the map's lowest value to its highest.
cv::Mat overlay_map(const cv::Mat& picture, const Tensor& maps, size_t index);

}  // namespace arsl
