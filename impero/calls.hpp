// Calls of routines in a loop tree.
//
// A call is a store whose value is an external node. Its operands are the routine's arguments and
// then its results, with each array standing as its first entry; the target is the last of them. So
// a pass that renames or moves whole arrays needs to know nothing of calls.
#pragma once

#include <gemcut/gem/subscript.hpp>
#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

inline bool is_call(const Store& store) { return store.value.op() == gem::Op::external; }

/// The arrays that calls use. They must stay dense and row-major, and in memory.
inline Exprs passed_to_calls(const Block& block) {
  Exprs arrays;
  for_each<Store>(block, [&](const Store& store) {
    if (!is_call(store)) return;
    for (const Expr& access : accesses_of(store)) arrays.push_back(gem::array_of(access));
  });
  return arrays;
}

}  // namespace gemcut::impero
