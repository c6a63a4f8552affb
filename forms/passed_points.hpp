// Quadrature points that are passed at each call, with their weights and the bases' values there.
#pragma once

#include <memory>

#include <gemcut/forms/basis.hpp>
#include <gemcut/gem/expr.hpp>

namespace gemcut::forms {

/// A parameter that holds `basis->tabulate(order, points)`.
struct PassedTable {
  std::shared_ptr<const Basis> basis;
  int order;
};

class PassedPoints {
 public:
  /// Its parameters get names that differ from those of `others`.
  PassedPoints(Cell cell, const gem::Exprs& others);

  /// The count, the points, the weights, and then each of `tables`.
  const gem::Exprs& parameters() const { return parameters_; }
  const std::vector<PassedTable>& tables() const { return tables_; }

  /// It runs over the points, and is free in the following.
  const gem::Index& index() const { return index_; }
  gem::Expr point() const;
  gem::Expr weight() const;
  /// Of shape (derivatives, DoFs, value size).
  gem::Expr tabulation(const std::shared_ptr<const Basis>& basis, int order);

 private:
  std::string prefix_;
  gem::Index index_;
  gem::Exprs parameters_;
  std::vector<PassedTable> tables_;
};

}  // namespace gemcut::forms
