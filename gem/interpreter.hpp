// The reference interpreter. It defines what every node means, and it is slow.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// The entries of variables in row-major order, by name. A size has one entry.
using Values = std::map<std::string, std::vector<Number>>;

/// The entries of `expr`, row-major over its free indices and then its shape. Throws if an access
/// out of bounds reaches one of them.
std::vector<Number> evaluate(const Expr& expr, const Values& values = {});

/// `values` after the program has run. An output that is overwritten unread need not be given.
Values interpret(const Program& program, Values values);

/// The value of an extent, or 0 if that is negative. Throws if a size is missing, or on overflow.
std::int64_t evaluate_extent(const Expr& extent, const Values& values);

}  // namespace gemcut::gem
