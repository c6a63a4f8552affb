// Makes neighbouring work-items reach neighbouring entries of global memory: by the order of their
// loops, or by a copy in local memory.
//
//     for i as work-items: y[item,i] = sum{j}(A[item,i,j])
// ==> for i, j as work-items: a[i,j] = A[item,i,j]
//     for i as work-items: y[item,i] = sum{j}(a[i,j])
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// The parameters whose first axis is stored as two: [item / lanes][the other axes][item % lanes].
struct Interleaving {
  std::vector<std::string> names{};
  int lanes = 1;

  bool holds(const Expr& array) const;
};

/// Carries that out, in all accesses and shapes.
Kernel interleave(Kernel kernel, const Interleaving& interleaving);

/// Judges the accesses of one sub-kernel.
class Coalescing {
 public:
  /// The arrays that `sub_kernel` allocates are not in global memory.
  Coalescing(const Block& sub_kernel, Interleaving interleaving)
      : own_(allocated_in(sub_kernel)), interleaving_(std::move(interleaving)) {}

  /// About how many transactions `body` takes if neighbouring work-items differ in `index`.
  double cost(const Block& body, const Index& index) const;

  /// With the cheapest last. Ties keep their order.
  Indices ordered(Indices indices, const Block& body) const;

  /// The arrays of which `block` reaches only the row `item`, and whose rows have a constant shape.
  Exprs rows_in(const Block& block, const Index& item) const;

  /// Gives such rows a copy, where a nest of work-items strides through them. `phases` is what a
  /// group does for one item. The copies take at most `bytes`.
  void stage_rows(Block& phases, const Index& item, double bytes, Kernel& kernel);

 private:
  double cost(const Expr& access, const Index& index) const;

  gem::ExprSet own_;
  Interleaving interleaving_;
};

/// Of an array that `rows_in` gives.
double row_bytes(const Expr& array);

}  // namespace gemcut::impero
