// Separation of variables: splits what is known at compile time from what is not.
#pragma once

#include <optional>
#include <utility>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// A sum of products of a table and a coefficient, no two with the same table.
using Separated = std::vector<std::pair<Expr, Expr>>;

/// Writes expressions with only tables depending on `indices`, if they are polynomials in such
/// tables of at most `most_terms` terms. It remembers the parts that they share.
///
///     a * sum{k < 2}(T[q,k] * w[k])  ==>  {(T[q,0], a * w[0]), (T[q,1], a * w[1])}
class Separator {
 public:
  Separator(Indices indices, std::size_t most_terms)
      : indices_(std::move(indices)), most_terms_(most_terms) {}

  std::optional<Separated> operator()(const Expr& expr);

 private:
  bool varies(const Expr& node) const;
  double count_terms(const Expr& expr);
  Separated expand(const Expr& expr);
  Separated unrolled(const Expr& sum);
  Separated combined(const Expr& node) const;

  Indices indices_;
  std::size_t most_terms_;
  ExprMap<double> counts_;  // Upper bounds. Infinity for what is no polynomial.
  ExprMap<Separated> done_;
};

}  // namespace gemcut::gem
