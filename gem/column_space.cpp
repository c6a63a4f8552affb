// The space that the columns of a table span, by Gram-Schmidt with pivoting. It stops at the rank,
// so a table of thousands of rows costs little.
#include <algorithm>
#include <limits>

#include <Eigen/Core>

#include <gemcut/gem/column_space.hpp>

namespace gemcut::gem {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Tables are computed in double precision, so those in single have one rounding error only.
double round_off_of(DType dtype) {
  return dtype == DType::float32 ? 4 * std::numeric_limits<float>::epsilon()
                                 : 32 * std::numeric_limits<double>::epsilon();
}

Eigen::Map<const Matrix> view(const std::vector<double>& entries, std::size_t rows) {
  return {entries.data(), Eigen::Index(rows), Eigen::Index(entries.size() / rows)};
}

}  // namespace

ColumnSpace::ColumnSpace(const std::vector<double>& matrix, std::size_t rows, DType dtype)
    : rows_(rows), round_off_(round_off_of(dtype)) {
  Matrix rest = view(matrix, rows);
  const double tolerance = round_off_ * rest.colwise().norm().maxCoeff();
  Matrix basis(rest.rows(), 0);
  Eigen::Index pivot = 0;
  while (basis.cols() < std::min(rest.rows(), rest.cols()) &&
         rest.colwise().norm().maxCoeff(&pivot) > tolerance) {
    Eigen::VectorXd direction = rest.col(pivot);
    direction -=
        basis.lazyProduct(basis.transpose().lazyProduct(direction).eval());  // Twice is enough.
    direction.normalize();
    rest -= direction.lazyProduct(direction.transpose().lazyProduct(rest).eval());
    basis.conservativeResize(Eigen::NoChange, basis.cols() + 1);
    basis.rightCols(1) = direction;
  }
  basis_.assign(basis.data(), basis.data() + basis.size());
}

std::optional<std::vector<double>> ColumnSpace::coordinates(
    const std::vector<double>& matrix) const {
  const auto columns = view(matrix, rows_);
  const auto basis = view(basis_, rows_);
  const Matrix result = basis.transpose().lazyProduct(columns);
  const double error = (columns - basis.lazyProduct(result)).colwise().norm().maxCoeff();
  if (!(error <= 2 * round_off_ * columns.colwise().norm().maxCoeff())) return std::nullopt;
  return std::vector<double>(result.data(), result.data() + result.size());
}

}  // namespace gemcut::gem
