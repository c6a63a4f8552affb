// Picks register tiles by a model of a core that starts two loads and two fused multiply-adds a
// cycle, the latter with a latency of four.
#include <algorithm>
#include <array>
#include <cmath>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/cost.hpp>
#include <gemcut/impero/dependence.hpp>
#include <gemcut/impero/memory/placement.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/vector/register_tile.hpp>

namespace gemcut::impero {
namespace {

using gem::Op;

constexpr double ports = 2;
constexpr double latency = 4;
constexpr int longest_side = 8;
/// The integer registers that are left for rows whose distances are known only at run time.
constexpr int row_pointers = 10;
/// Of the operations written out for one tile. The C compiler's time grows with them.
constexpr double code_budget = 320;

/// What each of those must save in a call, to be worth that time and its room in the caches.
constexpr double cycles_per_written_operation = 0.2;

/// The straight-line part of one loop's body, for one iteration of the tiled loops.
struct Stretch {
  double runs = 1;
  double operations = 0;
  int accumulators = 0;
  int rows = 0;  ///< Of those that need a pointer each, the ones that have the outer index.
  std::array<std::array<double, 2>, 2>
      accesses{};  ///< By whether they have the outer, the inner index.
};

/// The start of an access's row, if the rows' distances are known only at run time.
std::optional<Expr> start_of_row(const Expr& access) {
  const gem::Shape& shape = gem::array_of(access).shape();
  if (shape.size() < 2 || shape.back().as_integer()) return std::nullopt;
  Exprs operands = access.operands();
  operands.back() = 0;
  return gem::rebuild(access, operands);
}

class TileModel {
 public:
  /// `outer` may be null.
  TileModel(const Loop* outer, const Loop& inner)
      : outer_(outer), inner_(inner), privates_(allocated_in(inner.body)) {
    survey(inner, 1);
  }

  std::pair<int, int> best_tile(int registers, bool may_jam_outer) const {
    const int fewest_rows = outer_ != nullptr ? outer_->jam : 1;
    // Items that share no load would only break up each other's streams, and a processor overlaps
    // their short sums by itself.
    const auto shares = [](const Stretch& s) { return s.accesses[0][0] + s.accesses[0][1] > 0; };
    if (outer_ != nullptr && has_run_time_extent(*outer_) && !holds_run_time_extent(inner_)) {
      may_jam_outer = may_jam_outer && std::ranges::any_of(stretches_, shares);
    }
    const double most_rows = outer_ != nullptr && may_jam_outer
                                 ? std::min<double>(longest_side, steps(*outer_))
                                 : fewest_rows;
    std::pair best{fewest_rows, 1};
    // Without a sum there is no latency to hide, and a run-time extent may be too short for a tile.
    const bool is_stream = stretches_.size() == 1 && !inner_.index.extent().as_integer();
    // A side may be a little longer if that leaves no remainder, which could not hide the latency.
    const double most_columns = is_stream                           ? 1
                                : steps(inner_) <= longest_side + 2 ? steps(inner_)
                                                                    : longest_side;
    for (int b = 1; b <= most_columns; ++b) {
      for (int a = fewest_rows; a <= most_rows; ++a) {
        constexpr double worthwhile = 0.97;
        if (fits(a, b, registers) &&
            total_cycles(a, b) < worthwhile * total_cycles(best.first, best.second)) {
          best = {a, b};
        }
      }
    }
    return best;
  }

 private:
  static double steps(const Loop& loop) {
    return std::ceil(gem::expected_extent(loop.index) / loop.lanes);
  }

  void survey(const Loop& loop, double runs) {
    Stretch stretch{.runs = runs};
    if (&loop != &inner_) stretch.accumulators = int(count_accumulators(loop));
    gem::ExprSet seen;
    gem::ExprSet rows;
    for (const Statement& statement : loop.body) {
      if (const auto* inner = std::get_if<Loop>(&statement)) {
        survey(*inner, runs * gem::expected_extent(inner->index));
      }
      const auto* store = std::get_if<Store>(&statement);
      if (store == nullptr) continue;
      stretch.operations += operations_of(*store);
      for (const Expr& access : accesses_of(*store)) {
        const bool is_private = privates_.contains(gem::array_of(access));
        if ((is_private && access.op() != Op::indexed) || !seen.insert(access).second) continue;
        const bool in_outer = is_private || (outer_ != nullptr && access.depends_on(outer_->index));
        ++stretch.accesses.at(in_outer).at(is_private || access.depends_on(inner_.index));
        if (const auto row = start_of_row(access); row && in_outer) rows.insert(*row);
      }
    }
    stretch.rows = int(rows.size());
    stretches_.push_back(stretch);
  }

