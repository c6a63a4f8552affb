// Constructors and operators of C expressions.
#include <stdexcept>

#include <gemcut/coffee/declarator.hpp>
#include <gemcut/coffee/expression.hpp>
#include <gemcut/coffee/names.hpp>
#include <gemcut/coffee/shared_node.hpp>

namespace gemcut::coffee {
namespace {

Expr join(Infix op, Expr& left, Expr& right) {
  return Binary{op, std::move(left), std::move(right)};
}

}  // namespace

Expr::Expr(Node node) : node_(std::make_shared<SharedNode<Node>>(std::move(node))) {}
Expr::Expr(double value) : Expr(Floating{value}) {}
Expr::Expr(float value) : Expr(Floating{value}) {}
Expr Expr::operator[](Expr index) const { return Subscript{*this, std::move(index)}; }

Name::Name(std::string text) : text(std::move(text)) { require_identifier(this->text); }

Assign::Assign(Expr target, Expr value, std::optional<Infix> op)
    : target(std::move(target)), value(std::move(value)), op(op) {
  if (op > Infix::shift_right && (op < Infix::bit_and || op > Infix::bit_or)) {
    throw std::invalid_argument("Assign: the operator is neither arithmetic nor bitwise");
  }
}

TypeName::TypeName(Declarator type) : type(std::make_shared<const Declarator>(std::move(type))) {}
SizeOf::SizeOf(Declarator type) : operand(TypeName{std::move(type)}) {}
AlignOf::AlignOf(Declarator type) : operand(TypeName{std::move(type)}) {}

Cast::Cast(Declarator type, Expr operand)
    : type(std::make_shared<const Declarator>(std::move(type))), operand(std::move(operand)) {}

Expr operator-(Expr operand) { return Unary{Prefix::minus, std::move(operand)}; }
Expr operator!(Expr operand) { return Unary{Prefix::logical_not, std::move(operand)}; }
Expr operator~(Expr operand) { return Unary{Prefix::complement, std::move(operand)}; }
Expr operator*(Expr left, Expr right) { return join(Infix::multiply, left, right); }
Expr operator/(Expr left, Expr right) { return join(Infix::divide, left, right); }
Expr operator%(Expr left, Expr right) { return join(Infix::remainder, left, right); }
Expr operator+(Expr left, Expr right) { return join(Infix::add, left, right); }
Expr operator-(Expr left, Expr right) { return join(Infix::subtract, left, right); }
Expr operator<<(Expr left, Expr right) { return join(Infix::shift_left, left, right); }
Expr operator>>(Expr left, Expr right) { return join(Infix::shift_right, left, right); }
Expr operator<(Expr left, Expr right) { return join(Infix::less, left, right); }
Expr operator<=(Expr left, Expr right) { return join(Infix::less_equal, left, right); }
Expr operator>(Expr left, Expr right) { return join(Infix::greater, left, right); }
Expr operator>=(Expr left, Expr right) { return join(Infix::greater_equal, left, right); }
Expr operator==(Expr left, Expr right) { return join(Infix::equal, left, right); }
Expr operator!=(Expr left, Expr right) { return join(Infix::not_equal, left, right); }
Expr operator&(Expr left, Expr right) { return join(Infix::bit_and, left, right); }
Expr operator^(Expr left, Expr right) { return join(Infix::bit_xor, left, right); }
Expr operator|(Expr left, Expr right) { return join(Infix::bit_or, left, right); }
Expr operator&&(Expr left, Expr right) { return join(Infix::logical_and, left, right); }
Expr operator||(Expr left, Expr right) { return join(Infix::logical_or, left, right); }

}  // namespace gemcut::coffee
