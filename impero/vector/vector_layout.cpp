// Lays temporaries and tables out so that the lanes of a vector loop are neighbours in memory.
#include <algorithm>

#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/calls.hpp>
#include <gemcut/impero/dependence.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/vector/vector_layout.hpp>

namespace gemcut::impero {
namespace {

std::int64_t rounded_up(std::int64_t extent, int lanes) {
  return gem::ceil_divide(extent, lanes) * lanes;
}

Exprs with_axis_last(Exprs items, std::size_t axis) {
  const auto moved = items.begin() + static_cast<std::ptrdiff_t>(axis);
  std::rotate(moved, moved + 1, items.end());
  return items;
}

/// For each claimed temporary, the fewest lanes with which any store sweeps its whole axis.
void find_store_widths(const Block& block, const Loop* vector_loop, const VectorAxes& axes,
                       gem::ExprMap<int>& widths) {
  for (const Statement& statement : block) {
    if (const auto* loop = std::get_if<Loop>(&statement)) {
      find_store_widths(loop->body, loop->role == Loop::Role::vector ? loop : vector_loop, axes,
                        widths);
    }
    const auto* store = std::get_if<Store>(&statement);
    const auto claim = store != nullptr ? axes.find(gem::array_of(store->target)) : axes.end();
    if (claim == axes.end()) continue;
    const auto& [array, axis] = *claim;
    const bool sweeps = vector_loop != nullptr && is_real(array.dtype()) &&
                        axis_along(store->target, vector_loop->index) == axis &&
                        store->target.operand(axis + 1) == vector_loop->index &&
                        array.shape()[axis] == vector_loop->index.extent();
    const int lanes = sweeps ? vector_loop->lanes : 1;
    int& width = widths.try_emplace(array, lanes).first->second;
    width = std::min(width, lanes);
  }
}

void transpose_temporaries(Kernel& kernel, const VectorAxes& axes) {
  gem::ExprMap<int> widths;
  find_store_widths(kernel.body, nullptr, axes, widths);
  // A nest of run-time extent has no idle lanes, so it would leave the padding unset.
  for (const Statement& statement : kernel.body) {
    const auto* nest = std::get_if<Loop>(&statement);
    if (nest == nullptr || !holds_run_time_extent(*nest)) continue;
    for_each<Store>(nest->body,
                    [&](const Store& store) { widths[gem::array_of(store.target)] = 1; });
  }
  gem::ExprMap<Expr> replacements;
  for_each<Allocate>(kernel.body, [&](Allocate& allocate) {
    const auto claim = axes.find(allocate.array);
    if (claim == axes.end()) return;
    gem::Shape shape = with_axis_last(allocate.array.shape(), claim->second);
    const auto extent = shape.back().as_integer();
    const int width = widths.try_emplace(allocate.array, 1).first->second;
    allocate.padded = extent && width > 1;
    if (allocate.padded) shape.back() = rounded_up(*extent, width);
    allocate.array = replacements[claim->first] = reshaped(claim->first, shape);
  });
  map_accesses(kernel.body, [&](const Expr& access) {
    const auto claim = axes.find(gem::array_of(access));
    if (claim == axes.end()) return access;
    const auto subscripts = gem::subscripts_of(access);
    return gem::indexed(replacements.at(claim->first),
                        with_axis_last(Exprs(subscripts.begin(), subscripts.end()), claim->second));
  });
}

Expr padded_table(const Expr& access, const Index& index, int lanes) {
  const Exprs axes = gem::with_last(gem::axes_of({access}), {index});
  const std::int64_t extent = *index.extent().as_integer();
  const std::vector<double> entries = gem::tabulate(access, axes);
  std::vector<double> padded;
  for (auto row = entries.begin(); row != entries.end(); row += extent) {
    padded.insert(padded.end(), row, row + extent);
    padded.insert(padded.end(), rounded_up(extent, lanes) - extent, row[extent - 1]);
  }
  gem::Shape shape = gem::shape_of_axes(axes);
  shape.back() = rounded_up(extent, lanes);
  return gem::indexed(gem::literal(shape, padded, access.dtype()), axes);
}

void pad_tables(Loop& loop) {
  gem::ExprMap<Expr> done;
  map_accesses(loop.body, [&](const Expr& access) {
    // A table that is read at overlapping places, as in a convolution, would grow.
    if (!access.depends_on(loop.index) || !gem::is_table(access) ||
        !gem::plainly_injective(access, access.free_indices())) {
      return access;
    }
    if (!done.contains(access)) done.emplace(access, padded_table(access, loop.index, loop.lanes));
    return done.at(access);
  });
}

/// Runs a loop on to the end of its last vector, if all that it reads and writes is padded. Its
/// body is then written out once, not again for the remainder.
void round_up(Loop& loop, const gem::ExprSet& padded) {
  const auto extent = loop.index.extent().as_integer();
  if (!extent || *extent % loop.lanes == 0 || dependence_of(loop) != Dependence::none) return;
  const Index longer{rounded_up(*extent, loop.lanes), loop.index.name()};
  Block body = loop.body;
  bool fits = true;
  for_each<Store>(body, [&](Store& store) {
    if (!fits) return;
    const Exprs parts = gem::substitute(Exprs{store.target, store.value}, {{loop.index, longer}});
    store = {parts[0], parts[1], store.mode};
    for (const Expr& node : gem::post_order(parts, std::not_fn(is_access))) {
      if (!node.depends_on(longer)) continue;
      const Expr& array = gem::array_of(node);
      const bool has_padding = (array.op() == gem::Op::literal || padded.contains(array)) &&
                               node.operands().back() == longer && !gem::may_be_out_of_bounds(node);
      fits = fits && (is_access(node) ? has_padding : node.op() != gem::Op::index);
    }
  });
  if (fits) loop = {longer, std::move(body), loop.role, loop.lanes};
}

}  // namespace

gem::ExprSet padded_arrays(const Block& block) {
  gem::ExprSet arrays;
  for_each<Allocate>(block, [&](const Allocate& allocate) {
    if (allocate.padded) arrays.insert(allocate.array);
  });
  return arrays;
}

std::optional<std::size_t> axis_along(const Expr& access, const Index& index) {
  std::optional<std::size_t> found;
  for (std::size_t axis = 1; axis < access.operands().size(); ++axis) {
    if (!access.operand(axis).depends_on(index)) continue;
    if (found || gem::stride(access.operand(axis), index) != 1) return std::nullopt;
    found = axis - 1;
  }
  return found;
}

void claim_axes(const Loop& loop, VectorAxes& axes) {
  const gem::ExprSet privates = allocated_in(loop.body);
  for_each<Store>(loop.body, [&](const Store& store) {
    for (const Expr& access : accesses_of(store)) {
      const Expr& array = gem::array_of(access);
      if (!is_temporary(array) || privates.contains(array)) continue;
      if (const auto axis = axis_along(access, loop.index)) axes.emplace(array, *axis);
    }
  });
}

void lay_out_for_vectors(Kernel& kernel, VectorAxes axes) {
  for (const Expr& array : passed_to_calls(kernel.body)) axes.erase(array);
  transpose_temporaries(kernel, axes);
  const gem::ExprSet padded = padded_arrays(kernel.body);
  for_each<Loop>(kernel.body, [&](Loop& loop) {
    if (loop.role != Loop::Role::vector || has_run_time_extent(loop)) return;
    pad_tables(loop);
    round_up(loop, padded);
  });
}

}  // namespace gemcut::impero
