// The space that the columns of a table span.
#pragma once

#include <optional>
#include <vector>

#include <gemcut/gem/number.hpp>

namespace gemcut::gem {

/// Matrices here are row-major, with `rows` rows.
class ColumnSpace {
 public:
  /// The entries were rounded to `dtype`, and that noise does not count towards the rank.
  ColumnSpace(const std::vector<double>& matrix, std::size_t rows, DType dtype);

  std::size_t rank() const { return basis_.size() / rows_; }

  /// An orthonormal basis, (rows, rank).
  const std::vector<double>& basis() const { return basis_; }

  /// The columns of `matrix` in that basis, (rank, columns), if they lie in the space to round-off.
  std::optional<std::vector<double>> coordinates(const std::vector<double>& matrix) const;

 private:
  std::size_t rows_;
  double round_off_;
  std::vector<double> basis_;
};

}  // namespace gemcut::gem
