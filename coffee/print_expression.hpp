// Appends expressions and declarators to a text. Private to the printer.
#pragma once

#include <string>
#include <string_view>

#include <gemcut/coffee/declarator.hpp>

namespace gemcut::coffee {

void append(std::string& out, const Expr& expr);
void append(std::string& out, const Declarator& declarator);
std::string_view spelling(Infix op);

}  // namespace gemcut::coffee
