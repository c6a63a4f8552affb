// Sparse matrices over a whole domain.
#pragma once

#include <algorithm>

#include <gemcut/assembly/assembler.hpp>

namespace gemcut::assembly {

/// Compressed sparse rows, with the columns of each row in ascending order.
struct Pattern {
  std::vector<std::int32_t> row_starts;
  std::vector<std::int32_t> columns;
};

/// Moves Dirichlet values to a right-hand side: `b` loses the constrained columns times `values`,
/// and if the rows are constrained alike, takes `values` there. Of `values`, which has an entry for
/// each column, only the constrained ones are read.
struct Lifting {
  Buffer b;
  Buffer values;
};

/// An `Eigen::SparseMatrix` in either storage order.
template <class T>
concept EigenSparse = requires(T& matrix) {
  { matrix.outerIndexPtr() } -> std::same_as<std::int32_t*>;
  matrix.resizeNonZeros(T::IsRowMajor);
};

/// A bilinear form. The pattern, the places of all element entries and the kernels are made once,
/// at the first call that needs them.
class Matrix : public Assembler {
 public:
  Matrix(const forms::Form& form, Domain domain, Dofs rows, Dofs columns, const Inputs& inputs = {},
         Options options = {});
  /// With the same DoFs for the rows and the columns.
  Matrix(const forms::Form& form, Domain domain, const Dofs& dofs, const Inputs& inputs = {},
         Options options = {})
      : Matrix(form, std::move(domain), dofs, dofs, inputs, std::move(options)) {}

  const Pattern& pattern() const { return pattern(false); }

  /// Overwrites `values`, which has an entry for each of the pattern's columns.
  void assemble(const Buffer& values, const std::optional<Lifting>& lifting = std::nullopt) const {
    assemble(false, values, lifting);
  }

  /// Gives `matrix` the pattern, unless it has it, and the values.
  template <EigenSparse Sparse>
  void assemble(Sparse& matrix, const std::optional<Lifting>& lifting = std::nullopt) const {
    constexpr bool by_columns = !Sparse::IsRowMajor;
    const auto& [starts, inner] = pattern(by_columns);
    const auto fill = [&, count = inner.size()](Sparse& target) {
      assemble(by_columns, std::span{target.valuePtr(), count}, lifting);
    };
    if (matrix.rows() == rows_.count() && matrix.cols() == columns_.count() &&
        matrix.isCompressed() && std::equal(starts.begin(), starts.end(), matrix.outerIndexPtr()) &&
        std::equal(inner.begin(), inner.end(), matrix.innerIndexPtr())) {
      return fill(matrix);
    }
    Sparse fresh(rows_.count(), columns_.count());
    fresh.resizeNonZeros(std::ssize(inner));
    std::ranges::copy(starts, fresh.outerIndexPtr());
    std::ranges::copy(inner, fresh.innerIndexPtr());
    fill(fresh);
    matrix.swap(fresh);
  }

 private:
  class Compressed;
  struct Plans;

  /// Storing by columns is storing the transpose by rows.
  const Compressed& compressed(bool by_columns) const;
  const Pattern& pattern(bool by_columns) const;
  void assemble(bool by_columns, const Buffer& values, const std::optional<Lifting>& lifting) const;

  forms::Form form_;
  Dofs rows_, columns_;
  std::shared_ptr<Plans> plans_;
};

}  // namespace gemcut::assembly
