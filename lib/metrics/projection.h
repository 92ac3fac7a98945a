// A flat view of many dimensions.
#pragma once

#include "core/tensor.h"

namespace arsl {

// [rows, 2]: each row on the first two principal components, with scikit-learn's signs.
Tensor principal_plane(const Tensor& rows);

}  // namespace arsl
