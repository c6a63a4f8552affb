// The text of a syntax tree.
#pragma once

#include <string>

#include <gemcut/coffee/statement.hpp>

namespace gemcut::coffee {

/// With the parentheses that the grammar needs, and those that compilers warn without.
std::string to_string(const Expr& expr);

/// Without a semicolon.
std::string to_string(const Declarator& declarator);

/// Whole lines, indented by two spaces a level.
std::string to_source(const Statement& statement);

}  // namespace gemcut::coffee
