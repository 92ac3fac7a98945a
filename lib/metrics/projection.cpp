#include "metrics/projection.h"

#include <Eigen/Eigenvalues>

namespace arsl {

Tensor principal_plane(const Tensor& rows) {
  const auto count = static_cast<Eigen::Index>(rows.rows());
  const auto width = static_cast<Eigen::Index>(rows.row_size());
  Tensor plane({count, 2});
  if (rows.values.empty()) return plane;

  // Eigen is column-major, so each of our rows is a column.
  Eigen::MatrixXd points = Eigen::Map<const Eigen::MatrixXf>(rows.values.data(), width, count).cast<double>();
  const Eigen::VectorXd centre = points.rowwise().mean();
  points.colwise() -= centre;
  const Eigen::MatrixXd scatter = points * points.transpose();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(scatter);

  for (Eigen::Index axis = 0; axis < std::min<Eigen::Index>(2, width); ++axis) {
    const Eigen::VectorXd direction = solver.eigenvectors().col(width - 1 - axis);  // eigenvalues rise
    const double sign = direction.maxCoeff() >= -direction.minCoeff() ? 1 : -1;
    for (Eigen::Index i = 0; i < count; ++i) plane.row(i)[axis] = sign * direction.dot(points.col(i));
  }
  return plane;
}

}  // namespace arsl
