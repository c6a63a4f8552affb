// The space that the columns of a table span, by Gram-Schmidt with pivoting. It stops at the rank,
// so a table of thousands of rows costs little.
#include <algorithm>
#include <limits>

#include <Eigen/Core>

#include <gemcut/gem/column_space.hpp>

namespace gemcut::gem {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr double round_off = 32 * std::numeric_limits<double>::epsilon();

Eigen::Map<const Matrix> view(const std::vector<double>& entries, std::size_t rows) {
  return {entries.data(), Eigen::Index(rows), Eigen::Index(entries.size() / rows)};
}

}  // namespace

ColumnSpace::ColumnSpace(const std::vector<double>& matrix, std::size_t rows) : rows_(rows) {
  Matrix rest = view(matrix, rows);
  const double tolerance = round_off * rest.colwise().norm().maxCoeff();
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
  if (!(error <= 2 * round_off * columns.colwise().norm().maxCoeff())) return std::nullopt;
  return std::vector<double>(result.data(), result.data() + result.size());
}

}  // namespace gemcut::gem
