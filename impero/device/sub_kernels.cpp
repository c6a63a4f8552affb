// Cuts a kernel into sub-kernels that a GPU runs in turn.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/impero/device/distribute.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/races.hpp>
#include <gemcut/impero/device/sub_kernels.hpp>
#include <gemcut/impero/ragged.hpp>

namespace gemcut::impero {
namespace {

/// Whether a loop only adds to an array, at subscripts that are not all fixed.
bool is_scattered_to(const Expr& array, const Loop& loop) {
  const Indices varying = indices_from(loop);
  const auto is_it = [&](const Expr& access) { return gem::array_of(access) == array; };
  bool only_adds = true;
  bool varies = false;
  for_each<Store>(loop.body, [&](const Store& store) {
    only_adds = only_adds && std::ranges::none_of(loads_of(store), is_it);
    if (!is_it(store.target)) return;
    only_adds = only_adds && store.mode != Store::Mode::assign;
    varies = varies || gem::intersects(store.target.free_indices(), varying) ||
             !loads_of({store.target, 0.0}).empty();
  });
  return only_adds && varies;
}

/// Says whether the loop is then free of races.
bool make_scatters_atomic(Loop& loop) {
  const Exprs contested = contested_in(loop);
  if (!std::ranges::all_of(contested,
                           [&](const Expr& array) { return is_scattered_to(array, loop); })) {
    return false;
  }
  for_each<Store>(loop.body, [&](Store& store) {
    if (std::ranges::contains(contested, gem::array_of(store.target))) {
      store.mode = Store::Mode::atomic_add;
    }
  });
  return true;
}

/// Whether the loop is better spread over the device than left to the group that has its item.
bool is_for_the_device(const Loop& loop, const Indices& outer) {
  constexpr double enough_items = 1 << 14;
  constexpr double long_loop = 1024;
  if (holds_run_time_extent(loop)) return true;
  if (const auto items = volume_of(outer).as_integer(); items && double(*items) < enough_items) {
    return double(*items) * weight_of({loop}) >= 2 * enough_items && double(*items) < long_loop;
  }
  return gem::expected_extent(loop.index) >= long_loop;
}

void check_roles(const Kernel& kernel, const WorkGroups& choice) {
  const Indices indices = indices_in(kernel.body);
  for (const auto& entry : choice.roles) {
    if (!std::ranges::contains(indices, entry.first, &Index::name)) {
      throw InputError(fmt::format("'{}' is given a role, but no loop has that name", entry.first));
    }
  }
}

bool holds_group_loop(const Loop& loop, const WorkGroups& choice) {
  return std::ranges::any_of(indices_from(loop), [&](const Index& index) {
    return role_for(index, choice) == WorkGroups::Role::group;
  });
}

}  // namespace

Kernel split_into_sub_kernels(Kernel kernel, const WorkGroups& choice) {
  check_roles(kernel, choice);
  const auto spreads = [&](Loop& loop, const Indices& outer) {
    const auto role = role_for(loop.index, choice);
    const bool is_in_a_group =
        !outer.empty() && role_for(outer.back(), choice) == WorkGroups::Role::group;
    if (role == WorkGroups::Role::serial) return false;
    if (!holds_group_loop(loop, choice)) {
      // The short loops at the end of a grid's nest tell which work-items should be neighbours.
      const bool ends_a_grid = outer.size() > 1 && indices_in(loop.body).empty();
      if (is_in_a_group || (!ends_a_grid && !is_for_the_device(loop, outer))) return false;
    }
    if (outer.empty() ? make_scatters_atomic(loop) : contested_in(loop).empty()) return true;
    if (role) require_no_race(loop);
    return role.has_value();
  };
  const auto cuts = [&](const Block& block, const Indices& outer, double /*share*/) {
    return block.size() == 1 || std::ranges::any_of(block, [&](const Statement& statement) {
             const auto* loop = std::get_if<Loop>(&statement);
             return loop != nullptr &&
                    (is_for_the_device(*loop, outer) || holds_group_loop(*loop, choice));
           });
  };
  kernel.body = distribute(std::move(kernel.body), {spreads, cuts});
  return kernel;
}

}  // namespace gemcut::impero
