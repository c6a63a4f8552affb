// Constructors and operators of C expressions.
#include <gemcut/coffee/declarator.hpp>
#include <gemcut/coffee/expression.hpp>
#include <gemcut/coffee/names.hpp>

namespace gemcut::coffee {

Expr::Expr(double value) : Expr(Floating{value}) {}
Expr::Expr(float value) : Expr(Floating{value}) {}
Expr Expr::operator[](Expr index) const { return Subscript{*this, std::move(index)}; }

Name::Name(std::string text) : text(std::move(text)) { require_identifier(this->text); }

Cast::Cast(Declarator type, Expr operand)
    : type(std::make_shared<const Declarator>(std::move(type))), operand(std::move(operand)) {}

Expr operator-(Expr operand) { return Unary{Prefix::minus, std::move(operand)}; }
Expr operator+(Expr left, Expr right) {
  return Binary{Infix::add, std::move(left), std::move(right)};
}
Expr operator-(Expr left, Expr right) {
  return Binary{Infix::subtract, std::move(left), std::move(right)};
}
Expr operator*(Expr left, Expr right) {
  return Binary{Infix::multiply, std::move(left), std::move(right)};
}
Expr operator/(Expr left, Expr right) {
  return Binary{Infix::divide, std::move(left), std::move(right)};
}
Expr operator<(Expr left, Expr right) {
  return Binary{Infix::less, std::move(left), std::move(right)};
}

}  // namespace gemcut::coffee
