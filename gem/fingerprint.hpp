// Finds expressions that are equal in exact arithmetic, though written differently.
#pragma once

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// Replaces each floating-point scalar by the first in the list that equals it or its negative.
///
///     {a * (b + c), c * a + a * b, a - a}  ==>  {a * (b + c), a * (b + c), 0}
///
/// Only whole items are replaced, never their parts, so a formula that was arranged with care for
/// round-off is not rearranged.
Exprs share_equal(const Exprs& expressions);

}  // namespace gemcut::gem
