// C statements, definitions and preprocessor lines.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <gemcut/coffee/declarator.hpp>
#include <gemcut/coffee/expression.hpp>

namespace gemcut::coffee {

/// Anything that takes whole lines. It converts from each type below, from a declarator
/// (`int x;`) and from an expression (`f(x);`).
class Statement {
 public:
  struct Node;

  template <class T>
    requires requires { typename T::is_statement; }
  Statement(T node);
  Statement(Declarator declaration);
  Statement(Expr expression);
  template <std::derived_from<ExpressionTag> T>
  Statement(T expression) : Statement(Expr{std::move(expression)}) {}
  /// All the others end here, where a malformed node throws std::invalid_argument.
  explicit Statement(Node node);

  const Node& node() const { return *node_; }

 private:
  std::shared_ptr<const Node> node_;
};

using Statements = std::vector<Statement>;

/// `declarator = value;` An array's Braces are refused if they are ragged or hold too much.
struct Initializer {
  using is_statement = void;
  Declarator declarator;
  Expr value;
};

struct Return {
  using is_statement = void;
  std::optional<Expr> value{};
};

struct Break {
  using is_statement = void;
};

struct Continue {
  using is_statement = void;
};

struct Goto {
  using is_statement = void;
  Name label;
};

/// `name:;` The empty statement lets it stand before a declaration or a closing brace.
struct Label {
  using is_statement = void;
  Name name;
};

/// `{ statements }`
struct Block {
  using is_statement = void;
  Statements statements;
};

/// `for (start; condition; step) { body }`, where any of the three may be `{}`.
struct For {
  using is_statement = void;

  /// `int i = 0`, an expression, or nothing.
  struct Start {
    Start() = default;
    Start(Declarator declarator, Expr value)
        : declarator(std::move(declarator)), value(std::move(value)) {}
    Start(Initializer start) : Start(std::move(start.declarator), std::move(start.value)) {}
    template <std::convertible_to<Expr> T>
    Start(T expression) : value(std::move(expression)) {}
    std::optional<Declarator> declarator;
    std::optional<Expr> value;
  };

  Start start;
  std::optional<Expr> condition;
  std::optional<Expr> step;
  Statements body;
};

struct While {
  using is_statement = void;
  Expr condition;
  Statements body;
};

struct DoWhile {
  using is_statement = void;
  Statements body;
  Expr condition;
};

/// `head { body } tail;` for a loop that macros open and close.
struct CustomLoop {
  using is_statement = void;
  Expr head;
  Statements body;
  std::optional<Expr> tail{};
};

/// Both branches always get braces, so an `else` cannot dangle. An If that is alone in `otherwise`
/// is printed as `else if`.
struct If {
  using is_statement = void;
  Expr condition;
  Statements then;
  Statements otherwise{};
};

/// Each case gets braces, and ends in `break` unless it ends in another jump.
struct Switch {
  using is_statement = void;

  struct Case {
    std::vector<Expr> values;  ///< None for `default`.
    Statements body;
  };

  Expr value;
  std::vector<Case> cases;
};

/// `launch[grid] call;` in ISPC.
struct IspcLaunch {
  using is_statement = void;
  std::vector<Expr> grid;
  Expr call;
};

struct FunctionBody {
  using is_statement = void;
  Declarator declaration;
  Statements body;
};

/// `struct name : bases { fields methods };`
struct Struct {
  using is_statement = void;
  std::string name;  ///< Empty if it has no tag.
  std::vector<Declarator> fields;
  std::string alias{};     ///< Makes it `typedef struct name {...} alias;`
  std::string variable{};  ///< Makes it `struct name {...} variable;`
  std::vector<Expr> bases{};
  std::vector<Expr> attributes{};  ///< Such as `Name{"packed"}` and `Call{"aligned", {64}}`.
  Statements methods{};
  std::vector<Expr> template_arguments{};  ///< Of a specialisation.
  bool is_union = false;

  std::string tag() const { return (is_union ? "union " : "struct ") + name; }
};

/// `enum name { a, b = 4 };`
struct Enum {
  using is_statement = void;

  struct Enumerator {
    std::string name;
    std::optional<Expr> value{};
  };

  std::string name;  ///< Empty if it has no tag.
  std::vector<Enumerator> enumerators;
  std::string alias{};                     ///< Makes it `typedef enum name {...} alias;`
  std::optional<Declarator> underlying{};  ///< In C++, `enum name : type`.
  bool is_class = false;
};

struct Namespace {
  using is_statement = void;
  std::string name;  ///< Empty for one that is private to its file.
  Statements statements;
};

/// `extern "C" { statements }`, with the braces hidden from a C compiler.
struct ExternCBlock {
  using is_statement = void;
  Statements statements;
};

/// `template <parameters> declaration`, where a type parameter is `Value{"typename", "T"}`.
struct Template {
  using is_statement = void;
  std::vector<Declarator> parameters;
  Statement declaration;
};

/// Any text, which cannot end the comment or run on into the next line.
struct Comment {
  using is_statement = void;
  enum class Style : std::uint8_t { line, block, documentation };
  std::string text;
  Style style = Style::line;
};

/// A line printed as it is; blank by default. Not for text that comes from a user.
struct Line {
  using is_statement = void;
  std::string text{};
};

/// `#include <path>`, or `#include "path"` when not a system header.
struct Include {
  using is_statement = void;
  std::string path;
  bool system = true;
};

/// `#define head (value)`, where the head is a Name or a Call. A last parameter named
/// `__VA_ARGS__` is printed as `...`.
struct Define {
  using is_statement = void;
  Expr head;
  std::optional<Expr> value{};
  bool parenthesised = true;
};

struct Undef {
  using is_statement = void;
  Name macro;
};

/// `name`, `name(arguments)` or `name(modifier: arguments)`, in a Pragma.
struct Clause {
  std::string name;
  std::vector<Expr> arguments{};
  std::string modifier{};
};

/// `#pragma text clauses`. Text that could end the line, or run on past it, is refused.
///
///     Pragma{"omp target", {{"map", {Section{a, 0, n}}, "to"}, {"if", {n > 9}}, {"nowait"}}}
///     #pragma omp target map(to: a[0:n]) if(n > 9) nowait
struct Pragma {
  using is_statement = void;
  std::string text;
  std::vector<Clause> clauses{};
};

/// `#ifdef macro`, `#else`, `#endif`
struct IfDef {
  using is_statement = void;
  Name macro;
  Statements then;
  Statements otherwise{};
};

/// `#ifndef macro`, `#else`, `#endif`
struct IfNDef {
  using is_statement = void;
  Name macro;
  Statements then;
  Statements otherwise{};
};

/// `#if condition`, `#else`, `#endif`
struct IfDirective {
  using is_statement = void;
  Expr condition;
  Statements then;
  Statements otherwise{};
};

/// A file, or a part of one.
struct Module {
  using is_statement = void;
  Statements statements;
};

struct Statement::Node {
  std::variant<Declarator, Expr, Initializer, Return, Break, Continue, Goto, Label, Block, For,
               While, DoWhile, CustomLoop, If, Switch, IspcLaunch, FunctionBody, Struct, Enum,
               Namespace, ExternCBlock, Template, Comment, Line, Include, Define, Undef, Pragma,
               IfDef, IfNDef, IfDirective, Module>
      value;
};

template <class T>
  requires requires { typename T::is_statement; }
Statement::Statement(T node) : Statement(Node{std::move(node)}) {}

}  // namespace gemcut::coffee
