// What is wrong with a dataset, a split of it, and its labels. Pictures are named by their sample's index.
#pragma once

#include "audit/box_audit.h"
#include "data/split.h"
#include "learn/vote.h"

namespace arsl {

// A held-out part against the training pictures.
struct PartLeakage {
  Part part = Part::test;
  size_t pictures = 0;
  size_t copies = 0;
  Members near_duplicates;   // each picture that has one, and one of them
  size_t nearest_tried = 0;  // all of the pictures, or an even sample of very many
  size_t nearest_right = 0;  // those whose nearest training thumbnail has their label
};

struct SplitAudit {
  SplitMethod method = SplitMethod::given;
  bool signer_independent = false;
  std::vector<PartLeakage> parts;
};

// A picture that a model takes for another class than its label.
struct Suspect {
  size_t sample = 0;
  Class answer;
  float answer_probability = 0;
  float label_probability = 0;
  bool seen = false;  // the model trained or validated on it
};

struct LabelAudit {
  size_t seen = 0;                // of all the pictures
  std::vector<Suspect> suspects;  // the likeliest error first
};

// Copies and chains are groups of two or more, the largest first.
struct Audit {
  Members copies;
  Members conflicts;              // the copies that carry more than one label
  size_t unavoidable_errors = 0;  // among those, for any one answer to each group
  Members chains;                 // of near-duplicates
  Members near_conflicts;         // each picture with a near-duplicate in another class, and one such
  Members classes;
  Members shapes;  // the pictures of each, the commonest first
  std::optional<SplitAudit> split;
  std::optional<LabelAudit> labels;
  std::optional<BoxAudit> boxes;
};

// Leaves out the split, the labels and the boxes. A dataset with no readable picture is an InputError.
Audit audit_dataset(const ScannedDataset& dataset);

SplitAudit audit_split(const ScannedDataset& dataset, const SplitOptions& options);

// `verdicts` are a model's on every picture, over `known` classes, and `seen` is Model::seen.
LabelAudit audit_labels(const ScannedDataset& dataset, const Verdicts& verdicts,
                        const std::vector<Class>& known, const std::vector<int64_t>& seen);

inline double share(size_t count, size_t total) { return static_cast<double>(count) / total; }

}  // namespace arsl
