// Carries out the vector lanes and the register tiles that earlier passes chose.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/copy_body.hpp>
#include <gemcut/impero/dependence.hpp>
#include <gemcut/impero/unroll_and_jam.hpp>

namespace gemcut::impero {
namespace {

/// Interleaves copies of one block statement by statement, so that they share its loops.
Block zip(std::vector<Block> copies) {
  Block result;
  for (std::size_t i = 0; i < copies.front().size(); ++i) {
    if (const auto* first = std::get_if<Loop>(&copies.front()[i])) {
      std::vector<Block> bodies;
      for (Block& copy : copies) bodies.push_back(std::move(std::get<Loop>(copy[i]).body));
      result.emplace_back(Loop{first->index, zip(std::move(bodies))});
    } else {
      for (Block& copy : copies) result.push_back(std::move(copy[i]));
    }
  }
  return result;
}

Expr pairwise_sum(std::span<const Expr> terms) {
  if (terms.size() == 1) return terms.front();
  return pairwise_sum(terms.first(terms.size() / 2)) +
         pairwise_sum(terms.subspan(terms.size() / 2));
}

/// Whether the loop reads nothing from outside that it writes, so that an iteration may be
/// repeated.
bool may_run_twice(const Loop& loop) {
  const gem::ExprSet privates = allocated_in(loop.body);
  gem::ExprSet read;
  gem::ExprSet written;
  for_each_statement(loop.body, [&](const Statement& statement) {
    const auto [reads, writes] = effects_of(statement);
    for (const Expr& access : reads) read.insert(gem::array_of(access));
    for (const Expr& access : writes) written.insert(gem::array_of(access));
  });
  return std::ranges::none_of(written, [&](const Expr& array) {
    return read.contains(array) && !privates.contains(array);
  });
}

class Jammer {
 public:
  explicit Jammer(Kernel& kernel) : kernel_(kernel) {}

  Block expand(Block block) {
    Block result;
    for (Statement& statement : block) {
      if (auto* loop = std::get_if<Loop>(&statement)) {
        loop->body = expand(std::move(loop->body));
        append(result, expand(std::move(*loop)));
      } else {
        result.push_back(std::move(statement));
      }
    }
    return result;
  }

 private:
  Block expand(Loop loop) {
    const Expr extent = gem::clamped_extent(loop.index.extent());
    const std::int64_t step = std::int64_t{loop.lanes} * loop.jam;
    if (step == 1 && !extent.is_filled_with(1)) return {std::move(loop)};
    const Expr tiles = gem::floor_divide(extent, step);
    Block result = section(loop, 0, tiles, step);
    const Expr done = tiles * step;
    if (const auto left = (extent - done).as_integer()) {
      if (*left > 0) append(result, section(loop, done, 1, *left));
      return result;
    }
    append(result, remainder(loop, extent, done));
    return result;
  }

  /// What is left of a run-time extent: single vectors, and then one iteration at a time. If that
  /// does no harm, a last vector that overlaps the one before takes the place of those iterations.
  Block remainder(const Loop& loop, const Expr& extent, Expr done) {
    Block result;
    const Expr vectors = gem::floor_divide(extent, loop.lanes);
    if (loop.lanes > 1 && loop.jam > 1) {
      const Expr left = vectors - gem::floor_divide(extent, loop.lanes * loop.jam) * loop.jam;
      result = section(loop, done, left, loop.lanes);
      done = vectors * loop.lanes;
    }
    Expr left = extent - done;
    if (loop.lanes > 1 && may_run_twice(loop)) {
      const Expr is_short = extent < loop.lanes;
      const Expr runs = gem::conditional(is_short, 0, gem::conditional(done < extent, 1, 0));
      append(result, section(loop, extent - loop.lanes, runs, loop.lanes));
      left = gem::conditional(is_short, extent, 0);
      done = 0;
    }
    const Index rest{left, loop.index.name()};
    result.emplace_back(Loop{rest, copy_body(loop, done + rest, kernel_)});
    return result;
  }

  /// Runs `tiles` tiles of `size` iterations each, from `start`.
  Block section(const Loop& loop, const Expr& start, const Expr& tiles, std::int64_t size) {
    if (tiles.is_zero()) return {};
    const Index tile{tiles, loop.index.name()};
    const bool runs_once = tiles.is_filled_with(1);
    const Expr first = runs_once ? start : start + Expr{tile} * size;
    Block before;
    Block after;
    std::vector<Block> copies;
    for (std::int64_t offset = 0; offset < size; offset += loop.lanes) {
      if (loop.lanes == 1) {
        copies.push_back(copy_body(loop, first + offset, kernel_));
        continue;
      }
      const Lanes lanes{Index{std::min<std::int64_t>(loop.lanes, size - offset), "l"}, loop.lanes};
      const auto partial_sums = split_sums(loop, lanes, before, after);
      copies.push_back(copy_body(loop, first + offset + lanes.index, kernel_, lanes, partial_sums));
    }
    Block body = zip(std::move(copies));
    append(before, runs_once ? std::move(body) : Block{Loop{tile, std::move(body)}});
    append(before, std::move(after));
    return before;
  }

  /// Gives each running sum a vector of partial sums, which is zeroed before and added up after.
  gem::ExprMap<Expr> split_sums(const Loop& loop, const Lanes& lanes, Block& before, Block& after) {
    gem::ExprMap<Expr> partial_sums;
    for (const Expr& sum : running_sums(loop)) {
      if (!is_real(sum.dtype())) continue;
      const Expr partial = kernel_.new_temporary("sum", {lanes.width}, sum.dtype());
      partial_sums.emplace(sum, partial(lanes.index));
      before.emplace_back(Allocate{partial, Allocate::Space::registers, true});
      before.emplace_back(
          Store{partial(lanes.index), gem::zeros({}, sum.dtype()), Store::Mode::assign, lanes});
      Exprs terms;
      for (std::int64_t l = 0; l < *lanes.index.extent().as_integer(); ++l) {
        terms.push_back(partial(l));
      }
      after.emplace_back(Store{sum, pairwise_sum(terms), Store::Mode::add});
    }
    return partial_sums;
  }

  Kernel& kernel_;
};

/// A line on what a nest at the top level computes, and how.
std::string summary(const Loop& nest) {
  std::string loops;
  const auto describe = [&](const Loop& loop) {
    const auto extent = loop.index.extent().as_integer();
    loops += fmt::format("{}{}", loops.empty() ? "" : ", ", loop.index.name());
    if (extent) loops += fmt::format(" < {}", *extent);
    if (loop.lanes > 1) loops += fmt::format(" in {} lanes", loop.lanes);
    if (loop.jam > 1) loops += fmt::format(" by {}", loop.jam);
  };
  describe(nest);
  for_each<Loop>(nest.body, describe);
  std::string outputs;
  gem::ExprSet seen;
  for_each<Store>(nest.body, [&](const Store& store) {
    const Expr& array = gem::array_of(store.target);
    if (!is_temporary(array) && seen.insert(array).second) outputs += " " + array.symbol().name;
  });
  return fmt::format("{} over {}.", outputs.empty() ? "Temporaries" : "Output" + outputs, loops);
}

}  // namespace

Kernel unroll_and_jam(Kernel kernel) {
  Block commented;
  for (Statement& statement : kernel.body) {
    if (const auto* nest = std::get_if<Loop>(&statement)) {
      commented.emplace_back(Comment{summary(*nest)});
    }
    commented.push_back(std::move(statement));
  }
  kernel.body = Jammer{kernel}.expand(std::move(commented));
  return kernel;
}

}  // namespace gemcut::impero
