// Appends expressions and declarators to a text. Private to the printer.
#pragma once

#include <cstdint>
#include <vector>

#include <gemcut/coffee/declarator.hpp>
#include <gemcut/coffee/output.hpp>

namespace gemcut::coffee {

/// C's precedence levels, loosest first.
enum class Level : std::uint8_t {
  comma,
  assignment,
  ternary,
  logical_or,
  logical_and,
  bit_or,
  bit_xor,
  bit_and,
  equality,
  relation,
  shift,
  sum,
  product,
  prefix,
  postfix,
};

/// In parentheses if it binds more loosely than `loosest`.
void append(Output& out, const Expr& expr, Level loosest = Level::comma);

/// `a, b, c`
void append_list(Output& out, const std::vector<Expr>& elements, Level loosest = Level::assignment);

/// `<a, b, c>`
void append_template_arguments(Output& out, const std::vector<Expr>& arguments);

/// `__attribute__((a, b))`
void append_attributes(Output& out, const std::vector<Expr>& attributes);

/// Where a declarator stands. A type has no name, and a definition's attributes come first.
enum class Role : std::uint8_t { declaration, type, definition };

void append(Output& out, const Declarator& declarator, Role role = Role::declaration);

/// `int a, int b`
void append_list(Output& out, const std::vector<Declarator>& parameters);

}  // namespace gemcut::coffee
