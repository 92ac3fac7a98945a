// A model as one ONNX file, from prepared pictures to answers. docs/export.md describes the file.
#pragma once

#include "model/model.h"

namespace arsl::onnx {

struct ExportOptions {
  std::string weights;  // where the frozen weights are now; empty looks where the model says
  std::string arsl_version;
};

// Every member is written at f32, with its frozen weights.
void export_model(const Model& model, const fs::path& file, const ExportOptions& options);

}  // namespace arsl::onnx
