// The sign detector's network: a YOLO without anchors, with attention as switches.
#pragma once

#include <array>

#include "core/random.h"
#include "graph/graph.h"

namespace arsl {

// Every map is exactly size / stride, whatever the body, so the size must be a multiple of the last.
constexpr std::array<int, 3> detector_strides{8, 16, 32};
// A box's side lies 0 to 15 strides from the centre of its cell.
constexpr int box_bins = 16;

enum class DetectorSize { n, s };
inline Names names_of(DetectorSize /*unused*/) { return {"n", "s"}; }

struct DetectorOptions {
  DetectorSize size = DetectorSize::n;  // s doubles the widths
  bool c3x = false;                     // in place of every C2f
  bool cbam = false;                    // on the body's maps at the three strides
  bool attention = false;               // self-attention over the coarsest map
  std::string backbone;                 // an ImageNet backbone as the body; empty for the detector's own

  bool operator==(const DetectorOptions&) const = default;
};

// Two outputs for each stride, finest first: box logits (`box_bins` for each of left, top, right and bottom),
// then class logits. The stages are the body's ("stem", "stage1" and so on), "neck" and "head". A backbone
// keeps its normalisation and its parameters' names. Throws InputError if there is no such backbone.
Graph detector_graph(const DetectorOptions& options, int classes);

// Fresh weights for all of a detector's graph. A backbone's checkpoint then replaces the body's.
Tensors detector_weights(const Graph& graph, const Random& random);

}  // namespace arsl
