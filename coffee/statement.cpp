// Constructors of statements, which refuse those that would not print as what they mean.
#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include <gemcut/coffee/names.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/coffee/shared_node.hpp>
#include <gemcut/coffee/statement.hpp>

namespace gemcut::coffee {
namespace {

using Kind = Declarator::Derivation::Kind;

void require_identifier_or_none(const std::string& name) {
  if (!name.empty()) require_identifier(name);
}

/// Whether text could end its line, join the next one to it, or hide the rest in a comment.
bool could_leave_line(std::string_view text) {
  const auto holds = [&](const char* part) { return text.contains(part); };
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }) || holds("\\") ||
         holds("??") || holds("/*") || holds("//");
}

void check_pragma_text(const std::string& text) {
  // An odd quotation mark would swallow the clauses, and `R"` could open a string of many lines.
  if (could_leave_line(text) || std::ranges::count(text, '"') % 2 != 0 || text.contains('\'') ||
      text.contains("R\"")) {
    throw std::invalid_argument("Pragma: '" + text + "' would not stay on its line");
  }
}

/// Goes down the array's axes. Along each, every list must be as long as the first.
void check_shape(const Declarator& array, const Expr& value) {
  std::vector<const Expr*> lists{&value};
  for (auto axis = array.derivations.rbegin();
       axis != array.derivations.rend() && axis->kind == Kind::array; ++axis) {
    const Braces* first = node_if<Braces>(*lists.front());
    for (const Expr* list : lists) {
      const Braces* braces = node_if<Braces>(*list);
      if ((braces == nullptr) != (first == nullptr) ||
          (braces != nullptr && braces->elements.size() != first->elements.size())) {
        throw std::invalid_argument("Initializer: the rows of '" + array.name + "' are ragged");
      }
    }
    if (first == nullptr || first->elements.empty()) return;
    const Integer* extent = axis->extent ? node_if<Integer>(*axis->extent) : nullptr;
    if (extent != nullptr && first->elements.size() > extent->bits) {
      throw std::invalid_argument(
          fmt::format("Initializer: '{}' has {} entries along an axis of {}", array.name,
                      first->elements.size(), extent->bits));
    }
    std::vector<const Expr*> rows;
    for (const Expr* list : lists) {
      for (const Expr& row : node_if<Braces>(*list)->elements) rows.push_back(&row);
    }
    lists = std::move(rows);
  }
}

void check(const Initializer& node) {
  if (node.declarator.is(Kind::array)) check_shape(node.declarator, node.value);
}

void check(const FunctionBody& node) {
  if (!node.declaration.is(Kind::function)) {
    throw std::invalid_argument("FunctionBody: '" + node.declaration.name + "' is not a function");
  }
}

void check(const Struct& node) {
  for (const std::string& name : {node.name, node.alias, node.variable}) {
    require_identifier_or_none(name);
  }
  if (!node.alias.empty() && !node.variable.empty()) {
    throw std::invalid_argument("Struct: '" + node.alias + "' is both a typedef and a variable");
  }
}

void check(const Enum& node) {
  for (const std::string& name : {node.name, node.alias}) require_identifier_or_none(name);
  for (const Enum::Enumerator& enumerator : node.enumerators) require_identifier(enumerator.name);
}

void check(const Namespace& node) { require_identifier_or_none(node.name); }

void check(const Include& node) {
  if (node.path.empty() || could_leave_line(node.path) ||
      node.path.find_first_of("\">") != std::string::npos) {
    throw std::invalid_argument("Include: '" + node.path + "' cannot be a header's name");
  }
}

void check(const Define& node) {
  const auto is_name = [](const Expr& expr) { return node_if<Name>(expr) != nullptr; };
  const Call* call = node_if<Call>(node.head);
  if (call == nullptr
          ? !is_name(node.head)
          : !is_name(call->function) || !std::ranges::all_of(call->arguments, is_name)) {
    throw std::invalid_argument("Define: '" + to_string(node.head) + "' cannot be a macro's head");
  }
}

void check(const Pragma& node) {
  check_pragma_text(node.text);
  for (const Clause& clause : node.clauses) {
    require_identifier(clause.name);
    check_pragma_text(clause.modifier);
  }
}

void check(const auto& /*always_well_formed*/) {}

}  // namespace

Statement::Statement(Node node) {
  std::visit([](const auto& value) { check(value); }, node.value);
  node_ = std::make_shared<SharedNode<Node>>(std::move(node));
}

Statement::Statement(Declarator declaration) : Statement(Node{std::move(declaration)}) {}
Statement::Statement(Expr expression) : Statement(Node{std::move(expression)}) {}

}  // namespace gemcut::coffee
