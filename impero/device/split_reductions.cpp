// Gives a reduction a parallel loop over partial results.
#include <algorithm>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/device/distribute.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/races.hpp>
#include <gemcut/impero/device/split_reductions.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/rewrite.hpp>

namespace gemcut::impero {
namespace {

using gem::Reduction;

/// An entry that a loop takes terms into, and does not otherwise read.
struct Total {
  Expr entry;
  std::optional<Reduction> reduction;  ///< None for a sum.

  Expr identity() const {
    return reduction ? identity_of(*reduction, entry.dtype()) : gem::zeros({}, entry.dtype());
  }
  Store taking(const Expr& term) const {
    return reduction ? Store{entry, combine(*reduction, {entry}, {term}).front()}
                     : Store{entry, term, Store::Mode::add};
  }
  bool operator==(const Total&) const = default;
};

bool reads(const Expr& value, const Expr& array) {
  return std::ranges::contains(gem::post_order({value}), array);
}

std::optional<Total> total_of(const Store& store) {
  const Expr& array = gem::array_of(store.target);
  if (store.mode == Store::Mode::add && !reads(store.value, array)) return Total{store.target, {}};
  if (store.mode != Store::Mode::assign) return std::nullopt;
  Expr next = store.value;
  if (next.op() == gem::Op::conditional && next.operand(2) == store.target &&
      !reads(next.operand(0), array)) {
    next = next.operand(1);
  }
  for (const Expr& term : next.operands()) {
    if (term.dtype() != array.dtype() || !term.is_scalar() || reads(term, array)) continue;
    for (const Reduction reduction : {Reduction::minimum, Reduction::maximum, Reduction::product}) {
      const Total total{store.target, reduction};
      if (total.taking(term).value == next) return total;
    }
  }
  return std::nullopt;
}

/// Empty unless they are all that keeps the loop from being parallel.
std::vector<Total> totals_of(const Loop& loop) {
  const Indices varying = indices_from(loop);
  std::vector<Total> totals;
  for (const Expr& array : contested_in(loop)) {
    std::vector<std::optional<Total>> uses;
    for_each<Store>(loop.body, [&](const Store& store) {
      if (!reads(store.target, array) && !reads(store.value, array)) return;
      uses.push_back(gem::array_of(store.target) == array ? total_of(store) : std::nullopt);
    });
    const std::optional<Total>& total = uses.front();
    if (!total || std::ranges::count(uses, total) != std::ssize(uses) ||
        gem::intersects(total->entry.free_indices(), varying) ||
        !loads_of({total->entry, 0.0}).empty()) {
      return {};
    }
    totals.push_back(*total);
  }
  return totals;
}

/// One loop in place of a perfect nest, if that writes nothing but its totals.
Loop collapsed(Loop loop, const std::vector<Total>& totals) {
  if (std::ranges::count_if(references_in(loop.body), &References::is_written) !=
      std::ssize(totals)) {
    return loop;
  }
  while (const Loop* inner = sole_loop_in(loop)) {
    if (!is_rectangular(*inner)) break;
    const Index both{volume_of({loop.index, inner->index}),
                     loop.index.name() + inner->index.name()};
    const Expr row = gem::floor_divide(both, inner->index.extent());
    Block body = inner->body;
    substitute_in(body, loop.index, row);
    substitute_in(body, inner->index, both - row * inner->index.extent());
    loop = {both, std::move(body)};
  }
  return loop;
}

class ReductionSplitter {
 public:
  ReductionSplitter(Kernel& kernel, Ways ways, bool is_in_group)
      : kernel_(kernel), ways_(std::move(ways)), is_in_group_(is_in_group) {}

  Block run(Block block, const Indices& outer) {
    Block result;
    for (Statement& statement : block) {
      auto* loop = std::get_if<Loop>(&statement);
      const std::int64_t ways = loop != nullptr && is_rectangular(*loop) ? ways_(*loop, outer) : 1;
      if (const auto totals = ways > 1 ? totals_of(*loop) : std::vector<Total>{}; !totals.empty()) {
        split(collapsed(std::move(*loop), totals), totals, ways, outer.empty(), result);
        has_split = true;
        continue;
      }
      if (loop != nullptr) {
        loop->body = run(std::move(loop->body), gem::concatenate(outer, {loop->index}));
      }
      result.push_back(std::move(statement));
    }
    return result;
  }

