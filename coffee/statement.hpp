// C statements, definitions and preprocessor lines.
#pragma once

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
  template <std::derived_from<ExpressionTag> T>
  Statement(T expression);

  const Node& node() const { return *node_; }

 private:
  std::shared_ptr<const Node> node_;
};

using Statements = std::vector<Statement>;

/// `declarator = value;`
struct Initializer {
  using is_statement = void;
  Declarator declarator;
  Expr value;
};

/// `target = value;`, or with an arithmetic operator, `target += value;`
struct Assign {
  using is_statement = void;
  Expr target;
  Expr value;
  std::optional<Infix> op{};
};

struct Return {
  using is_statement = void;
  std::optional<Expr> value{};
};

/// `{ statements }`
struct Block {
  using is_statement = void;
  Statements statements;
};

/// `for (start; condition; step) { body }`
struct For {
  using is_statement = void;
  Initializer start;
  Expr condition;
  Expr step;
  Statements body;
};

/// Both branches always get braces, so an `else` cannot dangle.
struct If {
  using is_statement = void;
  Expr condition;
  Statements then;
  Statements otherwise{};
};

struct FunctionBody {
  using is_statement = void;
  Declarator declaration;
  Statements body;
};

/// Any text, which cannot end the comment or run on into the next line.
struct Comment {
  using is_statement = void;
  std::string text;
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

/// `#define head value`, where the head is a Name or a Call. A last parameter named
/// `__VA_ARGS__` is printed as `...`.
struct Define {
  using is_statement = void;
  Expr head;
  Expr value;
};

/// `#ifdef macro`, `#else`, `#endif`
struct IfDef {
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
  std::variant<Declarator, Expr, Initializer, Assign, Return, Block, For, If, FunctionBody, Comment,
               Line, Include, Define, IfDef, IfDirective, Module>
      value;
};

template <class T>
requires requires { typename T::is_statement; }
Statement::Statement(T node) : node_(std::make_shared<const Node>(Node{std::move(node)})) {}

inline Statement::Statement(Declarator declaration)
    : node_(std::make_shared<const Node>(Node{std::move(declaration)})) {}

template <std::derived_from<ExpressionTag> T>
Statement::Statement(T expression)
    : node_(std::make_shared<const Node>(Node{Expr{std::move(expression)}})) {}

}  // namespace gemcut::coffee
