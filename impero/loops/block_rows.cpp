// Sweeps a grid a band of rows at a time.
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/passes/contraction.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/impero/copy_body.hpp>
#include <gemcut/impero/loops/block_rows.hpp>
#include <gemcut/impero/loops/parallel.hpp>

namespace gemcut::impero {
namespace {

/// The bytes in one row of each plane that is read at several steps of `outer`.
Expr reused_bytes(const Loop& outer, const Loop& inner) {
  std::vector<std::pair<Expr, gem::ExprSet>> planes;  // By array.
  for_each<Store>(inner.body, [&](const Store& store) {
    for (const Expr& load : loads_of(store)) {
      if (gem::array_of(load).shape().size() > 2 &&
          gem::stride(load.operand(1), outer.index) == 1 &&
          load.operand(2).depends_on(inner.index)) {
        gem::find_or_add(planes, load.operand(0)).insert(gem::Affine{load.operand(1)}.to_expr());
      }
    }
  });
  Expr total = 0;
  for (const auto& [array, subscripts] : planes) {
    if (subscripts.size() < 2) continue;
    Expr bytes = subscripts.size() * size_of(array.dtype());
    for (std::size_t axis = 2; axis < array.shape().size(); ++axis) {
      bytes = bytes * array.shape()[axis];
    }
    total = total + bytes;
  }
  return total;
}

/// The loop that is all of `outer`'s body, if it has a run-time extent and the nest is a box.
Loop* rows_of(Loop& outer) {
  auto* inner = sole_loop_in(outer);
  bool is_box = true;
  for_each<Loop>(outer.body, [&](const Loop& loop) {
    is_box =
        is_box && loop.role == Loop::Role::serial && depends_only_on_sizes(loop.index.extent());
  });
  return inner != nullptr && is_box && !inner->index.extent().as_integer() ? inner : nullptr;
}

}  // namespace

Kernel block_rows(Kernel kernel, const Target& target) {
  for (Statement& statement : kernel.body) {
    auto* outer = std::get_if<Loop>(&statement);
    Loop* inner = outer != nullptr ? rows_of(*outer) : nullptr;
    if (inner == nullptr) continue;
    const Expr bytes = reused_bytes(*outer, *inner);
    if (bytes.is_zero() || !is_parallel(*outer)) continue;
    // The rows around a band are read twice, so a band is never very low.
    constexpr std::int64_t fewest_rows = 32;
    const Expr fitting = gem::floor_divide(target.level2_bytes / 2, bytes);
    const Expr rows = kernel.new_size("rows");
    kernel.derived_sizes.push_back(
        {rows, gem::conditional(fitting < fewest_rows, fewest_rows, fitting)});

    const Expr extent = inner->index.extent();
    const Index band = Index::ragged(gem::floor_divide(extent + rows - 1, rows), "band");
    const Expr left = extent - rows * band;
    const Index row = Index::ragged(gem::conditional(left < rows, left, rows), inner->index.name());
    *inner = Loop{row, copy_body(*inner, rows * band + row, kernel)};
    Loop bands{band, {}};
    bands.body.push_back(std::move(statement));
    statement = std::move(bands);
  }
  return kernel;
}

}  // namespace gemcut::impero
