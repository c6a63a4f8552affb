// Blocks large contractions for the caches.
#include <algorithm>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/dependence.hpp>
#include <gemcut/impero/loops/block_products.hpp>
#include <gemcut/impero/ragged.hpp>

namespace gemcut::impero {
namespace {

/// Perfectly nested loops around `s = 0; for k: s += ...; y = s`, perhaps with several sums.
struct Nest {
  Indices loops;
  Block before;
  Loop sum;
  std::vector<Store> results;
  Exprs loads;  ///< From outside the nest, that vary along the sum.
};

std::optional<Nest> nest_of(const Loop& outer) {
  Indices loops{outer.index};
  const Block* body = &outer.body;

  for (; body->size() == 1 && is_loop(body->front()); body = &std::get<Loop>(body->front()).body) {
    loops.push_back(std::get<Loop>(body->front()).index);
  }
  const auto sum = std::ranges::find_if(*body, is_loop);
  if (sum == body->end() || !std::ranges::all_of(gem::extents_of(loops), depends_only_on_sizes)) {
    return std::nullopt;
  }
  Nest nest{loops, {body->begin(), sum}, std::get<Loop>(*sum), {}, {}};
  if (!depends_only_on_sizes(nest.sum.index.extent()) ||
      dependence_of(nest.sum) != Dependence::reduction) {
    return std::nullopt;
  }
  const Exprs totals = running_sums(nest.sum);
  const auto is_total = [&](const Expr& e) {
    return e.operands().empty() && std::ranges::contains(totals, e);
  };
  for (const Statement& statement : nest.before) {
    const auto* store = std::get_if<Store>(&statement);
    if (is_loop(statement) ||
        (store != nullptr && (!is_total(store->target) || !store->value.is_zero()))) {
      return std::nullopt;
    }
  }
  for (auto statement = sum + 1; statement != body->end(); ++statement) {
    const auto* store = std::get_if<Store>(&*statement);
    if (store == nullptr || !is_total(store->value) ||
        !gem::includes(store->target.free_indices(), loops)) {
      return std::nullopt;
    }
    nest.results.push_back(*store);
  }
  const gem::ExprSet privates = allocated_in(*body);
  bool is_closed = !nest.results.empty();
  for_each<Store>(nest.sum.body, [&](const Store& store) {
    is_closed = is_closed && privates.contains(gem::array_of(store.target));
    for (const Expr& load : loads_of(store)) {
      if (load.depends_on(nest.sum.index) && !privates.contains(gem::array_of(load)) &&
          !std::ranges::contains(nest.loads, load)) {
        nest.loads.push_back(load);
      }
    }
  });
  for_each<Loop>(nest.sum.body, [&](const Loop& loop) {
    is_closed = is_closed && depends_only_on_sizes(loop.index.extent());
  });
  return is_closed && !nest.loads.empty() ? std::optional{nest} : std::nullopt;
}

std::optional<std::int64_t> stride_of(const Expr& access, const Index& index) {
  return gem::stride(gem::flat_offset(access), index);
}

Expr start_of(const Index& tile, std::int64_t size) {
  return tile.extent().is_filled_with(1) ? Expr{0} : Expr{tile} * size;
}

Loop in_lanes(const Index& index, Block body, int lanes) {
  return {index, std::move(body), lanes > 1 ? Loop::Role::vector : Loop::Role::serial, lanes};
}

void rewrite_stores(Block& block, const std::function<Exprs(const Exprs&)>& map) {
  for_each<Store>(block, [&](Store& store) {
    const Exprs parts = map({store.target, store.value});
    store = {parts[0], parts[1], store.mode};
  });
}

/// Zeroes what the nest assigns, and makes it add instead.
Block zero_results(Nest& nest) {
  Block fill;
  for (Store& result : nest.results) {
    if (std::exchange(result.mode, Store::Mode::add) == Store::Mode::add) continue;
    fill.emplace_back(Store{result.target, gem::zeros({}, result.target.dtype())});
  }
  return fill.empty() ? fill : nested_in(nest.loops, std::move(fill));
}

class ProductBlocker {
 public:
  /// Each load lacks `i` or `j`, and the lanes go along `j`.
  ProductBlocker(Nest nest, const Index& i, const Index& j, const Target& target, Kernel& kernel)
      : nest_(std::move(nest)), i_(i), j_(j), k_(nest_.sum.index), kernel_(kernel) {
    const auto bytes = std::int64_t(size_of(nest_.results.front().value.dtype()));
    lanes_ = std::max(target.vector_bytes / int(bytes), 1);
    height_ = target.registers >= 32 ? 6 : 4;
    width_ = std::int64_t{lanes_} * (target.registers >= 32 ? 3 : 2);
    if (const auto columns = j.extent().as_integer();
        columns && target.registers >= 32 && *columns % (4 * lanes_) == 0) {
      height_ = 4;
      width_ = std::int64_t{4} * lanes_;
    }
    depth_ = std::min(depth_, k_.extent().as_integer().value_or(depth_));
    const auto copies =
        std::ranges::count_if(nest_.loads, [&](auto& load) { return load.depends_on(j_); });
    const std::int64_t budget = std::min(target.level2_bytes / 2, target.stack_bytes * 7 / 8);
    panels_ = std::clamp<std::int64_t>(budget / (copies * depth_ * width_ * bytes), 1, 16);
  }

