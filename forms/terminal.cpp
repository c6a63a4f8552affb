// Terminals: what the variables in an expression of the form language stand for.
#include <algorithm>
#include <atomic>
#include <tuple>

#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/index_set.hpp>

namespace gemcut::forms {
namespace {

struct TerminalMeaning final : gem::Meaning {
  explicit TerminalMeaning(Terminal terminal) : terminal(std::move(terminal)) {}

  std::strong_ordering compare(const Meaning& other) const override {
    const auto* that = dynamic_cast<const TerminalMeaning*>(&other);
    if (that == nullptr) return std::strong_ordering::less;
    const auto key = [](const Terminal& t) {
      return std::tie(t.kind, t.number, t.mesh, t.space, t.quantity, t.order, t.side);
    };
    const gem::Expr &a = terminal.operand, &b = that->terminal.operand;
    if (a != b) {
      return gem::precedes(a, b) ? std::strong_ordering::less : std::strong_ordering::greater;
    }
    return key(terminal) <=> key(that->terminal);
  }

  Terminal terminal;
};

}  // namespace

Terminal Terminal::base() const {
  Terminal plain = *this;
  plain.order = 0;
  plain.side = Side::none;
  return plain;
}

std::uint64_t Terminal::new_number() {
  static std::atomic<std::uint64_t> count = 0;
  return count++;
}

Expr to_expr(Terminal terminal) {
  gem::Shape shape(terminal.shape.begin(), terminal.shape.end());
  gem::Symbol symbol{.name = terminal.name};
  for (int k = 0; k < terminal.order; ++k) {
    shape.emplace_back(terminal.mesh->geometric_dimension());
    symbol.name = "grad(" + symbol.name + ")";
  }
  if (terminal.side != Side::none) symbol.name += terminal.side == Side::plus ? "(+)" : "(-)";
  const bool is_real = terminal.kind == Terminal::Kind::geometry ||
                       terminal.kind == Terminal::Kind::marker ||
                       (terminal.is_average() && !is_complex(terminal.operand.dtype()));
  symbol.meaning = std::make_shared<const TerminalMeaning>(std::move(terminal));
  return Expr{gem::variable(std::move(symbol), std::move(shape),
                            is_real ? gem::DType::float64 : gem::DType::complex128)};
}

const Terminal* terminal_of(const gem::Expr& node) {
  if (node.op() != gem::Op::variable) return nullptr;
  const auto* meaning = dynamic_cast<const TerminalMeaning*>(node.symbol().meaning.get());
  return meaning != nullptr ? &meaning->terminal : nullptr;
}

gem::Exprs operands_through_averages(const gem::Expr& node) {
  const Terminal* terminal = terminal_of(node);
  return terminal != nullptr ? gem::Exprs{terminal->operand} : node.operands();
}

std::vector<Terminal> terminals_in(const gem::Exprs& roots) {
  std::vector<Terminal> terminals;
  gem::walk<gem::ExprHash>(roots, operands_through_averages, [&](const gem::Expr& node) {
    if (const Terminal* terminal = terminal_of(node)) terminals.push_back(*terminal);
  });
  return terminals;
}

gem::Expr map_terminals(const gem::Expr& expr,
                        const std::function<std::optional<Expr>(const Terminal&)>& map) {
  gem::ExprMap<gem::Expr> replacements;
  for (const gem::Expr& node : gem::post_order({expr})) {
    const Terminal* terminal = terminal_of(node);
    if (terminal == nullptr) continue;
    if (const auto image = map(*terminal)) {
      replacements.emplace(node, image->value());
    } else if (terminal->is_average()) {
      replacements.emplace(
          node, average(terminal->kind, Expr{map_terminals(terminal->operand, map)}, terminal->side)
                    .value());
    }
  }
  return gem::replace({expr}, replacements).front();
}

Expr average(Terminal::Kind kind, const Expr& operand, Side side) {
  const std::vector<Terminal> inside = terminals_in({operand.value()});
  const auto on_a_mesh =
      std::ranges::find_if(inside, [](const Terminal& t) { return t.mesh.has_value(); });
  if (on_a_mesh == inside.end()) return operand;
  // A variable has no free indices, so they become its first axes.
  const gem::Indices& free = operand.value().free_indices();
  const gem::Indices axes = gem::indices_for(operand.value().shape());
  const gem::Indices all = gem::concatenate(free, axes);
  const Expr closed{free.empty() ? operand.value()
                                 : gem::component_tensor(all, gem::indexed(operand.value(), axes))};
  const Expr whole =
      to_expr({.kind = kind,
               .name = kind == Terminal::Kind::cell_average ? "cell_avg" : "facet_avg",
               .shape = closed.shape(),
               .mesh = on_a_mesh->mesh,
               .operand = closed.value(),
               .side = side});
  return Expr{gem::component_tensor(axes, gem::indexed(whole.value(), all))};
}

}  // namespace gemcut::forms
