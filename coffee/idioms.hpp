// Builders of the trees that most generators need.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gemcut/coffee/statement.hpp>

namespace gemcut::coffee {

/// `for (int i = first; i < end; i += stride)`
For count_up(const Declarator& counter, Expr first, Expr end, Statements body,
             const Expr& stride = 1);

/// `for (int i = first; i >= last; i -= stride)`. An unsigned counter, which could not pass zero,
/// is refused.
For count_down(const Declarator& counter, Expr first, Expr last, Statements body,
               const Expr& stride = 1);

struct Branch {
  Expr condition;
  Statements body;
};

/// `if (a) {...} else if (b) {...} else { otherwise }`
Statement if_chain(std::vector<Branch> branches, Statements otherwise = {});

/// Entries in row-major order, as nested lists: `{{1, 2, 3}, {4, 5, 6}}` for the extents 2 and 3.
Expr shaped_braces(std::vector<Expr> entries, const std::vector<std::int64_t>& extents);

/// A macro with each use of a parameter in parentheses: `#define SQUARE(x) ((x) * (x))`.
Define function_macro(std::string name, const std::vector<std::string>& parameters,
                      const Expr& value);

/// A Line for each line of `text`, less the indentation that all share and any blank lines at
/// either end. Not for text that comes from a user.
Statements literal_lines(std::string_view text);

}  // namespace gemcut::coffee
