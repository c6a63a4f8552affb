// Fetches the data of a batch's later items into the cache.
#include <algorithm>
#include <cmath>

#include <gemcut/gem.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/prefetch_items.hpp>

namespace gemcut::impero {
namespace {

constexpr std::int64_t cache_line = 64;

/// Some places to fetch in each step of the batch's loop.
struct Stream {
  Index which;
  Expr entry;
  std::int64_t issued = 0;
};

class Prefetcher {
 public:
  Prefetcher(Loop& steps, int lanes, const std::vector<std::string>& shared)
      : steps_(steps), lanes_(lanes), shared_(shared), total_work_(total(steps.body, work_of)) {
    // The instructions that run while a miss is served, when memory is busy.
    constexpr double miss = 3000;
    ahead_ =
        std::clamp<std::int64_t>(std::llround(miss / total_work_), 1, prefetch_reach / lanes - 1);
    for_each<Store>(steps.body, [&](const Store& store) {
      for (const Expr& access : accesses_of(store)) add_stream(access);
    });
  }

  void run() { spread(steps_.body, 0, 1); }

 private:
  static double work_of(const Store& store) {
    return 1 + operations_of(store) + 0.5 * double(accesses_of(store).size());
  }

  /// The only loops whose extents vary are those over a group's items.
  std::int64_t extent_of(const Loop& loop) const {
    return loop.index.extent().as_integer().value_or(lanes_);
  }

  /// The sum of `count` over every run of every store.
  template <class Count>
  double total(const Block& block, Count count) const {
    double sum = 0;
    for (const Statement& statement : block) {
      if (const auto* store = std::get_if<Store>(&statement)) sum += count(*store);
      if (const auto* loop = std::get_if<Loop>(&statement)) {
        sum += double(extent_of(*loop)) * total(loop->body, count);
      }
    }
    return sum;
  }

  bool is_shared(const Expr& array) const {
    return std::ranges::count(shared_, array.symbol().name) > 0;
  }

  bool is_per_item(const Expr& array) const {
    return array.op() == gem::Op::variable && !is_temporary(array) && !is_shared(array);
  }

  /// The entry `offset` places after the first of the items that are `steps` ahead.
  Expr later(const Expr& array, std::int64_t steps, const Expr& offset) const {
    const Expr step = Expr{steps_.index} + steps;
    return gem::indexed(
        array, array.shape().size() == 3 ? Exprs{step, 0, offset} : Exprs{step * lanes_, offset});
  }

  std::int64_t entries_per_step(const Expr& array) const {
    return *array.shape()[1].as_integer() * lanes_;
  }

  /// Neighbouring indices mostly point into one line, so one fetch in three accesses does.
  std::int64_t sampling_interval(const Expr& array, const Expr& map) const {
    const double accesses = total(steps_.body, [&](const Store& store) {
      return double(std::ranges::count(accesses_of(store), array, gem::array_of));
    });
    return std::clamp<std::int64_t>(std::llround(3 * double(entries_per_step(map)) / accesses), 1,
                                    3);
  }

  void add_stream(const Expr& access) {
    const Expr& array = gem::array_of(access);
    if (access.op() != gem::Op::indexed || array.op() != gem::Op::variable || is_temporary(array)) {
      return;
    }
    if (!is_shared(array)) {
      if (!seen_.insert(array).second) return;
      const auto per_line = cache_line / std::int64_t(size_of(array.dtype()));
      const Index line{(entries_per_step(array) + per_line - 1) / per_line};
      // Indices are needed a step before what they point to is.
      const std::int64_t steps = is_integer(array.dtype()) ? 2 * ahead_ : ahead_;
      streams_.push_back({line, later(array, steps, Expr{line} * per_line)});
      return;
    }
    for (const Expr& load : gem::post_order(access.operands())) {
      if (!is_access(load) || !is_per_item(gem::array_of(load)) || !seen_.insert(array).second) {
        continue;
      }
      const Expr& map = gem::array_of(load);
      const std::int64_t sampled = sampling_interval(array, map);
      const Index sample{(entries_per_step(map) + sampled - 1) / sampled};
      Exprs subscripts;
      for (const Expr& subscript : gem::subscripts_of(access)) {
        const bool is_indirect = std::ranges::count(gem::post_order({subscript}), load) > 0;
        subscripts.push_back(is_indirect ? later(map, ahead_, Expr{sample} * sampled) : 0);
      }
      streams_.push_back({sample, gem::indexed(array, subscripts)});
    }
  }

  /// `block` runs `runs` times in a step, and `run` counts those.
  void spread(Block& block, const Expr& run, std::int64_t runs) {
    for (Statement& statement : std::exchange(block, {})) {
      if (auto* loop = std::get_if<Loop>(&statement)) {
        const std::int64_t extent = extent_of(*loop);
        spread(loop->body, run * extent + loop->index, runs * extent);
      }
      const auto* store = std::get_if<Store>(&statement);
      if (store != nullptr) work_done_ += double(runs) * work_of(*store);
      block.push_back(std::move(statement));
      if (runs > 0) catch_up(block, run, runs);
    }
  }

  void catch_up(Block& block, const Expr& run, std::int64_t runs) {
    for (auto& [which, entry, issued] : streams_) {
      const std::int64_t count = *which.extent().as_integer();
      constexpr double all_issued_by = 0.9;
      const double due = std::min(work_done_ / (all_issued_by * total_work_), 1.0) * double(count);
      // What is too little for a round of this loop is left to the next statements.
      for (; double(issued + runs) <= due; issued += runs) {
        block.emplace_back(Prefetch{gem::substitute(entry, {{which, run + issued}})});
      }
    }
  }

  Loop& steps_;
  int lanes_;
  const std::vector<std::string>& shared_;
  double total_work_;
  double work_done_ = 0;
  std::int64_t ahead_;
  gem::ExprSet seen_;
  std::vector<Stream> streams_;
};

}  // namespace

Kernel prefetch_items(Kernel kernel, int lanes, const std::vector<std::string>& shared) {
  Prefetcher{std::get<Loop>(kernel.body.front()), lanes, shared}.run();
  return kernel;
}

}  // namespace gemcut::impero
