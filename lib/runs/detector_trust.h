// How far a detector's test mAP can be trusted.
#pragma once

#include "metrics/detection.h"
#include "runs/trust.h"

namespace arsl {

struct DetectorTrust {
  Trust trust;  // every accuracy in it is mAP@0.5:0.95
  Accuracy map50;
};

// Novel pictures, or a signer's, have no score unless one of them has a true box.
DetectorTrust assess(std::span<const BoxedPicture> pictures, int classes, const TestOrigins& origins);

}  // namespace arsl