  bool has_split = false;

 private:
  /// Takes from the end of a block the stores that start the totals, which can wait.
  static Block take_starts(Block& block, const std::vector<Total>& totals) {
    Block starts;
    for (auto at = block.end(); at != block.begin();) {
      if (std::holds_alternative<Allocate>(*--at)) continue;
      const auto* store = std::get_if<Store>(&*at);
      if (store == nullptr || !store->value.number() ||
          !std::ranges::contains(totals, store->target, &Total::entry)) {
        break;
      }
      starts.insert(starts.begin(), *store);
      at = block.erase(at);
    }
    return starts;
  }

  void split(Loop loop, const std::vector<Total>& totals, std::int64_t ways, bool is_outermost,
             Block& result) {
    // A term that takes long deserves work-items of its own, so it is a part by itself.
    constexpr double heavy = 100;
    const bool by_terms = !is_in_group_ && is_outermost && weight_of(loop.body) >= heavy;
    const Expr count = gem::clamped_extent(loop.index.extent());
    const Index part =
        by_terms ? loop.index : Index{is_in_group_ ? ways : gem::minimum(count, ways), "part"};
    if (!by_terms) {
      const Index step = Index::ragged(tile_count(count - part, ways), "step");
      substitute_in(loop.body, loop.index, Expr{step} * ways + part);
      loop = {part, {Loop{step, std::move(loop.body)}}};
    }

    Block starts = take_starts(result, totals);
    Loop gather{Index{part.extent(), "part"}, {}};
    for (const Total& total : totals) {
      const Expr own = kernel_.new_temporary("partial", {}, total.entry.dtype());
      const Expr parts = kernel_.new_temporary("parts", {part.extent()}, own.dtype());
      rewrite_in(loop.body, [&](const Expr& node) { return node == total.entry ? own : node; });
      loop.body.insert(loop.body.begin(),
                       {Allocate{own, Allocate::Space::registers}, Store{own, total.identity()}});
      loop.body.emplace_back(Store{parts(part), own});
      result.emplace_back(Allocate{parts});
      gather.body.emplace_back(total.taking(parts(gather.index)));
    }
    result.emplace_back(std::move(loop));
    append(result, std::move(starts));
    constexpr std::int64_t most_in_turn = 32;
    if (by_terms || (is_in_group_ && ways > most_in_turn)) {
      split(std::move(gather), totals, by_terms ? ways : most_in_turn / 2, false, result);
    } else {
      result.emplace_back(std::move(gather));
    }
  }

  Kernel& kernel_;
  Ways ways_;
  bool is_in_group_;
};

}  // namespace

Kernel split_reductions(Kernel kernel, const WorkGroups& choice) {
  // Enough loads in flight for the fastest memory, and few enough for one group to finish.
  constexpr std::int64_t work_items = 1 << 16;
  constexpr std::int64_t most_outer = 1024;
  constexpr double least_work = 1 << 15;
  const auto ways = [&](const Loop& loop, const Indices& outer) -> std::int64_t {
    const std::int64_t around = volume_of(outer).as_integer().value_or(work_items);
    const bool is_long = holds_run_time_extent(loop) || weight_of({loop}) >= least_work;
    return is_long && around > 0 && around <= most_outer && !role_for(loop.index, choice)
               ? work_items / around
               : 1;
  };
  kernel.body = ReductionSplitter{kernel, ways, false}.run(std::move(kernel.body), {});
  return kernel;
}

bool split_reductions_in_group(Block& block, const Ways& ways, Kernel& kernel) {
  ReductionSplitter splitter{kernel, ways, true};
  block = splitter.run(std::move(block), {});
  return splitter.has_split;
}

}  // namespace gemcut::impero
