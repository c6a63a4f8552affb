// Expressions and programs as text, for people.
#include <fmt/format.h>

#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/routine.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

enum Precedence : int { logical, comparison, sum, product, prefix, atom };

constexpr std::size_t longest_inlined_text = 72;

std::string join(const std::vector<std::string>& parts) {
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string spell_number(Number number, DType dtype) {
  if (dtype == DType::boolean) return as_double(number) != 0 ? "true" : "false";
  if (is_complex(dtype)) {
    return fmt::format("({}{:+}j)", as_double(number), as_complex(number).imag());
  }
  if (!is_real(dtype)) return fmt::to_string(std::get<std::int64_t>(number));
  const double value = as_double(number);
  return dtype == DType::float32 ? fmt::format("{}f", float(value)) : fmt::to_string(value);
}

/// Each table becomes a variable whose name is its first entries, since users know no other.
Expr with_tables_spelt(const Expr& expr) {
  constexpr std::size_t most_spelt = 4;
  ExprMap<Expr> names;
  for (const Expr& node : post_order({expr})) {
    if (node.op() != Op::literal || node.is_scalar()) continue;
    std::vector<std::string> entries;
    for (const Number& value : node.values()) {
      entries.push_back(entries.size() < most_spelt ? spell_number(value, node.dtype()) : "...");
      if (entries.size() > most_spelt) break;
    }
    names.emplace(node, variable("{" + join(entries) + "}", node.shape(), node.dtype()));
  }
  return replace({expr}, names).front();
}

}  // namespace

std::string Printer::name(const Index& index) {
  const auto [entry, added] = index_names_.emplace(index, index.name());
  if (added) {
    if (const int count = name_counts_[index.name()]++) entry->second += fmt::format("_{}", count);
  }
  return entry->second;
}

std::string Printer::spell_leaf(const Expr& node) {
  if (node.op() == Op::index) return name(node.index());
  if (node.op() == Op::variable) {
    const Symbol& symbol = node.symbol();
    return symbol.name +
           (symbol.kind == Symbol::Kind::temporary ? fmt::to_string(symbol.serial) : "");
  }
  if (const auto number = node.number()) return spell_number(*number, node.dtype());
  return fmt::format("table{}", table_numbers_.emplace(node, table_numbers_.size()).first->second);
}

Printer::Text Printer::spell(const Expr& node, const ExprMap<Text>& done) {
  if (node.operands().empty()) return {spell_leaf(node), atom};
  const auto tight = [&](const Expr& operand, int least) {
    const Text& text = done.at(operand);
    return text.precedence < least ? "(" + text.text + ")" : text.text;
  };
  const Expr &a = node.operands().front(), &b = node.operands().back();
  const auto infix = [&](std::string_view symbol, int precedence) {
    return Text{fmt::format("{} {} {}", tight(a, precedence), symbol, tight(b, precedence + 1)),
                precedence};
  };
  std::vector<std::string> operands;
  for (const Expr& operand : node.operands()) operands.push_back(done.at(operand).text);
  const auto function = [&](std::string_view name) {
    return Text{fmt::format("{}({})", name, join(operands)), atom};
  };
  std::vector<std::string> ranges;
  for (const Index& index : node.bound_indices()) {
    ranges.push_back(fmt::format("{} < {}", name(index), print(index.extent())));
  }
  switch (node.op()) {
    case Op::cast:
      return function(name_of(node.dtype()));
    case Op::delta:
      return function("delta");
    case Op::conjugate:
      return function("conj");
    case Op::real_part:
      return function("real");
    case Op::imag_part:
      return function("imag");
    case Op::negate:
      return {"-" + tight(a, product), prefix};
    case Op::add:
      for (const auto& [plus, minus] : {std::pair{a, b}, std::pair{b, a}}) {
        if (done.at(minus).precedence != prefix) continue;
        return {tight(plus, sum) + " - " + done.at(minus).text.substr(1), sum};
      }
      return infix("+", sum);
    case Op::multiply:
      return infix("*", product);
    case Op::divide:
      return infix("/", product);
    case Op::floor_divide:
      return infix("//", product);
    case Op::call:
      return function(name_of(node.function()));
    case Op::less:
      return infix("<", comparison);
    case Op::less_equal:
      return infix("<=", comparison);
    case Op::equal:
      return infix("==", comparison);
    case Op::logical_and:
      return function("and");
    case Op::logical_or:
      return function("or");
    case Op::logical_not:
      return function("not");
    case Op::conditional:
      return function("conditional");
    case Op::indexed:
      operands.erase(operands.begin());
      return {fmt::format("{}[{}]", tight(a, atom), join(operands)), atom};
    case Op::component_tensor:
      return function(fmt::format("tensor{{{}}}", join(ranges)));
    case Op::index_sum:
      return function(fmt::format("sum{{{}}}", join(ranges)));
    case Op::reduce:
      return function(fmt::format("{}{{{}}}", name_of(node.reduction()), join(ranges)));
    case Op::intermediate:
      return function(fmt::format(
          "{}{{{}}}", node.symbol().name.empty() ? "array" : node.symbol().name, join(ranges)));
    case Op::scatter:
      return function(fmt::format("scatter{{{}}}", join(ranges)));
    case Op::external:
      return function(node.symbol().name);
    case Op::result:
      return function(fmt::format("result{}", position_of(node)));
    default:
      return function("list" + to_string(node.shape()));
  }
}

