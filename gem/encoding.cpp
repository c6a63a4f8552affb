// Expressions and programs as bytes: first the graph, then the numbers of its roots, then the rest.
#include <algorithm>

#include <gemcut/gem/encoding.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/routine.hpp>

namespace gemcut::gem {
namespace {

enum class Record : std::uint8_t { node, index, end };

/// Calls `visit` on each node that `is_known` denies, after all that it refers to. A visit must
/// make its node known. Unlike `walk`, it keeps no set of its own and follows extents too.
template <class IsKnown, class Visit>
void visit_new(const Expr& root, IsKnown is_known, Visit visit) {
  if (is_known(root)) return;
  std::vector<std::pair<const Expr*, bool>> stack{{&root, false}};
  const auto push = [&](const Expr& part) {
    if (!is_known(part)) stack.emplace_back(&part, false);
  };
  while (!stack.empty()) {
    const Expr& expr = *stack.back().first;
    if (std::exchange(stack.back().second, true)) {
      stack.pop_back();
      if (!is_known(expr)) visit(expr);
    } else if (!is_known(expr)) {
      const Node& node = *expr.address();
      std::ranges::for_each(node.operands, push);
      std::ranges::for_each(node.shape, push);
      for (const Index& index : node.indices) push(index.extent());
      if (node.symbol && node.symbol->bound) push(*node.symbol->bound);
    }
  }
}

}  // namespace

void Encoder::explain(const Expr& variable) {
  explained_.insert(variable);
  put(variable);
}

void Encoder::put(std::string_view text) {
  put(text.size());
  bytes_ += text;
}

void Encoder::put(const Program& program) {
  const auto& [outputs, name, parameters, tile] = program;
  (*this)(name, parameters, tile, outputs.size());
  for (const auto& [variable, mode, contributions] : outputs) {
    (*this)(variable, mode, contributions.size());
    for (const auto& [target, value] : contributions) (*this)(target, value);
  }
}

/// In order of creation. On the way it encodes the routines, which adds to the roots.
Indices Encoder::find_indices() {
  Indices indices;
  ExprSet seen;
  const auto visit = [&](const Expr& expr) {
    seen.insert(expr);
    indices.append_range(expr.bound_indices());
    if (expr.op() == Op::external) {
      const auto& [name, source, program, results, by_value] = routine_of(expr);
      (*this)(expr, name, source, program, results, by_value);
    } else if (expr.address()->symbol && expr.symbol().meaning && !explained_.contains(expr)) {
      give_up();
    }
  };
  for (std::size_t next = 0; next < roots_.size();) {
    const Expr root = roots_[next++];
    visit_new(root, [&](const Expr& expr) { return seen.contains(expr); }, visit);
  }
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return indices;
}

void Encoder::put_node(const Expr& expr, const ExprMap<std::uint32_t>& numbers,
                       const Indices& indices) {
  const auto& [op, dtype, operands, shape, bound_indices, function, reduction, storage, values,
               symbol, derived_free, derived_hash, derived_identity, derived_size] =
      *expr.address();
  (*this)(Record::node, op, dtype, function, reduction, storage);
  for (const Exprs* list : {&operands, &shape}) {
    put(static_cast<std::uint32_t>(list->size()));
    for (const Expr& item : *list) put(numbers.at(item));
  }
  put(static_cast<std::uint32_t>(bound_indices.size()));
  for (const Index& index : bound_indices) {
    put(static_cast<std::uint32_t>(std::ranges::lower_bound(indices, index) - indices.begin()));
  }
  put(static_cast<std::uint32_t>(values.size()));
  for (const Number& value : values) {
    put(static_cast<std::uint8_t>(value.index()));
    if (const auto* integer = std::get_if<std::int64_t>(&value)) put(*integer);
    if (const auto* real = std::get_if<double>(&value)) put(*real);
    if (const auto* pair = std::get_if<Complex>(&value)) (*this)(pair->real(), pair->imag());
  }
  put(symbol != nullptr);
  if (symbol) {
    const auto& [name, kind, serial, bound, meaning] = *symbol;
    (*this)(name, kind, serial, bound ? std::optional{numbers.at(*bound)} : std::nullopt);
  }
}

std::optional<std::string> Encoder::finish() {
  const Indices indices = is_complete_ ? find_indices() : Indices{};
  if (!is_complete_) return std::nullopt;
  const std::string rest = std::exchange(bytes_, {});
  ExprMap<std::uint32_t> numbers;
  const auto number_of = [&](const Expr& root) {
    visit_new(
        root, [&](const Expr& expr) { return numbers.contains(expr); },
        [&](const Expr& expr) {
          put_node(expr, numbers, indices);
          numbers.emplace(expr, static_cast<std::uint32_t>(numbers.size()));
        });
    return numbers.at(root);
  };
  for (const Index& index : indices) {  // An extent can use only earlier indices.
    const std::uint32_t extent = number_of(index.extent());
    (*this)(Record::index, extent, index.name());
  }
  std::vector<std::uint32_t> roots(roots_.size());
  std::ranges::transform(roots_, roots.begin(), number_of);
  (*this)(Record::end, roots);
  return std::move(bytes_ += rest);
}

Decoder::Decoder(std::string_view bytes) : bytes_(bytes) {
  Exprs nodes;
  Indices indices;
  for (auto record = next<Record>(); record != Record::end; record = next<Record>()) {
    if (record == Record::node) {
      nodes.push_back(next_node(nodes, indices));
    } else {
      const Expr& extent = nodes.at(next<std::uint32_t>());
      indices.push_back(Index::ragged(extent, next<std::string>()));
    }
  }
  for (const auto number : next<std::vector<std::uint32_t>>()) roots_.push_back(nodes.at(number));
}

std::string_view Decoder::take(std::size_t count) {
  if (count > bytes_.size()) throw InternalError("more is decoded than was encoded");
  return std::exchange(bytes_, bytes_.substr(count)).substr(0, count);
}

Expr Decoder::next_node(const Exprs& nodes, const Indices& indices) {
  Node node{};
  (*this)(node.op, node.dtype, node.function, node.reduction, node.storage);
  const auto pick = [&](auto& list, const auto& from) {
    const auto count = next<std::uint32_t>();
    list.reserve(count);
    while (list.size() < count) list.push_back(from.at(next<std::uint32_t>()));
  };
  pick(node.operands, nodes);
  pick(node.shape, nodes);
  pick(node.indices, indices);
  node.values.resize(next<std::uint32_t>());
  for (Number& value : node.values) {
    const auto kind = next<std::uint8_t>();
    if (kind == 0) value = next<std::int64_t>();
    if (kind == 1) value = next<double>();
    if (kind == 2) value = Complex{next<double>(), next<double>()};
  }
  if (next<bool>()) {
    Symbol symbol{};
    (*this)(symbol.name, symbol.kind, symbol.serial);
    if (next<bool>()) symbol.bound = nodes.at(next<std::uint32_t>());
    node.symbol = std::make_shared<const Symbol>(std::move(symbol));
  }
  return Expr::intern(std::move(node));
}

void Decoder::get(Program& program) {
  (*this)(program.name, program.parameters);
  if (next<bool>()) program.tile = next<Expr>().index();
  for (auto outputs = next<std::size_t>(); outputs > 0; --outputs) {
    const auto variable = next<Expr>();
    Output& output = program.outputs.emplace_back(variable, next<Output::Mode>());
    output.contributions.resize(next<std::size_t>());
    for (auto& [target, value] : output.contributions) (*this)(target, value);
  }
}

}  // namespace gemcut::gem
