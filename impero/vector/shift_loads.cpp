// Makes vectors that overlap in an input out of the first and the last of them.
#include <map>

#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/target.hpp>
#include <gemcut/impero/vector/shift_loads.hpp>

namespace gemcut::impero {
namespace {

constexpr std::ptrdiff_t fewest_loads = 4;

/// A load that is guarded must stay where it is.
bool is_unguarded(const Expr& node) {
  return node.op() != gem::Op::conditional && !is_access(node);
}

class Shifter {
 public:
  Shifter(Kernel& kernel, const gem::ExprSet& inputs) : kernel_(kernel), inputs_(inputs) {}

  void shift(Block& block) {
    for (const Statement& statement : block) {
      const auto* store = std::get_if<Store>(&statement);
      if (store == nullptr || !store->lanes) continue;
      for (const Expr& node : gem::post_order({store->value}, is_unguarded)) {
        if (const auto place = place_of(node, *store->lanes)) rows_[place->first][place->second];
      }
    }
    if (!find_windows()) return;
    for (Statement& statement : std::exchange(block, {})) {
      if (auto* store = std::get_if<Store>(&statement); store != nullptr && store->lanes) {
        const auto rule = [&](const Expr& node) { return shifted(node, *store->lanes, block); };
        store->value = gem::rewrite({store->value}, rule, is_unguarded).front();
      }
      block.push_back(std::move(statement));
    }
  }

 private:
  struct Load {
    std::optional<std::pair<std::int64_t, std::int64_t>> window;  ///< The loads to make it from.
    std::optional<Expr> vector;                                   ///< Where it has been loaded to.
  };

  /// An entry in the row of a wide load, and how far on from that the load starts.
  std::optional<std::pair<Expr, std::int64_t>> place_of(const Expr& node,
                                                        const Lanes& lanes) const {
    if (node.op() != gem::Op::indexed || !inputs_.contains(gem::array_of(node)) ||
        !node.depends_on(lanes.index) || size_of(node.dtype()) * lanes.width != cache_line_bytes) {
      return std::nullopt;
    }
    Exprs operands = node.operands();
    gem::Affine last{gem::substitute(operands.back(), {{lanes.index, 0}})};
    const std::int64_t offset = std::exchange(last.constant, 0);
    operands.back() = last.to_expr();
    return std::pair{gem::rebuild(node, operands), offset};
  }

  /// Says whether there are any.
  bool find_windows() {
    bool found = false;
    for (auto& [row, loads] : rows_) {
      const auto width = std::int64_t(cache_line_bytes / size_of(row.dtype()));
      for (auto first = loads.begin(); first != loads.end();) {
        const auto last = std::prev(loads.upper_bound(first->first + width));
        if (std::distance(first, last) + 1 < fewest_loads) {
          ++first;
          continue;
        }
        const std::pair window{first->first, last->first};
        for (; first != last; ++first) first->second.window = window;
        last->second.window = window;
        found = true;
      }
    }
    return found;
  }

  Expr loaded(const Expr& row, std::int64_t offset, const Lanes& lanes, Block& out) {
    std::optional<Expr>& vector = rows_.at(row).at(offset).vector;
    if (vector) return *vector;
    vector = kernel_.new_temporary("row", {lanes.width}, row.dtype());
    Exprs operands = row.operands();
    operands.back() = gem::Affine{operands.back() + offset + lanes.index}.to_expr();
    out.emplace_back(Allocate{*vector, Allocate::Space::registers, true});
    out.emplace_back(
        Store{(*vector)(lanes.index), gem::rebuild(row, operands), Store::Mode::assign, lanes});
    return *vector;
  }

  Expr shifted(const Expr& node, const Lanes& lanes, Block& out) {
    const auto place = place_of(node, lanes);
    if (!place) return node;
    const auto& [row, offset] = *place;
    const auto window = rows_[row][offset].window;
    if (!window) return node;
    const auto [low, high] = *window;
    if (offset == low || offset == high) return loaded(row, offset, lanes, out)(lanes.index);
    const Expr first = loaded(row, low, lanes, out);
    const Expr last = loaded(row, high, lanes, out);
    Exprs parts;
    for (std::int64_t at = offset; at < offset + lanes.width; ++at) {
      parts.push_back(at - low < lanes.width ? first(at - low) : last(at - high));
    }
    return gem::list_tensor(parts)(lanes.index);
  }

  Kernel& kernel_;
  const gem::ExprSet& inputs_;
  gem::ExprMap<std::map<std::int64_t, Load>> rows_;
};

}  // namespace

Kernel shift_loads(Kernel kernel) {
  gem::ExprSet inputs;
  for (const auto& [variable, intent] : kernel.parameters) {
    if (intent == Parameter::Intent::in) inputs.insert(variable);
  }
  for_each<Loop>(kernel.body, [&](Loop& loop) { Shifter{kernel, inputs}.shift(loop.body); });
  return kernel;
}

}  // namespace gemcut::impero
