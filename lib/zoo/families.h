// The families of networks. Parameters are named as in timm, so that its checkpoints load as they are.
#pragma once

#include <array>

#include "graph/graph.h"

namespace arsl {

// Blocks in each of four stages.
using Depths = std::array<int, 4>;

Graph basic_resnet(const Depths& depths);
Graph bottleneck_resnet(const Depths& depths);
Graph densenet(const Depths& depths);
Graph vgg(const std::array<int, 5>& depths);
Graph mobilenet_v1();
Graph mobilenet_v2();
// The arguments scale B0's channels and its blocks in each stage.
Graph efficientnet(double width, double depth);
Graph efficientnet_v2(double depth);
Graph inception_v3();
Graph inception_resnet_v2();
Graph xception();
Graph nasnet_large();
Graph nasnet_mobile();

}  // namespace arsl
