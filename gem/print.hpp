// Expressions and programs as text, for people.
#pragma once

#include <map>
#include <string>

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// Prints expressions, keeping the names of indices and tables from one to the next.
class Printer {
 public:
  /// One line for each root. Shared and deep subexpressions are named, and the lines that define
  /// them are appended to `definitions`.
  std::vector<std::string> print(const Exprs& roots, std::string& definitions);

  /// On one line, whatever is shared. For small expressions.
  std::string print(const Expr& expr);

  /// The index's name, with a number if another index has that name already.
  std::string name(const Index& index);

 private:
  struct Text {
    std::string text;
    int precedence;
  };
  Text spell(const Expr& node, const ExprMap<Text>& done);
  std::string spell_leaf(const Expr& node);

  std::map<Index, std::string> index_names_;
  std::map<std::string, int> name_counts_;
  ExprMap<std::size_t> table_numbers_;
  int definition_count_ = 0;
};

std::string to_string(const Expr& expr);
std::string to_string(const Program& program);

/// As Python prints a tuple: `()`, `(3,)`, `(3, n)`.
std::string to_string(const Shape& shape);

/// A few words for an error message: the expression if it is short, or else what kind it is.
std::string describe(const Expr& expr);

}  // namespace gemcut::gem
