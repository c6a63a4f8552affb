// Whether the iterations of a loop may be interleaved.
#include <algorithm>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/impero/calls.hpp>
#include <gemcut/impero/dependence.hpp>

namespace gemcut::impero {
namespace {

struct Uses {
  Exprs accesses;
  bool is_written = false;
  bool is_only_added_to = true;
  bool is_only_assigned = true;
};

/// Whether each iteration has a part of the array to itself.
bool is_partitioned(const Exprs& accesses, const Index& index, const Indices& loops) {
  const Expr& first = accesses.front();
  const Indices varying = gem::within(first.free_indices(), loops);
  if (first.depends_on(index) && gem::plainly_injective(first, varying) &&
      std::ranges::count(accesses, first) == std::ssize(accesses)) {
    return true;
  }
  for (std::size_t axis = 1; axis < first.operands().size(); ++axis) {
    const auto has_the_index = [&](const Expr& access) { return access.operand(axis) == index; };
    if (std::ranges::all_of(accesses, has_the_index)) return true;
  }
  return false;
}

}  // namespace

Exprs running_sums(const Loop& loop) {
  const Indices varying = indices_from(loop);
  const gem::ExprSet privates = allocated_in(loop.body);
  gem::ExprSet seen;
  Exprs sums;
  for_each<Store>(loop.body, [&](const Store& store) {
    if (store.mode == Store::Mode::add && !gem::intersects(store.target.free_indices(), varying) &&
        !privates.contains(gem::array_of(store.target)) && seen.insert(store.target).second) {
      sums.push_back(store.target);
    }
  });
  return sums;
}

Dependence dependence_of(const Loop& loop) {
  if (!passed_to_calls(loop.body).empty()) return Dependence::ordered;
  const Indices loops = indices_from(loop);
  // Iterations whose inner loops differ in length cannot run in step.
  const auto is_ragged = [&](const Index& inner) {
    const Expr& extent = inner.extent();
    return !extent.number() && (extent.depends_on(loop.index) || !loads_of({0.0, extent}).empty());
  };
  if (std::any_of(loops.begin() + 1, loops.end(), is_ragged)) return Dependence::ordered;
  gem::ExprMap<Uses> uses;
  for_each<Store>(loop.body, [&](const Store& store) {
    for (const Expr& load : loads_of(store)) {
      Uses& read = uses[gem::array_of(load)];
      read.accesses.push_back(load);
      read.is_only_added_to = read.is_only_assigned = false;
    }
    Uses& written = uses[gem::array_of(store.target)];
    written.accesses.push_back(store.target);
    written.is_written = true;
    written.is_only_added_to = written.is_only_added_to && store.mode == Store::Mode::add;
    written.is_only_assigned = written.is_only_assigned && store.mode == Store::Mode::assign;
  });

  const gem::ExprSet privates = allocated_in(loop.body);
  const auto is_fixed = [&](const Expr& access) { return !access.depends_on(loop.index); };
  Dependence result = Dependence::none;
  for (const auto& [array, use] : uses) {
    if (!use.is_written || privates.contains(array)) continue;
    if (use.is_only_assigned && std::ranges::none_of(use.accesses, is_fixed)) continue;
    if (use.is_only_added_to) {
      if (std::ranges::any_of(use.accesses, is_fixed)) result = Dependence::reduction;
    } else if (!is_partitioned(use.accesses, loop.index, loops)) {
      return Dependence::ordered;
    }
  }
  return result;
}

}  // namespace gemcut::impero
