// C expressions: immutable trees behind a cheap handle.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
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
  explicit Expr(Node node);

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

/// `'c'`
struct Character : ExpressionTag {
  explicit Character(char value) : value(value) {}
  char value;
};

enum class Prefix : std::uint8_t {
  minus,
  logical_not,
  complement,
  dereference,
  address,
  increment,
  decrement,
  plus,
};

struct Unary : ExpressionTag {
  Unary(Prefix op, Expr operand) : op(op), operand(std::move(operand)) {}
  Prefix op;
  Expr operand;
};

enum class Suffix : std::uint8_t { increment, decrement };

/// `operand++` or `operand--`
struct Postfix : ExpressionTag {
  Postfix(Suffix op, Expr operand) : op(op), operand(std::move(operand)) {}
  Suffix op;
  Expr operand;
};

enum class Infix : std::uint8_t {
  multiply,
  divide,
  remainder,
  add,
  subtract,
  shift_left,
  shift_right,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  bit_and,
  bit_xor,
  bit_or,
  logical_and,
  logical_or,
  comma,
};

/// The tree's grouping is kept: `a + (b + c)` is printed with its parentheses.
struct Binary : ExpressionTag {
  Binary(Infix op, Expr left, Expr right)
      : op(op), left(std::move(left)), right(std::move(right)) {}
  Infix op;
  Expr left, right;
};

/// `target = value`, or with an arithmetic or bitwise operator, `target += value`
struct Assign : ExpressionTag {
  Assign(Expr target, Expr value, std::optional<Infix> op = std::nullopt);
  Expr target, value;
  std::optional<Infix> op;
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
      : Call(Name{std::move(function)}, std::move(arguments)) {}
  Call(Expr function, std::vector<Expr> arguments)
      : function(std::move(function)), arguments(std::move(arguments)) {}
  Expr function;
  std::vector<Expr> arguments;
};

/// `kernel<<<configuration>>>`, as the function of a Call in CUDA.
struct CudaLaunch : ExpressionTag {
  CudaLaunch(Expr kernel, std::vector<Expr> configuration)
      : kernel(std::move(kernel)), configuration(std::move(configuration)) {}
  Expr kernel;
  std::vector<Expr> configuration;
};

/// `array[index]`
struct Subscript : ExpressionTag {
  Subscript(Expr array, Expr index) : array(std::move(array)), index(std::move(index)) {}
  Expr array, index;
};

/// `array[first:count]`, in a clause of OpenMP or OpenACC.
struct Section : ExpressionTag {
  Section(Expr array, Expr first, Expr count)
      : array(std::move(array)), first(std::move(first)), count(std::move(count)) {}
  Expr array, first, count;
};

/// `object.field`
struct Member : ExpressionTag {
  Member(Expr object, std::string field) : object(std::move(object)), field(std::move(field)) {}
  Expr object;
  Name field;
};

/// `pointer->field`
struct Arrow : ExpressionTag {
  Arrow(Expr pointer, std::string field) : pointer(std::move(pointer)), field(std::move(field)) {}
  Expr pointer;
  Name field;
};

/// `scope::name`
struct Scoped : ExpressionTag {
  Scoped(Expr scope, std::string name) : scope(std::move(scope)), name(std::move(name)) {}
  Expr scope;
  Name name;
};

/// `name<arguments>`
struct Instance : ExpressionTag {
  Instance(Expr name, std::vector<Expr> arguments)
      : name(std::move(name)), arguments(std::move(arguments)) {}
  Expr name;
  std::vector<Expr> arguments;
};

/// A type as the argument of a template, a macro or an attribute. The declarator's name is ignored.
struct TypeName : ExpressionTag {
  explicit TypeName(Declarator type);
  std::shared_ptr<const Declarator> type;
};

/// `sizeof(operand)`, of an expression or a type.
struct SizeOf : ExpressionTag {
  explicit SizeOf(Expr operand) : operand(std::move(operand)) {}
  explicit SizeOf(Declarator type);
  Expr operand;
};

/// `alignof(type)`, which in C needs <stdalign.h>.
struct AlignOf : ExpressionTag {
  explicit AlignOf(Declarator type);
  Expr operand;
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

/// `{a, b, c}`. It has no constructor, so that `Braces{{Braces{...}}}` nests and does not copy.
struct Braces {
  using is_expression = void;
  std::vector<Expr> elements;
};

/// `.field = value`, as an element of Braces.
struct Designated : ExpressionTag {
  Designated(std::string field, Expr value) : field(std::move(field)), value(std::move(value)) {}
  Name field;
  Expr value;
};

struct Expr::Node {
  std::variant<Name, Integer, Floating, String, Character, Unary, Postfix, Binary, Assign, Ternary,
               Call, CudaLaunch, Subscript, Section, Member, Arrow, Scoped, Instance, TypeName,
               SizeOf, AlignOf, Cast, Tuple, Braces, Designated>
      value;
};

template <class T>
  requires requires { typename T::is_expression; }
Expr::Expr(T node) : Expr(Node{std::move(node)}) {}

template <std::integral T>
Expr::Expr(T value) : Expr(Integer{value}) {}

/// The node of an Expr or a Statement if it is a `T`, and otherwise null.
template <class T, class Handle>
const T* node_if(const Handle& handle) {
  return std::get_if<T>(&handle.node().value);
}

// Each operator builds its node; none evaluates or compares anything.
Expr operator-(Expr operand);
Expr operator!(Expr operand);
Expr operator~(Expr operand);
Expr operator*(Expr left, Expr right);
Expr operator/(Expr left, Expr right);
Expr operator%(Expr left, Expr right);
Expr operator+(Expr left, Expr right);
Expr operator-(Expr left, Expr right);
Expr operator<<(Expr left, Expr right);
Expr operator>>(Expr left, Expr right);
Expr operator<(Expr left, Expr right);
Expr operator<=(Expr left, Expr right);
Expr operator>(Expr left, Expr right);
Expr operator>=(Expr left, Expr right);
Expr operator==(Expr left, Expr right);
Expr operator!=(Expr left, Expr right);
Expr operator&(Expr left, Expr right);
Expr operator^(Expr left, Expr right);
Expr operator|(Expr left, Expr right);
Expr operator&&(Expr left, Expr right);
Expr operator||(Expr left, Expr right);

}  // namespace gemcut::coffee
