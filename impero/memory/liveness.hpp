// When each temporary array is live, and which of them can therefore share a buffer.
//
//     a = f(x);  b = g(a);  c = h(b);  y = k(c)   ==>   {a, c}, {b}
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// Statements are numbered in the order in which they are written.
struct Lifetime {
  Expr array;
  std::size_t first, last;  ///< Both included. A loop that uses the array counts as a whole.
  Loop* owner;              ///< The thread or work-item loop that allocates the array, or null.
};

using Lifetimes = std::vector<Lifetime>;

/// Of the arrays that are allocated on the stack, in order.
Lifetimes lifetimes_in(Block& block);

/// Puts arrays that are never live together into groups, each led by its largest. They must have
/// one dtype and differ in size only by their constant extents.
///
/// Whole buffers are shared, never parts of one, so that the arrays that are live together remain
/// distinct objects, which a C compiler knows not to overlap.
std::vector<Lifetimes> share_buffers(Lifetimes arrays);

/// The product of an array's constant extents.
double constant_factor(const Expr& array);

}  // namespace gemcut::impero
