// Complex arithmetic and functions on pairs of real expressions.
#pragma once

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

struct Pair {
  Expr re, im;
};

Pair operator+(const Pair& a, const Pair& b);
Pair operator-(const Pair& a);
Pair operator*(const Pair& a, const Pair& b);
Pair operator/(const Pair& a, const Pair& b);

/// With the branch cuts of C99. `b` matters only for a function of two arguments.
Pair call(Function function, const Pair& a, const Pair& b);

}  // namespace gemcut::gem
