// Keeps the stack within its budget.
#include <algorithm>
#include <limits>

#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/placement.hpp>

namespace gemcut::impero {
namespace {

double bytes_of(const Expr& array) {
  constexpr double alignment = 64;
  const auto count = gem::constant_size(array.shape());
  if (!count) return std::numeric_limits<double>::infinity();
  return double(*count) * double(size_of(array.dtype())) + alignment;
}

/// The arrays that do not fit, if the smallest are kept first.
Exprs overflow(const Block& body, double budget) {
  Exprs arrays;
  for_each<Allocate>(body, [&](const Allocate& allocate) {
    if (allocate.space == Allocate::Space::stack) arrays.push_back(allocate.array);
  });
  std::ranges::stable_sort(arrays, {}, bytes_of);
  auto first = arrays.begin();
  while (first != arrays.end() && bytes_of(*first) <= budget) budget -= bytes_of(*first++);
  return {first, arrays.end()};
}

}  // namespace

double stack_bytes(const Block& block) {
  double total = 0;
  for (const Expr& array : overflow(block, 0)) {
    total += gem::constant_size(array.shape()) ? bytes_of(array) : 0;
  }
  return total;
}

Kernel place_temporaries(Kernel kernel, const Target& target) {
  Indices work_items;
  for_each<Loop>(kernel.body, [&](const Loop& loop) {
    if (loop.role == Loop::Role::work_item) work_items.push_back(loop.index);
  });
  gem::ExprMap<Expr> moved;
  for (const Expr& array : overflow(kernel.body, double(target.stack_bytes))) {
    gem::Shape shape = gem::extents_of(work_items);
    shape.insert(shape.end(), array.shape().begin(), array.shape().end());
    kernel.parameters.push_back(
        {moved[array] = reshaped(array, shape), Parameter::Intent::scratch});
  }
  if (moved.empty()) return kernel;

  const auto remove_allocations = [&](Block& block) {
    std::erase_if(block, [&](const Statement& statement) {
      const auto* allocate = std::get_if<Allocate>(&statement);
      return allocate != nullptr && moved.contains(allocate->array);
    });
  };
  remove_allocations(kernel.body);
  for_each<Loop>(kernel.body, [&](Loop& loop) { remove_allocations(loop.body); });
  map_accesses(kernel.body, [&](const Expr& access) {
    const auto found = moved.find(gem::array_of(access));
    if (found == moved.end()) return access;
    return redirect(access, found->second, Exprs(work_items.begin(), work_items.end()));
  });
  return kernel;
}

}  // namespace gemcut::impero
