// Writes powers with small constant exponents as products and roots.
//
//     pow(x, 3)   ==>   x * (x * x)        pow(x, -5/3)   ==>   pow(x, -2/3) * (1 / x)
#pragma once

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

Program expand_powers(const Program& program);

}  // namespace gemcut::gem