  Block blocked() {
    const Index columns{tile_count(j_.extent(), panels_ * width_), j_.name()};
    const Index layers{tile_count(k_.extent(), depth_), k_.name()};
    const Index rows{tile_count(i_.extent(), height_), i_.name()};
    first_column_ = start_of(columns, panels_ * width_);
    first_layer_ = start_of(layers, depth_);
    first_row_ = start_of(rows, height_);
    const Index k = tile_index(depth_, k_.extent() - first_layer_, k_.name());
    const Index panel =
        tile_index(panels_, tile_count(j_.extent() - first_column_, width_), "panel");
    const Index row{height_, i_.name()};
    const Index column{width_, j_.name()};

    Block per_layer;
    Block per_rows;
    gem::ExprMap<Expr> copies;
    for (const Expr& load : nest_.loads) {
      copies.emplace(load, load.depends_on(j_) ? copy_panels(load, k, per_layer)(panel, k, column)
                                               : copy_rows(load, k, per_rows)(row, k));
    }
    rewrite_stores(nest_.sum.body, [&](const Exprs& parts) { return gem::replace(parts, copies); });
    Block result = zero_results(nest_);
    Block product = nest_.before;
    product.emplace_back(Loop{k, nest_.sum.body});
    Block per_panel;
    Block sums;
    const Expr start = first_column_ + Expr{panel} * width_;
    const Index live_row = tile_index(height_, i_.extent() - first_row_, i_.name());
    const Index live_column = tile_index(width_, j_.extent() - start, j_.name());
    for (const Store& store : nest_.results) {
      const Expr tile = kernel_.new_temporary("tile", {height_, width_}, store.value.dtype());
      per_panel.emplace_back(Allocate{tile});
      product.emplace_back(Store{tile(row, column), store.value});
      sums.emplace_back(Store{
          gem::substitute(store.target, {{i_, first_row_ + live_row}, {j_, start + live_column}}),
          tile(live_row, live_column), Store::Mode::add});
    }
    per_panel.emplace_back(Loop{row, {in_lanes(column, std::move(product), lanes_)}});
    per_panel.emplace_back(Loop{live_row, {in_lanes(live_column, std::move(sums), lanes_)}});
    per_rows.emplace_back(Loop{panel, std::move(per_panel)});
    per_layer.emplace_back(Loop{rows, std::move(per_rows)});
    append(result,
           nested_in(gem::concatenate(gem::without(nest_.loops, {i_, j_}), {columns, layers}),
                     std::move(per_layer)));
    return result;
  }

 private:
  /// Past the edge of a matrix, both copies repeat its last row or column.
  Expr copy_rows(const Expr& load, const Index& k, Block& block) {
    Expr copy = kernel_.new_temporary("rows", {height_, depth_}, load.dtype());
    const Index row{height_, i_.name()};
    const Expr source = gem::minimum(first_row_ + row, i_.extent() - 1);
    const Store store{copy(row, k), gem::substitute(load, {{i_, source}, {k_, first_layer_ + k}})};
    block.emplace_back(Allocate{copy});
    block.emplace_back(stride_of(load, k_) == 1 ? Loop{row, {in_lanes(k, {store}, lanes_)}}
                                                : Loop{k, {Loop{row, {store}}}});
    return copy;
  }

  Expr copy_panels(const Expr& load, const Index& k, Block& block) {
    Expr copy = kernel_.new_temporary("panels", {panels_, depth_, width_}, load.dtype());
    const Index column{width_, j_.name()};
    const Index panel =
        tile_index(panels_, gem::floor_divide(j_.extent() - first_column_, width_), "panel");
    const auto store = [&](const Expr& which, const Expr& source) {
      return Store{copy(which, k, column),
                   gem::substitute(load, {{j_, source}, {k_, first_layer_ + k}})};
    };
    const auto place = [&](const Expr& which) { return first_column_ + which * width_ + column; };
    block.emplace_back(Allocate{copy});
    append(block, nested_in(stride_of(load, j_) == 1 ? Indices{k, panel} : Indices{panel, k},
                            {in_lanes(column, {store(panel, place(panel))}, lanes_)}));
    const Expr& edge = panel.extent();
    block.emplace_back(
        only_if(gem::logical_and(edge < panels_, first_column_ + edge * width_ < j_.extent()),
                nested_in({k, column}, {store(edge, gem::minimum(place(edge), j_.extent() - 1))})));
    return copy;
  }