  static std::size_t count_accumulators(const Loop& loop) {
    gem::ExprSet sums;
    for_each<Store>(loop.body, [&](const Store& store) {
      if (store.mode == Store::Mode::add) sums.insert(store.target);
    });
    return sums.size();
  }

  bool fits(int a, int b, int registers) const {
    const auto spills = [&](const Stretch& s) {
      return s.accumulators * a * b + a + b + 1 > registers ||
             (outer_ != nullptr && a > outer_->jam && s.rows * a > row_pointers);
    };
    return std::ranges::none_of(stretches_, spills) && code() * a * b <= code_budget;
  }

  /// The operations and accesses that are written out for each iteration in a tile.
  double code() const {
    double total = 0;
    for (const Stretch& stretch : stretches_) total += stretch.operations + stretch.accesses[1][1];
    return total;
  }

  double cycles(double a, double b) const {
    double total = 0;
    for (const auto& [runs, operations, accumulators, rows, accesses] : stretches_) {
      const double memory =
          accesses[0][0] + accesses[1][0] * a + accesses[0][1] * b + accesses[1][1] * a * b;
      const double busy =
          std::max({operations * a * b / ports, memory / ports, accumulators > 0 ? latency : 0});
      // The ports are never quite full, so fewer loads and branches still help a little.
      total += runs * (busy + 0.1 * memory + 1);
    }
    return a * b == 0 ? 0 : total;
  }

  double total_cycles(double a, double b) const {
    const double rows = outer_ != nullptr ? steps(*outer_) : 1;
    const auto row = [&](double height) {
      return std::floor(steps(inner_) / b) * cycles(height, b) +
             cycles(height, std::fmod(steps(inner_), b));
    };
    // The remainders are written out too.
    const double copies = (a + std::fmod(rows, a)) * (b + std::fmod(steps(inner_), b));

    return std::floor(rows / a) * row(a) + row(std::fmod(rows, a)) +
           cycles_per_written_operation * copies * code();
  }

