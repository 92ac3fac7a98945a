// The classifiers that sit on a backbone's features.
#pragma once

#include "graph/graph.h"

namespace arsl {

enum class HeadType { dnn, autoencoder };
inline Names names_of(HeadType /*unused*/) { return {"dnn", "autoencoder"}; }

enum class AutoencoderVariant {
  encoder,  // classifies from the features and all codes
  decoder,  // classifies from the reconstruction
  both,     // as encoder, and is also trained to reconstruct
};
inline Names names_of(AutoencoderVariant /*unused*/) { return {"encoder", "decoder", "both"}; }

struct HeadOptions {
  HeadType type = HeadType::dnn;
  std::vector<int> hidden{256};
  double dropout = 0.5;  // just before the classifying layer
  AutoencoderVariant variant = AutoencoderVariant::both;
  bool standardise = false;  // scale each feature by the training pictures' mean and deviation
};

// The positions of a head's outputs. Only an autoencoder has a code, and only `both` the last two.
namespace head_output {
constexpr size_t logits = 0;
constexpr size_t code = 1;
constexpr size_t reconstruction = 2;
constexpr size_t features = 3;
}  // namespace head_output

Graph head_graph(const HeadOptions& options, int features, int classes);

// Gives each feature zero mean and unit deviation over the rows that it was fitted to.
class Standardiser {
 public:
  Standardiser(const Tensor& features, std::span<const size_t> rows);

  void apply(Tensor& features) const;
  // The same arithmetic as a batch-norm layer, to put before the head.
  Network network() const;

 private:
  Tensor mean_;
  Tensor variance_;
};

}  // namespace arsl
