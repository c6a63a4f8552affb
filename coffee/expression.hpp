// C expressions: immutable trees behind a cheap handle.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace gemcut::coffee {

class Declarator;

/// Any expression. It converts from each node type below, and from C++ numbers.
class Expr {
 public:
  struct Node;

  template <class T>
  requires requires { typename T::is_expression; }
  Expr(T node);
  template <std::integral T>
  Expr(T value);
  Expr(double value);
  Expr(float value);

  Expr operator[](Expr index) const;
  const Node& node() const { return *node_; }

 private:
  std::shared_ptr<const Node> node_;
};

/// The base of every type that converts to Expr.
struct ExpressionTag {
  using is_expression = void;
};

/// An identifier. Anything else throws std::invalid_argument.
struct Name : ExpressionTag {
  explicit Name(std::string text);
  std::string text;
};

/// `42`, or `42u`.
struct Integer : ExpressionTag {
  template <std::integral T>
  explicit Integer(T value)
      : bits(static_cast<std::uint64_t>(value)), is_unsigned(std::unsigned_integral<T>) {}
  std::uint64_t bits;
  bool is_unsigned;
};

/// The shortest literal that reads back as the same bits. NaN and infinity need <math.h>.
struct Floating : ExpressionTag {
  explicit Floating(double value) : value(value), single(false) {}
  explicit Floating(float value) : value(value), single(true) {}
  double value;
  bool single;
};

/// A string literal holding any bytes.
struct String : ExpressionTag {
  explicit String(std::string text) : text(std::move(text)) {}
  std::string text;
};

enum class Prefix : std::uint8_t {
  minus,
  logical_not,
  complement,
  dereference,
  address,
  increment
};

struct Unary : ExpressionTag {
  Unary(Prefix op, Expr operand) : op(op), operand(std::move(operand)) {}
  Prefix op;
  Expr operand;
};

enum class Infix : std::uint8_t {
  multiply,
  divide,
  remainder,
  add,
  subtract,
  less,
  less_equal,
  equal,
  not_equal,
  bit_and,
  bit_or,
  logical_and,
  logical_or,
};

/// The tree's grouping is kept: `a + (b + c)` is printed with its parentheses.
struct Binary : ExpressionTag {
  Binary(Infix op, Expr left, Expr right)
      : op(op), left(std::move(left)), right(std::move(right)) {}
  Infix op;
  Expr left, right;
};

/// `condition ? then : otherwise`
struct Ternary : ExpressionTag {
  Ternary(Expr condition, Expr then, Expr otherwise)
      : condition(std::move(condition)), then(std::move(then)), otherwise(std::move(otherwise)) {}
  Expr condition, then, otherwise;
};

/// `function(arguments)`
struct Call : ExpressionTag {
  Call(std::string function, std::vector<Expr> arguments)
      : function(std::move(function)), arguments(std::move(arguments)) {}
  Name function;
  std::vector<Expr> arguments;
};

/// `array[index]`
struct Subscript : ExpressionTag {
  Subscript(Expr array, Expr index) : array(std::move(array)), index(std::move(index)) {}
  Expr array, index;
};

/// `object.field`
struct Member : ExpressionTag {
  Member(Expr object, std::string field) : object(std::move(object)), field(std::move(field)) {}
  Expr object;
  Name field;
};

/// `(type)operand`. The declarator's name is ignored. A cast of Braces is a compound literal, and
/// a cast of a Tuple is an OpenCL vector literal.
struct Cast : ExpressionTag {
  Cast(Declarator type, Expr operand);
  std::shared_ptr<const Declarator> type;
  Expr operand;
};

/// `(a, b, c)`
struct Tuple : ExpressionTag {
  explicit Tuple(std::vector<Expr> elements) : elements(std::move(elements)) {}
  std::vector<Expr> elements;
};

/// `{a, b, c}`
struct Braces : ExpressionTag {
  explicit Braces(std::vector<Expr> elements) : elements(std::move(elements)) {}
  std::vector<Expr> elements;
};

/// `.field = value`, as an element of Braces.
struct Designated : ExpressionTag {
  Designated(std::string field, Expr value) : field(std::move(field)), value(std::move(value)) {}
  Name field;
  Expr value;
};

struct Expr::Node {
  std::variant<Name, Integer, Floating, String, Unary, Binary, Ternary, Call, Subscript, Member,
               Cast, Tuple, Braces, Designated>
      value;
};

template <class T>
requires requires { typename T::is_expression; }
Expr::Expr(T node) : node_(std::make_shared<const Node>(Node{std::move(node)})) {}

template <std::integral T>
Expr::Expr(T value) : Expr(Integer{value}) {}

Expr operator-(Expr operand);
Expr operator+(Expr left, Expr right);
Expr operator-(Expr left, Expr right);
Expr operator*(Expr left, Expr right);
Expr operator/(Expr left, Expr right);
Expr operator<(Expr left, Expr right);

}  // namespace gemcut::coffee
