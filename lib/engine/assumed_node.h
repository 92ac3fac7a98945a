// Planning for another machine, as on a cluster's login node.
#pragma once

namespace arsl {

// While one lives, `resolve` answers for a node with this many GPUs and with every CPU instruction set.
class AssumedNode {
 public:
  explicit AssumedNode(int gpus);
  ~AssumedNode();
  AssumedNode(const AssumedNode&) = delete;
  AssumedNode& operator=(const AssumedNode&) = delete;
};

}  // namespace arsl
