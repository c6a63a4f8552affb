// Cuts a loop where a comparison of its index changes.
#include <algorithm>

#include <gemcut/gem/array/extent.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/calls.hpp>
#include <gemcut/impero/copy_body.hpp>
#include <gemcut/impero/loops/split_loops.hpp>
#include <gemcut/impero/ragged.hpp>

namespace gemcut::impero {
namespace {

using gem::Op;

constexpr double shortest_split = 16;
/// Of the statements that the parts of one loop may have in all.
constexpr std::size_t most_copied = 128;
constexpr std::size_t most_parts = 8;

/// The first value of an index at which `comparison` no longer has the value that it starts with.
struct Cut {
  Expr comparison;
  Expr position;
  bool starts_true;
};

std::size_t count_stores(const Block& block) {
  std::size_t count = 0;
  for_each<Store>(block, [&](const Store&) { ++count; });
  return count;
}

/// Writes `known` values into the stores, and drops those that then change nothing.
void fold(Block& block, gem::ExprMap<Expr>& known, const gem::ExprSet& set_once) {
  std::erase_if(block, [&](Statement& statement) {
    if (auto* loop = std::get_if<Loop>(&statement)) {
      fold(loop->body, known, set_once);
      return loop->body.empty();
    }
    auto* store = std::get_if<Store>(&statement);
    if (store == nullptr || is_call(*store)) return false;
    const Exprs parts = gem::replace({store->target, store->value}, known);
    *store = {parts[0], parts[1], store->mode};
    if (store->value.number() && set_once.contains(store->target)) {
      known.emplace(parts[0], parts[1]);
    }
    return store->mode == Store::Mode::add ? store->value.is_zero() : store->value == store->target;
  });
}

/// The loop, if `comparison` has this value throughout. Its body is empty if it has no effect.
Loop assuming(Loop loop, const Expr& comparison, bool holds) {
  const gem::ExprSet privates = allocated_in(loop.body);
  gem::ExprSet set_once = privates;
  gem::ExprSet seen;
  for_each<Store>(loop.body, [&](const Store& store) {
    if (!seen.insert(store.target).second) set_once.erase(store.target);
  });
  gem::ExprMap<Expr> known{{comparison, gem::literal(double(holds), gem::DType::boolean)}};
  fold(loop.body, known, set_once);
  bool has_effect = false;
  for_each<Store>(loop.body, [&](const Store& store) {
    has_effect = has_effect || !privates.contains(gem::array_of(store.target));
  });
  if (!has_effect) loop.body.clear();
  return loop;
}

class Splitter {
 public:
  explicit Splitter(Kernel& kernel) : kernel_(kernel) {
    for (const auto& [variable, intent] : kernel.parameters) {
      if (intent == Parameter::Intent::in) constants_.insert(variable);
    }
  }

  Block split(Block block) {
    Block result;
    for (Statement& statement : block) {
      if (auto* loop = std::get_if<Loop>(&statement)) {
        split(
            std::move(*loop),
            std::min(most_parts, most_copied / std::max<std::size_t>(count_stores(loop->body), 1)),
            result);
      } else {
        result.push_back(std::move(statement));
      }
    }
    return result;
  }

 private:
  std::optional<Cut> cut_for(const Expr& node, const Index& index, const Indices& inner) const {
    if ((node.op() != Op::less && node.op() != Op::less_equal) || !node.depends_on(index) ||
        node.operand(0).dtype() != gem::DType::int64 ||
        gem::intersects(node.free_indices(), inner)) {
      return std::nullopt;
    }
    // The comparison holds where this is not negative.
    const Expr margin = node.operand(1) - node.operand(0) - int{node.op() == Op::less};
    const std::int64_t step = gem::stride(margin, index).value_or(0);
    const auto may_change = [&](const Expr& load) {
      return gem::array_of(load).op() != Op::literal && !constants_.contains(gem::array_of(load));
    };
    if (std::abs(step) != 1 || std::ranges::any_of(loads_of({0.0, margin}), may_change)) {
      return std::nullopt;
    }
    const Expr rest = margin - Expr{step} * index;
    const Expr position = arrays::simplified(step > 0 ? -rest : rest + 1);
    return position.depends_on(index) ? std::nullopt : std::optional{Cut{node, position, step < 0}};
  }

  std::vector<Cut> cuts_of(const Loop& loop, const Indices& inner) const {
    std::vector<Cut> cuts;
    if (gem::expected_extent(loop.index) < shortest_split) return cuts;
    Exprs values;
    for_each<Store>(loop.body, [&](const Store& store) { values.push_back(store.value); });
    for (const Expr& node : gem::post_order(values)) {
      if (cuts.size() == 2 * most_parts) break;
      if (auto cut = cut_for(node, loop.index, inner)) cuts.push_back(std::move(*cut));
    }
    return cuts;
  }

  /// The position, brought within the loop's range. A long one, or one that reads, is stored.
  Expr boundary(const Expr& position, const Expr& extent, Block& result) {
    constexpr std::uint32_t longest_written_out = 48;
    Expr inside = arrays::lesser(arrays::greater(position, 0), arrays::greater(extent, 0));
    const bool reads = !loads_of({0.0, position}).empty();
    if (!reads && inside.tree_size() <= longest_written_out) return inside;
    Expr stored = kernel_.new_temporary("cut", {}, gem::DType::int64);
    constants_.insert(stored);
    result.emplace_back(Allocate{stored, Allocate::Space::registers});
    // What it reads was only proved in bounds for a loop that runs.
    result.emplace_back(Store{stored, gem::conditional(Expr{0} < extent, inside, 0)});
    return stored;
  }

  void split(Loop&& loop, std::size_t parts, Block& result) {
    const Indices inner = indices_in(loop.body);
    for (const auto& [comparison, position, starts_true] : cuts_of(loop, inner)) {
      const std::array sides{assuming(loop, comparison, starts_true),
                             assuming(loop, comparison, !starts_true)};
      const bool one_vanishes = sides[0].body.empty() || sides[1].body.empty();
      if (!one_vanishes && (!inner.empty() || parts < 2)) continue;
      const std::array ends{Expr{0}, boundary(position, loop.index.extent(), result),
                            loop.index.extent()};
      for (const std::size_t k : {0, 1}) {
        const Index part =
            Index::ragged(arrays::as_extent(ends[k + 1] - ends[k]), loop.index.name());
        if (sides[k].body.empty() || part.extent().is_zero()) continue;
        split({part, copy_body(sides[k], ends[k] + part, kernel_)},
              one_vanishes ? parts : parts / 2, result);
      }
      return;
    }
    loop.body = split(std::move(loop.body));
    result.emplace_back(std::move(loop));
  }

  Kernel& kernel_;
  gem::ExprSet constants_;  ///< The variables that a cut may read.
};

}  // namespace

Kernel split_loops(Kernel kernel) {
  kernel.body = Splitter{kernel}.split(std::move(kernel.body));
  return kernel;
}

}  // namespace gemcut::impero