  Nest nest_;
  Index i_, j_, k_;
  Kernel& kernel_;
  int lanes_;
  std::int64_t height_, width_, depth_ = 192, panels_;
  Expr first_row_, first_column_, first_layer_;
};

/// Whether the terms read only the nest's loads, and compute on one real dtype.
bool is_plain_product(const Nest& nest) {
  const gem::DType dtype = nest.results.front().value.dtype();
  const auto is_opaque = [&](const Expr& node) { return std::ranges::contains(nest.loads, node); };
  for (const Statement& statement : nest.sum.body) {
    if (is_loop(statement)) return false;
    const auto* store = std::get_if<Store>(&statement);
    for (const Expr& node :
         store != nullptr ? gem::post_order({store->value}, std::not_fn(is_opaque)) : Exprs{}) {
      if (node.dtype() != dtype ||
          (is_opaque(node) &&
           std::ranges::contains(gem::post_order({node}), gem::Op::conditional, &Expr::op))) {
        return false;
      }
    }
  }
  return is_real(dtype);
}

std::optional<Block> as_product(const Nest& nest, const Target& target, Kernel& kernel) {
  constexpr double shortest_side = 20;
  constexpr double largest_unblocked = 128 * 128;
  const double depth = gem::expected_extent(nest.sum.index);
  if (nest.loops.size() < 2 || depth < shortest_side || !is_plain_product(nest)) {
    return std::nullopt;
  }
  Index i = nest.loops[nest.loops.size() - 2];
  Index j = nest.loops.back();
  if (stride_of(nest.results.front().target, i) == 1) std::swap(i, j);
  const auto has_one = [&](const Expr& load) { return load.depends_on(i) != load.depends_on(j); };
  const auto has_j = [&](const Expr& load) { return load.depends_on(j); };
  if (std::min(gem::expected_extent(i), gem::expected_extent(j)) < shortest_side ||
      depth * gem::expected_extent(j) <= largest_unblocked ||
      !std::ranges::all_of(nest.loads, has_one) || std::ranges::none_of(nest.loads, has_j)) {
    return std::nullopt;
  }
  return ProductBlocker{nest, i, j, target, kernel}.blocked();
}

std::optional<Block> in_chunks(Nest nest, const Target& target) {
  constexpr std::int64_t most_streams = 8;
  constexpr std::int64_t longest_chunk = 2048;
  const Index k = nest.sum.index;
  if (!has_run_time_extent(nest.sum)) return std::nullopt;
  std::int64_t bytes = 0;
  bool has_long_rows = false;
  for (const Expr& load : nest.loads) {
    const auto stride = stride_of(load, k);
    // The largest operand is then read once, and in order.
    if (gem::includes(load.free_indices(), nest.loops) && stride == 1) return std::nullopt;
    has_long_rows = has_long_rows || !stride;
    bytes += std::abs(stride.value_or(0)) * std::int64_t(size_of(load.dtype()));
  }
  const std::int64_t size = has_long_rows
                                ? most_streams
                                : std::clamp(target.level1_bytes / std::max<std::int64_t>(bytes, 1),
                                             most_streams, longest_chunk) /
                                      most_streams * most_streams;
  // The loops that a load has outside the sum's index stay outside the chunks.
  Indices outer;
  for (const Index& index : nest.loops) {
    const auto leads = [&](const Expr& load) {
      return load.operands().size() > outer.size() + 2 && load.operand(outer.size() + 1) == index;
    };
    if (!std::ranges::all_of(nest.loads, leads)) break;
    outer.push_back(index);
  }
  if (outer.size() == nest.loops.size()) return std::nullopt;
  const Index chunk{tile_count(k.extent(), size), k.name()};
  const Index inside = tile_index(size, k.extent() - Expr{chunk} * size, k.name());
  rewrite_stores(nest.sum.body, [&](const Exprs& parts) {
    return gem::substitute(parts, {{k, Expr{chunk} * size + inside}});
  });
  Block result = zero_results(nest);
  Block body = nest.before;
  body.emplace_back(Loop{inside, nest.sum.body});
  body.append_range(nest.results);
  append(result, nested_in(gem::concatenate(gem::concatenate(outer, {chunk}),
                                            gem::without(nest.loops, outer)),
                           std::move(body)));
  return result;
}

}  // namespace

Kernel block_products(Kernel kernel, const Target& target) {
  for (Statement& statement : std::exchange(kernel.body, {})) {
    const auto* loop = std::get_if<Loop>(&statement);
    const auto nest = loop != nullptr ? nest_of(*loop) : std::nullopt;
    auto blocked = nest ? as_product(*nest, target, kernel) : std::nullopt;
    if (nest && !blocked) blocked = in_chunks(*nest, target);
    append(kernel.body, blocked ? std::move(*blocked) : Block{std::move(statement)});
  }
  return kernel;
}

}  // namespace gemcut::impero