  const Loop* outer_;
  const Loop& inner_;
  gem::ExprSet privates_;
  std::vector<Stretch> stretches_;
};

void split_terms(const Expr& target, const Expr& value, std::vector<Store>& terms) {
  if (value.op() != Op::add) {
    terms.push_back({target, value, Store::Mode::add});
    return;
  }
  for (const Expr& term : value.operands()) split_terms(target, term, terms);
}

/// Makes each product its own multiply-add, and puts those that share an operand side by side, so
/// that few operands are live at once. With few accumulators, the long chains would be slower.
void chain_products(Loop& sum, int copies) {
  std::vector<Store> terms;
  for (const Statement& statement : sum.body) {
    const auto* store = std::get_if<Store>(&statement);
    if (store == nullptr || store->mode != Store::Mode::add) return;
    split_terms(store->target, store->value, terms);
  }
  if (double(sum.body.size()) * copies < ports * latency) return;
  gem::ExprMap<std::pair<int, int>> ranks;  // Of each operand: minus its uses, then its first use.
  for (const Store& term : terms) {
    for (const Expr& load : loads_of(term)) {
      --ranks.try_emplace(load, 0, ranks.size()).first->second.first;
    }
  }
  std::ranges::stable_sort(terms, {}, [&](const Store& term) {
    std::pair best{0, 0};
    for (const Expr& load : loads_of(term)) best = std::min(best, ranks.at(load));
    return best;
  });
  sum.body.assign_range(terms);
}

std::vector<Loop*> loops_in(Block& block) {
  std::vector<Loop*> loops;
  for (Statement& statement : block) {
    if (auto* loop = std::get_if<Loop>(&statement)) loops.push_back(loop);
  }
  return loops;
}

/// `outer` is the loop directly around `loop`, if it is independent. Only the busiest loop in it
/// `may_jam_outer`; the others take that as it is. A long nest has a run-time extent.
void tile(Loop* outer, bool may_jam_outer, Loop& loop, const Target& target, bool is_long) {
  if (is_only_if(loop)) return;
  std::vector<Loop*> inside = loops_in(loop.body);
  if (outer == nullptr && inside.empty() && has_run_time_extent(loop)) return;  // A stream.
  const bool independent = dependence_of(loop) == Dependence::none;
  bool holds_only_sums = true;
  for_each<Loop>(loop.body, [&](const Loop& inner) {
    holds_only_sums = holds_only_sums && dependence_of(inner) == Dependence::reduction;
  });
  if (!independent || !holds_only_sums) {
    std::ranges::stable_sort(inside, std::greater{}, [](const Loop* inner) {
      return gem::expected_extent(inner->index) * total_over_runs(inner->body, operations_of);
    });
    // Jamming a loop multiplies its arrays.
    bool may_jam = loop.lanes * stack_bytes(loop.body) <= double(target.level1_bytes) / 2;
    // It multiplies its own statements too, which streams of data would push out of the caches.
    double own_code = 0;
    for (const Statement& statement : loop.body) {
      if (const auto* store = std::get_if<Store>(&statement); store != nullptr && is_long) {
        own_code += operations_of(*store);
      }
    }
    may_jam = may_jam && own_code <= code_budget;
    for (Loop* inner : inside) {
      tile(independent ? &loop : nullptr, may_jam && inner == inside.front(), *inner, target,
           is_long);
    }
    return;
  }
  const auto [rows, columns] = TileModel{outer, loop}.best_tile(target.registers, may_jam_outer);
  if (outer != nullptr) outer->jam = rows;
  loop.jam = columns;
  for (Loop* sum : inside) chain_products(*sum, rows * columns);
}

/// Whether a sum sweeps many lines of a parameter that are each used once. A processor prefetches
/// those by the stride of each instruction, so the loop had better stay a loop.
bool streams(const Loop& sum, const Indices& around) {
  constexpr int fewest_entries = 128;
  bool found = false;
  for_each<Store>(sum.body, [&](const Store& store) {
    for (const Expr& load : loads_of(store)) {
      const auto stride = gem::stride(gem::flat_offset(load), sum.index);
      found = found ||
              (!is_temporary(gem::array_of(load)) && gem::includes(load.free_indices(), around) &&
               double(stride.value_or(0)) * gem::expected_extent(sum.index) >= fewest_entries);
    }
  });
  return found;
}

/// In a nest of run-time extent: writes out the short sums, and gives a long one that has too few
/// accumulators some more. `copies` is how many of the loop's bodies the tiles around it make.
void unroll_sums(Loop& loop, double copies, const Indices& around) {
  if (is_only_if(loop)) return;
  const std::vector<Loop*> inside = loops_in(loop.body);
  for (Loop* inner : inside) {
    unroll_sums(*inner, copies * loop.jam, gem::concatenate(around, {loop.index}));
  }
  if (!inside.empty() || double(loop.body.size()) > code_budget ||
      dependence_of(loop) != Dependence::reduction) {
    return;
  }
  const double steps = std::ceil(gem::expected_extent(loop.index) / loop.lanes);
  const double code = copies * std::max(total_over_runs(loop.body, operations_of), 1.0);
  if (!has_run_time_extent(loop) && steps * code <= code_budget / 2 && !streams(loop, around)) {
    loop.jam = int(steps);
  } else if (loop.lanes > 1 && steps >= 4 * latency) {
    loop.jam = std::max(int(latency / code), 1);
  }
}

}  // namespace

Kernel register_tile(Kernel kernel, const Target& target) {
  for (Loop* loop : loops_in(kernel.body)) {
    const bool is_long = holds_run_time_extent(*loop);
    tile(nullptr, false, *loop, target, is_long);
    if (is_long) unroll_sums(*loop, 1, {});
  }
  return kernel;
}

}  // namespace gemcut::impero
