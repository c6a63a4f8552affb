// Runs a kernel for each item of a batch, such as each cell of a mesh.
//
//     for i: y[i] = a * x[i]   ==>   for item < count: for i: y[item,i] = a * x[item,i]
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

struct Batch {
  Expr count;  ///< A run-time size.
  /// The names of the inputs that all items share. Every other array gains a first axis.
  std::vector<std::string> shared{};
  bool shares_outputs = false;  ///< Whether they may share outputs too. They then run in order.
};

/// A parameter as the batched kernel takes it.
Expr batched(const Expr& variable, const Batch& items);

Kernel batch(Kernel kernel, const Batch& items, Loop::Role role);

}  // namespace gemcut::impero