std::vector<std::string> Printer::print(const Exprs& roots, std::string& definitions) {
  const Exprs order = post_order(roots);
  ExprMap<int> uses;
  for (const Expr& node : order) {
    for (const Expr& operand : node.operands()) ++uses[operand];
  }
  const ExprSet is_root(roots.begin(), roots.end());
  ExprMap<Text> done;
  for (const Expr& node : order) {
    Text text = spell(node, done);
    const bool simple = node.operands().empty() || (node.op() == Op::indexed && uses[node] > 0 &&
                                                    text.text.size() <= longest_inlined_text);
    const bool shared = uses[node] + int{is_root.contains(node)} > 1;
    if (!simple && uses[node] > 0 && (shared || text.text.size() > longest_inlined_text)) {
      const std::string label = fmt::format("%{}", definition_count_++);
      definitions += fmt::format("{} = {}\n", label, text.text);
      text = {label, atom};
    }
    done.emplace(node, std::move(text));
  }
  std::vector<std::string> lines;
  for (const Expr& root : roots) lines.push_back(done.at(root).text);
  return lines;
}

std::string Printer::print(const Expr& expr) {
  ExprMap<Text> done;
  for (const Expr& node : post_order({expr})) done.emplace(node, spell(node, done));
  return done.at(expr).text;
}

std::string to_string(const Expr& expr) {
  std::string definitions;
  const std::string last = Printer{}.print({expr}, definitions).front();
  return definitions + last;
}

std::string to_string(const Program& program) {
  std::string text;
  const auto lines = Printer{}.print(roots_of(program), text);
  std::size_t next = 0;
  for (const Output& output : program.outputs) {
    if (output.mode == Output::Mode::overwrite) text += output.variable.symbol().name + " = 0\n";
    for (std::size_t i = 0; i < output.contributions.size(); ++i, ++next) {
      text += fmt::format("{} += {}\n", lines[lines.size() / 2 + next], lines[next]);
    }
  }
  return text;
}

std::string to_string(const Shape& shape) {
  std::vector<std::string> extents;
  for (const Expr& extent : shape) extents.push_back(Printer{}.print(extent));
  return fmt::format("({}{})", join(extents), shape.size() == 1 ? "," : "");
}

std::string describe(const Expr& expr) {
  constexpr std::uint32_t largest_quoted = 24;
  if (expr.tree_size() <= largest_quoted) {
    return "'" + Printer{}.print(with_tables_spelt(expr)) + "'";
  }
  return expr.is_scalar() ? "a scalar expression" : "a tensor expression";
}

}  // namespace gemcut::gem
