// True boxes and detections in COCO's formats, which pycocotools reads. Pictures, boxes and classes are
// numbered from 1 in their order.
#pragma once

#include "core/labels.h"
#include "runs/detector_record.h"

namespace arsl {

// truth.json
std::string format_coco_truth(const Detections& set, const std::vector<Class>& classes);

// detections.json
std::string format_coco_detections(const Detections& set);

}  // namespace arsl
