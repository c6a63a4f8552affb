// Shares each sub-kernel's items out among the groups of a GPU.
#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/device/device_memory.hpp>
#include <gemcut/impero/device/distribute.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/races.hpp>
#include <gemcut/impero/device/split_reductions.hpp>
#include <gemcut/impero/device/work_groups.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/rewrite.hpp>

namespace gemcut::impero {
namespace {

using Role = Loop::Role;

/// Larger groups gain nothing, and leave each work-item fewer than the most registers.
constexpr int largest_group = 256;
/// Of arrays: with the scalars, they fill a work-item's 255 registers.
constexpr double register_bytes = 720;
/// The local memory for each work-item at which a processor still holds about 16 warps.
constexpr double local_bytes_each = 384;

class Grouper {
 public:
  Grouper(Kernel& kernel, const Loop& nest, const GroupLimits& limits, const WorkGroups& choice,
          const Interleaving& interleaving)
      : kernel_(kernel),
        limits_(limits),
        choice_(choice),
        interleaving_(interleaving),
        largest_(std::min(limits.size, largest_group)),
        body_(innermost(nest).body),
        coalescing_(body_, interleaving),
        outer_(coalescing_.ordered(indices_of(nest), body_)),
        has_few_items_(volume_of(outer_).as_integer().value_or(largest_group) < largest_group) {
    std::stable_partition(outer_.begin(), outer_.end(),
                          [&](const Index& index) { return is_group_loop(index); });
  }

  Loop run() {
    const bool has_groups = is_group_loop(outer_.front());
    const bool is_shared =
        share_reductions() || has_few_items_ || holds_tagged_loop(body_, choice_);
    if (outer_.size() > 1 && !is_shared && !has_groups) {
      Loop grid = nest_of(outer_, std::move(body_), Role::work_item);
      grid.group_size = choice_.size > 0 ? choice_.size : largest_;
      return grid;
    }
    const Index item = outer_.back();
    if (is_shared || has_groups || !fits_a_work_item(item)) {
      slice();
    } else {
      body_ = {nest_of({}, std::move(body_), Role::work_item)};
    }
    coalescing_ = {body_, interleaving_};
    // With more loops around it, other groups would share a row.
    if (outer_.size() == 1) {
      coalescing_.stage_rows(body_, item, double(limits_.local_bytes) / 2 - local_bytes(body_),
                             kernel_);
    }

    const double slice = widest_slice();
    const int items = choice_.items > 0 ? choice_.items : items_per_group(item, slice);
    take_together(item, items);
    Loop groups = nest_of(outer_, std::move(body_), Role::group);
    groups.group_size = choice_.size > 0 ? choice_.size : size_for(items * slice);
    return groups;
  }

 private:
  bool is_group_loop(const Index& index) const {
    return role_for(index, choice_) == WorkGroups::Role::group;
  }

  /// Where there are too few items to keep a device busy, or the terms are neighbours in memory.
  bool share_reductions() {
    constexpr double shortest = 128;
    const auto ways = [&](const Loop& loop, const Indices& outer) -> std::int64_t {
      const double around = gem::expected_volume(outer);
      if (gem::expected_volume(indices_of(loop)) < shortest || around >= warp_size ||
          role_for(loop.index, choice_)) {
        return 1;
      }
      if (has_few_items_) {
        return std::max<std::int64_t>(largest_ / std::int64_t(std::max(around, 1.0)), 2);
      }
      const Loop& last = innermost(loop);
      return coalescing_.cost(last.body, last.index) < coalescing_.cost(last.body, outer_.back())
                 ? warp_size
                 : 1;
    };
    return split_reductions_in_group(body_, ways, kernel_);
  }

  bool fits_a_work_item(const Index& item) {
    double rows = 0;
    for (const Expr& array : coalescing_.rows_in(body_, item)) rows += row_bytes(array);
    return rows <= local_bytes_each * 2 / 3 && live_bytes(body_) <= register_bytes;
  }

  /// Takes loops from the outside in, until an item's work-items would justify its local memory.
  void slice() {
    constexpr double narrowest = 8;
    constexpr double most_of_the_work = 0.7;
    const double wanted = has_few_items_ ? largest_
                                         : std::clamp(live_bytes(body_) / local_bytes_each,
                                                      narrowest, double{warp_size});
    const auto spreads = [&](const Loop& loop, const Indices& /*outer*/) {
      const auto role = role_for(loop.index, choice_);
      if (role != WorkGroups::Role::work_item) return !role && contested_in(loop).empty();
      require_no_race(loop);
      return true;
    };
    const auto cuts = [&](const Block& block, const Indices& outer, double share) {
      return block.size() == 1 || holds_tagged_loop(block, choice_) ||
             (share >= most_of_the_work && gem::expected_volume(outer) < wanted);
    };
    body_ = distribute(std::move(body_), {spreads, cuts, true});
  }

