// Seeded random expressions and programs. They are in bounds for all sizes, and well conditioned:
// functions stay clear of their poles and cuts, and no comparison hangs on round-off.
#pragma once

#include <gemcut/gem.hpp>

#include "support/random.hpp"

namespace gemcut::test {

class RandomGraph {
 public:
  /// With `is_static`, extents are constant and subscripts depend on indices alone.
  explicit RandomGraph(std::uint64_t seed, bool is_static = false);

  /// Its outputs may read themselves and each other.
  gem::Program program(int outputs);

  /// A scalar whose free indices are among `scope`.
  gem::Expr scalar(gem::DType dtype, const gem::Indices& scope, int depth);

  /// A sum, over some new indices, of products of tables and arrays.
  gem::Expr contraction(gem::DType dtype, const gem::Indices& scope, int depth);

  /// A polynomial in tables over `summed`, whose coefficients have no indices.
  gem::Expr polynomial(gem::DType dtype, const gem::Indices& summed, int depth);

  /// `count` indices, new or used before, that are not in `scope`.
  gem::Indices indices(int count, const gem::Indices& scope = {});

  /// The real dtype of this graph's precision.
  gem::DType real_dtype() const { return is_single_ ? gem::DType::float32 : gem::DType::float64; }

  /// For errors relative to the largest entry of an array, or to 1.
  double tolerance() const { return is_single_ ? 1e-3 : 1e-10; }

  Random random;

 private:
  /// A subscript, and the extent of an axis that holds all its values.
  struct Axis {
    gem::Expr at, extent;
  };
  using Axes = std::vector<Axis>;

  gem::DType any_dtype();
  gem::Indices some_of(const gem::Indices& scope);
  gem::Expr array(gem::DType dtype, const gem::Shape& shape, std::optional<gem::Expr> bound = {});
  gem::Expr table(gem::DType dtype, const gem::Shape& shape);
  Axis axis(const gem::Index& index);
  Axes axes(const gem::Indices& indices);
  gem::Expr load(gem::DType dtype, const gem::Indices& indices, bool from_table = false);
  gem::Expr guarded_load(gem::DType dtype, const gem::Indices& scope, int depth);
  gem::Expr leaf(gem::DType dtype, const gem::Indices& scope);
  gem::Expr condition(const gem::Indices& scope, int depth);
  gem::Expr function(gem::DType dtype, const gem::Indices& scope, int depth);
  gem::Expr tensor_entry(gem::DType dtype, const gem::Indices& scope, int depth);
  gem::Expr operation(gem::DType dtype, const gem::Indices& scope, int depth);
  gem::Expr value(gem::DType dtype, const gem::Indices& scope);

  bool is_static_;
  bool is_single_;
  gem::Indices indices_;
  gem::Exprs arrays_;
  gem::Exprs shared_;
  gem::Exprs readable_;  ///< Entries of outputs.
};

/// Values for `parameters`. A size that `given` lacks is 0 to 11.
gem::Values random_values(const gem::Exprs& parameters, Random& random, gem::Values given = {});

}  // namespace gemcut::test
