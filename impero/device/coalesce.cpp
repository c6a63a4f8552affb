// Makes neighbouring work-items reach neighbouring entries of global memory.
#include <algorithm>
#include <map>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/cost.hpp>
#include <gemcut/impero/device/coalesce.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/races.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/rewrite.hpp>

namespace gemcut::impero {
namespace {

/// From this stride on, each work-item has a cache line to itself.
constexpr double scattered = 16;

gem::Shape row_shape(const Expr& array) { return {array.shape().begin() + 1, array.shape().end()}; }

/// Whether this sub-kernel is the one that writes each entry of an output.
bool fills(const Kernel& kernel, const Expr& array) {
  const auto parameter = std::ranges::find(kernel.parameters, array, &Parameter::variable);
  const auto uses_it = [&](const Statement& statement) {
    return std::ranges::contains(arrays_used_in({statement}), array);
  };
  return parameter != kernel.parameters.end() && parameter->intent == Parameter::Intent::out &&
         std::ranges::count_if(kernel.body, uses_it) == 1;
}

}  // namespace

bool Interleaving::holds(const Expr& array) const {
  return array.op() == gem::Op::variable && !is_temporary(array) &&
         std::ranges::contains(names, array.symbol().name);
}

Kernel interleave(Kernel kernel, const Interleaving& interleaving) {
  const int lanes = interleaving.lanes;
  if (interleaving.names.empty() || lanes == 1) return kernel;
  const auto split = [&](const Expr& array) {
    gem::Shape shape = array.shape();
    shape.front() = tile_count(shape.front(), lanes);
    shape.emplace_back(lanes);
    return reshaped(array, shape);
  };
  map_accesses(kernel.body, [&](const Expr& access) {
    if (!interleaving.holds(gem::array_of(access))) return access;
    Exprs subscripts(access.operands().begin() + 1, access.operands().end());
    const Expr item = subscripts.front();
    subscripts.front() = gem::floor_divide(item, lanes);
    subscripts.push_back(item - lanes * subscripts.front());
    return gem::indexed(split(access.operand(0)), subscripts);
  });
  for (Parameter& parameter : kernel.parameters) {
    if (interleaving.holds(parameter.variable)) parameter.variable = split(parameter.variable);
  }
  return kernel;
}

double row_bytes(const Expr& array) {
  return double(*gem::constant_size(row_shape(array))) * double(size_of(array.dtype()));
}

double Coalescing::cost(const Expr& access, const Index& index) const {
  const Expr& array = gem::array_of(access);
  if (!access.depends_on(index) || own_.contains(array)) return 0;
  if (interleaving_.holds(array)) return access.operand(1).depends_on(index) ? 1 : scattered;
  const auto stride = gem::stride(gem::flat_offset(access), index);
  const double step = stride ? std::min(std::abs(double(*stride)), scattered) : scattered;
  // A table stays in the cache.
  return array.op() == gem::Op::literal ? step / scattered : step;
}

double Coalescing::cost(const Block& body, const Index& index) const {
  return total_over_runs(body, [&](const Store& store) {
    double total = 0;
    for (const Expr& access : accesses_of(store)) total += cost(access, index);
    return total;
  });
}

Indices Coalescing::ordered(Indices indices, const Block& body) const {
  std::map<Index, double> costs;
  for (const Index& index : indices) {
    costs[index] = index.extent().is_filled_with(1) ? HUGE_VAL : cost(body, index);
  }
  std::ranges::stable_sort(indices, std::greater{},
                           [&](const Index& index) { return costs[index]; });
  return indices;
}

Exprs Coalescing::rows_in(const Block& block, const Index& item) const {
  Exprs arrays;
  for (const auto& [array, references] : references_in(block)) {
    const auto is_in_row = [&](const Reference& r) {
      return r.access.operand(1) == item && !r.is_atomic;
    };
    if (array.shape().size() > 1 && array.shape().front() == item.extent() &&
        !own_.contains(array) && !interleaving_.holds(array) &&
        gem::constant_size(row_shape(array)) > 1 && std::ranges::all_of(references, is_in_row)) {
      arrays.push_back(array);
    }
  }
  return arrays;
}

void Coalescing::stage_rows(Block& phases, const Index& item, double bytes, Kernel& kernel) {
  gem::ExprSet strided;
  gem::ExprSet written;
  for_each_nest(phases, [&](const Loop& nest) {
    const Block& body = innermost(nest).body;
    const Index fastest = ordered(gem::concatenate(indices_of(nest), {item}), body).back();
    for (const References& references : references_in(body)) {
      if (references.is_written()) written.insert(references.array);
      for (const Reference& reference : references.all) {
        if (cost(reference.access, fastest) > 1) strided.insert(references.array);
      }
    }
  });

  Exprs arrays = rows_in(phases, item);
  std::ranges::stable_sort(arrays, {}, row_bytes);
  Block allocations;
  Block before;
  Block after;
  gem::ExprMap<Expr> copies;
  for (const Expr& array : arrays) {
    if (!strided.contains(array) || row_bytes(array) > bytes) continue;
    bytes -= row_bytes(array);
    const Expr copy = copies[array] =
        kernel.new_temporary(array.symbol().name, row_shape(array), array.dtype());
    own_.insert(copy);
    allocations.emplace_back(Allocate{copy});
    const Indices axes = gem::indices_for(copy.shape());
    const Expr near = gem::indexed(copy, axes);
    const Expr far = redirect(near, array, {item});
    if (!fills(kernel, array)) {
      before.emplace_back(nest_of(axes, {Store{near, far}}, Loop::Role::work_item));
    }
    if (written.contains(array)) {
      after.emplace_back(nest_of(axes, {Store{far, near}}, Loop::Role::work_item));
    }
  }
  rewrite_in(phases, [&](const Expr& node) {
    const auto found = is_access(node) ? copies.find(gem::array_of(node)) : copies.end();
    if (found == copies.end()) return node;
    return gem::indexed(found->second, Exprs(node.operands().begin() + 2, node.operands().end()));
  });
  append(allocations, std::move(before));
  phases.insert(phases.begin(), allocations.begin(), allocations.end());
  append(phases, std::move(after));
}

}  // namespace gemcut::impero
