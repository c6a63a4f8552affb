// Puts a barrier wherever a work-item depends on another.
#include <algorithm>

#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/impero/device/barriers.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/races.hpp>

namespace gemcut::impero {
namespace {

/// What a group does in a nest of work-item loops, or to find the extent of a serial loop.
struct Phase {
  std::vector<References> references;
  Expr work_item;
};

using Phases = std::vector<Phase>;

class Synchroniser {
 public:
  explicit Synchroniser(const Loop& sub_kernel)
      : group_size_(sub_kernel.group_size),
        apart_(indices_in(innermost(sub_kernel).body)),
        anyone_(group_size_, "anyone") {
    apart_.push_back(anyone_);
    for_each<Allocate>(sub_kernel.body, [&](const Allocate& allocate) {
      if (allocate.home) buffers_.emplace(allocate.array, gem::array_of(*allocate.home));
    });
  }

  /// What may run before a block's first barrier, and after its last.
  struct Ends {
    Phases head;
    Phases tail;
  };

  Ends run(Block& block) {
    Ends ends;
    bool has_barrier = false;
    for (Statement& statement : std::exchange(block, {})) {
      auto* loop = std::get_if<Loop>(&statement);
      const Ends own = loop != nullptr ? ends_of(*loop) : Ends{};
      const bool needs_one = conflict(ends.tail, own.head);
      if (needs_one) block.emplace_back(Barrier{});
      if (needs_one || std::holds_alternative<Barrier>(statement)) {
        has_barrier = true;
        ends.tail.clear();
      }
      if (!has_barrier) ends.head.append_range(own.head);
      // A serial loop may not run, so its own barriers protect nothing outside it.
      ends.tail.append_range(own.tail);
      block.push_back(std::move(statement));
    }
    return ends;
  }

 private:
  Ends ends_of(Loop& loop) {
    if (is_concurrent(loop)) {
      const Expr position = gem::flat_position(indices_of(loop));
      const Phase phase{references_in(innermost(loop).body),
                        position - group_size_ * gem::floor_divide(position, group_size_)};
      return {{phase}, {phase}};
    }
    Ends ends = run(loop.body);
    const Phase test{references_in({Loop{loop.index, {}}}), anyone_};
    ends.head.push_back(test);
    if (conflict(ends.tail, ends.head)) {
      loop.body.emplace_back(Barrier{});
      ends.tail.clear();
    }
    ends.tail.push_back(test);
    return ends;
  }

  const Expr& memory_of(const Expr& array) const {
    const auto found = buffers_.find(array);
    return found == buffers_.end() ? array : found->second;
  }

  bool conflict(const Phase& earlier, const Phase& later) const {
    constexpr int most_tried = 64;
    for (const References& a : earlier.references) {
      for (const References& b : later.references) {
        if (memory_of(a.array) != memory_of(b.array)) continue;
        if (a.array != b.array ? a.is_written() || b.is_written()
                               : find_conflict({a.all, earlier.work_item}, {b.all, later.work_item},
                                               apart_, most_tried)
                                     .has_value()) {
          return true;
        }
      }
    }
    return false;
  }

  bool conflict(const Phases& earlier, const Phases& later) const {
    return std::any_of(earlier.rbegin(), earlier.rend(), [&](const Phase& a) {
      return std::ranges::any_of(later, [&](const Phase& b) { return conflict(a, b); });
    });
  }

  int group_size_;
  Indices apart_;
  Index anyone_;
  gem::ExprMap<Expr> buffers_;
};

}  // namespace

Kernel insert_barriers(Kernel kernel) {
  check_races(kernel);
  bool needs_one = false;
  for (Statement& statement : std::exchange(kernel.body, {})) {
    if (std::holds_alternative<Barrier>(statement)) needs_one = false;
    if (auto* loop = std::get_if<Loop>(&statement)) {
      if (loop->role == Loop::Role::group) Synchroniser{*loop}.run(innermost(*loop).body);
      if (std::exchange(needs_one, true)) kernel.body.emplace_back(Barrier{Barrier::Scope::global});
    }
    kernel.body.push_back(std::move(statement));
  }
  return kernel;
}

}  // namespace gemcut::impero
