// Networks of shuffles, each of two vectors, that move entries between the lanes of many.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// Appends statements to a block. A vector is an expression in the index of the lanes, whose number
/// is a power of two.
class Shuffler {
 public:
  Shuffler(Kernel& kernel, Block& block, Lanes lanes)
      : kernel_(kernel), block_(block), lanes_(std::move(lanes)) {}

  /// The vectors hold one record for each lane, one record after another. Those that come back hold
  /// one field each. With as many fields as lanes, that is a transposition.
  Exprs split_fields(const Exprs& records) { return transposed(records, true); }
  /// The inverse.
  Exprs join_fields(const Exprs& fields) { return transposed(fields, false); }

  /// A register whose entry k is the sum of the lanes of vector k. There are at most as many
  /// vectors as lanes.
  Expr sums_of_lanes(Exprs vectors);

 private:
  /// Gives, for a position in the vectors laid end to end, where its entry comes from.
  using Permutation = std::function<std::int64_t(std::int64_t)>;

  Exprs transposed(const Exprs& vectors, bool splits);
  Expr in_register(const Expr& vector);
  Expr picked(const Exprs& registers, std::int64_t vector, const Permutation& source) const;
  Permutation butterfly(std::int64_t bit) const;

  Kernel& kernel_;
  Block& block_;
  Lanes lanes_;
};

}  // namespace gemcut::impero