  /// The iterations, for one item, of the nest with the most work.
  double widest_slice() const {
    std::pair<double, double> best{0, 1};
    for_each_nest(body_, [&](const Loop& nest) {
      best = std::max(best, {weight_of({nest}), gem::expected_volume(indices_of(nest))});
    });
    return best.second;
  }

  /// As many as fill the warps in the narrow nests too, while several groups fit a processor.
  int items_per_group(const Index& item, double slice) {
    if (has_few_items_ || is_group_loop(item)) return 1;
    constexpr double most_work = 1 << 17;
    constexpr double sector = 4;  // Of doubles: the least that memory delivers.
    const double bytes = std::max(local_bytes(body_), 1.0);
    const auto room = double(limits_.local_bytes);
    const bool is_interleaved = std::ranges::any_of(
        arrays_used_in(body_), [&](const Expr& array) { return interleaving_.holds(array); });
    double items =
        std::max(largest_ / slice, std::min<double>(warp_size, most_work / weight_of(body_)));
    items = std::min(
        items, std::max({room / 2 / bytes, largest_ / 2.0 / slice, is_interleaved ? sector : 1}));
    items =
        std::min({items, room / bytes, double(item.extent().as_integer().value_or(largest_group))});
    const auto whole = static_cast<unsigned>(std::max(items, 1.0));
    return static_cast<int>(is_interleaved || whole > sector ? std::bit_floor(whole) : whole);
  }

  /// Whole warps, which take the iterations in as few and as full rounds as they can.
  int size_for(double iterations) const {
    const double each = iterations / std::ceil(iterations / largest_);
    return std::clamp(static_cast<int>(std::ceil(each / warp_size)) * warp_size, 1, largest_);
  }

  void take_together(const Index& item, int items) {
    const Index own{items, item.name()};
    const Index group{tile_count(gem::clamped_extent(item.extent()), items), "group"};
    const Expr position = Expr{group} * items + own;
    gem::ExprMap<Expansion> expansions;
    for (Allocate* allocate : shared_allocations(body_)) {
      const Expr array = allocate->array;
      allocate->array = (expansions[array] = expansion_of(array, {own})).array;
    }
    for_each_nest(body_, [&](Loop& nest) {
      Block body = std::move(innermost(nest).body);
      Indices indices = coalescing_.ordered(gem::concatenate(indices_of(nest), {item}), body);
      std::ranges::replace(indices, item, own);
      substitute_in(body, item, position);
      expand_in(body, expansions);
      if (items > 1) body = {only_if(position < item.extent(), std::move(body))};
      nest = nest_of(indices, std::move(body), Role::work_item);
    });
    outer_.back() = group;
  }

  Kernel& kernel_;
  const GroupLimits& limits_;
  const WorkGroups& choice_;
  const Interleaving& interleaving_;
  int largest_;
  Block body_;
  Coalescing coalescing_;
  Indices outer_;  ///< The last is the item's.
  bool has_few_items_;
};

void require_tags_met(const Kernel& kernel, const WorkGroups& choice) {
  for_each<Loop>(kernel.body, [&](const Loop& loop) {
    const auto role = role_for(loop.index, choice);
    if (!role || role == WorkGroups::Role::serial || is_concurrent(loop)) return;
    require_no_race(loop);
    throw InputError(
        fmt::format("the loop over '{}' cannot be concurrent, since one around it is serial",
                    loop.index.name()));
  });
}

}  // namespace

Kernel form_work_groups(Kernel kernel, const GroupLimits& limits, const WorkGroups& choice,
                        const Interleaving& interleaving) {
  if (choice.items < 0 || choice.size < 0 || choice.size > limits.size) {
    throw InputError(fmt::format(
        "a group cannot have {} items and {} work-items: the device allows {} work-items",
        choice.items, choice.size, limits.size));
  }
  for_each_nest(kernel.body, [&](Loop& nest) {
    nest = Grouper{kernel, nest, limits, choice, interleaving}.run();
  });
  require_tags_met(kernel, choice);
  return kernel;
}

}  // namespace gemcut::impero
