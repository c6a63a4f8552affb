// Fetches the data of a batch's later items into the cache.
#include <algorithm>
#include <cmath>

#include <gemcut/gem.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/memory/prefetch_items.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {
namespace {

/// Some places to fetch in each step of the batch's loop.
struct Stream {
  Index which;
  Expr entry;
  std::int64_t issued = 0;
};

/// Places the fetches of some streams evenly through one step of a loop.
class Spreader {
 public:
  Spreader(Loop& steps, int lanes)
      : steps_(steps), lanes_(lanes), total_work_(total(steps.body, work_of)) {}

  /// How many steps outlast a miss, when memory is busy.
  std::int64_t steps_ahead() const {
    constexpr double instructions = 3000;
    return std::max<std::int64_t>(std::llround(instructions / total_work_), 1);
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

  /// With a `condition`, the fetches come in bursts, each of which tests it.
  void run(std::vector<Stream> streams, std::optional<Expr> condition = std::nullopt) {
    condition_ = std::move(condition);
    streams_ = std::move(streams);
    spread(steps_.body, 1);
    for (const Stream& stream : streams_) put_in_order(steps_.body, stream, 0);
  }

 private:
  static double work_of(const Store& store) {
    return 1 + operations_of(store) + 0.5 * double(accesses_of(store).size());
  }

  /// A group is taken to be full. The only other loops whose extents vary are over its items.
  std::int64_t extent_of(const Loop& loop) const {
    const Expr& extent = loop.index.extent();
    return (is_only_if(loop) ? extent.operand(1) : extent).as_integer().value_or(lanes_);
  }

  /// `block` runs `runs` times in a step. The fetches do not yet say which place they are for.
  void spread(Block& block, std::int64_t runs) {
    for (Statement& statement : std::exchange(block, {})) {
      if (auto* loop = std::get_if<Loop>(&statement)) {
        spread(loop->body, runs * extent_of(*loop));
      }
      const auto* store = std::get_if<Store>(&statement);
      if (store != nullptr) work_done_ += double(runs) * work_of(*store);
      block.push_back(std::move(statement));
      if (runs > 0) catch_up(block, runs);
    }
  }

  void catch_up(Block& block, std::int64_t runs) {
    // A short step is left in one piece, so that its values stay in registers.
    constexpr double shortest_divided = 1000;
    const double least_work_between_tests = total_work_ < shortest_divided ? total_work_ : 96;
    const bool is_last = work_done_ >= total_work_;
    if (condition_ && !is_last &&
        work_done_ - work_at_test_ < least_work_between_tests * double(runs)) {
      return;
    }
    Block burst;
    for (auto& [which, entry, issued] : streams_) {
      const std::int64_t count = *which.extent().as_integer();
      constexpr double all_issued_by = 0.9;
      const double due = std::min(work_done_ / (all_issued_by * total_work_), 1.0) * double(count);
      // What is too little for a round of this loop is left to the next statements.
      for (; double(issued + runs) <= due; issued += runs) {
        burst.emplace_back(Prefetch{entry});
      }
    }
    if (burst.empty()) return;
    work_at_test_ = work_done_;
    append(block, condition_ ? Block{only_if(*condition_, std::move(burst))} : std::move(burst));
  }

  std::int64_t count_fetches(const Block& block, const Stream& stream) const {
    std::int64_t count = 0;
    for (const Statement& statement : block) {
      const auto* hint = std::get_if<Prefetch>(&statement);
      if (hint != nullptr && hint->entry == stream.entry) ++count;
      if (const auto* loop = std::get_if<Loop>(&statement)) {
        count += extent_of(*loop) * count_fetches(loop->body, stream);
      }
    }
    return count;
  }

  /// Gives the fetches their places in the order in which they run, from `first` on. The processor
  /// then sees a stream, and runs ahead of it with its own prefetcher.
  void put_in_order(Block& block, const Stream& stream, const Expr& first) const {
    std::int64_t done = 0;
    for (Statement& statement : block) {
      if (auto* hint = std::get_if<Prefetch>(&statement);
          hint != nullptr && hint->entry == stream.entry) {
        hint->entry = gem::substitute(stream.entry, {{stream.which, first + done++}});
      } else if (auto* loop = std::get_if<Loop>(&statement)) {
        const std::int64_t each = count_fetches(loop->body, stream);
        put_in_order(loop->body, stream,
                     first + done + Expr{loop->index} * (is_only_if(*loop) ? 0 : each));
        done += extent_of(*loop) * each;
      }
    }
  }

  Loop& steps_;
  int lanes_;
  double total_work_;
  double work_done_ = 0;
  double work_at_test_ = 0;
  std::optional<Expr> condition_;
  std::vector<Stream> streams_;
};

class Prefetcher {
 public:
  Prefetcher(Loop& steps, int lanes, const std::vector<std::string>& shared)
      : steps_(steps),
        lanes_(lanes),
        shared_(shared),
        spreader_(steps, lanes),
        ahead_(std::min(spreader_.steps_ahead(), prefetch_reach / lanes - 1)) {
    for_each<Store>(steps.body, [&](const Store& store) {
      for (const Expr& access : accesses_of(store)) add_stream(access);
    });
  }

  void run() { spreader_.run(std::move(streams_)); }

 private:
  bool is_shared(const Expr& array) const {
    return std::ranges::contains(shared_, array.symbol().name);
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
    const double accesses = spreader_.total(steps_.body, [&](const Store& store) {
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
      const auto per_line = cache_line_bytes / std::int64_t(size_of(array.dtype()));
      const Index line{gem::ceil_divide(entries_per_step(array), per_line)};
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
      const Index sample{gem::ceil_divide(entries_per_step(map), sampled)};
      Exprs subscripts;
      for (const Expr& subscript : gem::subscripts_of(access)) {
        const bool is_indirect = std::ranges::contains(gem::post_order({subscript}), load);
        subscripts.push_back(is_indirect ? later(map, ahead_, Expr{sample} * sampled) : 0);
      }
      streams_.push_back({sample, gem::indexed(array, subscripts)});
    }
  }

  Loop& steps_;
  int lanes_;
  const std::vector<std::string>& shared_;
  Spreader spreader_;
  std::int64_t ahead_;
  gem::ExprSet seen_;
  std::vector<Stream> streams_;
};

/// A stream for each parameter whose records the loop steps through, several lines at a time.
std::vector<Stream> record_streams(const Loop& steps, std::int64_t ahead) {
  std::vector<Stream> streams;
  gem::ExprSet seen;
  std::int64_t most_lines = 0;
  for_each<Store>(steps.body, [&](const Store& store) {
    for (const Expr& access : accesses_of(store)) {
      const Expr& array = gem::array_of(access);
      if (array.shape().size() != 2 || !array.shape()[1].number() || is_temporary(array)) continue;
      const std::int64_t records = gem::stride(access.operand(1), steps.index).value_or(0);
      if (records <= 0 || !seen.insert(array).second) continue;
      const auto per_line = cache_line_bytes / std::int64_t(size_of(array.dtype()));
      const std::int64_t lines =
          gem::ceil_divide(records * *array.shape()[1].as_integer(), per_line);
      const Index line{lines};
      most_lines = std::max(most_lines, lines);
      streams.push_back({line, gem::indexed(array, {(Expr{steps.index} + ahead) * records,
                                                    Expr{line} * per_line})});
    }
  });
  return most_lines > 2 ? streams : std::vector<Stream>{};
}

}  // namespace

Kernel prefetch_records(Kernel kernel) {
  for (Statement& statement : kernel.body) {
    auto* steps = std::get_if<Loop>(&statement);
    if (steps == nullptr || !has_run_time_extent(*steps)) continue;
    const auto is_regular = [](const Statement& inner) {
      const auto* loop = std::get_if<Loop>(&inner);
      return loop == nullptr || is_only_if(*loop) || !holds_run_time_extent(*loop);
    };
    if (!std::ranges::all_of(steps->body, is_regular) || record_streams(*steps, 1).empty()) {
      continue;
    }
    Spreader spreader{*steps, 1};
    std::vector<Stream> streams = record_streams(*steps, spreader.steps_ahead());
    // Where the data may be in the last cache, fetching would only take turns from the loads.
    constexpr std::int64_t cached_lines = (16 << 20) / cache_line_bytes;
    std::int64_t lines = 0;
    for (const Stream& stream : streams) lines += *stream.which.extent().as_integer();
    spreader.run(std::move(streams), Expr{cached_lines / lines} < steps->index.extent());
  }
  return kernel;
}

Kernel prefetch_items(Kernel kernel, int lanes, const std::vector<std::string>& shared) {
  Prefetcher{std::get<Loop>(kernel.body.front()), lanes, shared}.run();
  return kernel;
}

}  // namespace gemcut::impero
