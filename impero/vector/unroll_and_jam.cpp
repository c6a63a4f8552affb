// Carries out the vector lanes and the register tiles that earlier passes chose.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/copy_body.hpp>
#include <gemcut/impero/dependence.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/vector/add_lanes.hpp>
#include <gemcut/impero/vector/unroll_and_jam.hpp>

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

/// Whether an iteration may run twice: it only sets entries, of arrays that the loop does not read.
/// What it adds to `sums` is left out of account.
bool is_repeatable(const Loop& loop, const Exprs& sums) {
  const gem::ExprSet privates = allocated_in(loop.body);
  gem::ExprSet read;
  for_each<Store>(loop.body, [&](const Store& store) {
    for (const Expr& load : loads_of(store)) read.insert(gem::array_of(load));
  });
  bool is = true;
  for_each<Store>(loop.body, [&](const Store& store) {
    const Expr& array = gem::array_of(store.target);
    const bool is_sum = is_real(array.dtype()) && std::ranges::contains(sums, store.target);
    is = is && (privates.contains(array) || is_sum ||
                (store.mode == Store::Mode::assign && !read.contains(array)));
  });
  return is;
}

/// Some iterations that run as one vector.
struct Piece {
  std::int64_t offset;
  std::int64_t count;
  int width;
  std::int64_t repeated = 0;  ///< How many of them, at the start, an earlier piece has run.
};

/// Expands one loop, whose body is expanded already.
class LoopJammer {
 public:
  /// If `is_exact`, no lane is idle: a remainder overlaps the vector before it, or has narrower
  /// ones.
  LoopJammer(const Loop& loop, bool is_exact, Kernel& kernel)
      : loop_(loop),
        sums_(loop.lanes > 1 ? running_sums(loop) : Exprs{}),
        is_exact_(is_exact),
        kernel_(kernel) {}

  Block expand() {
    const Expr extent = gem::clamped_extent(loop_.index.extent());
    const std::int64_t step = std::int64_t{loop_.lanes} * loop_.jam;
    Expr done = run_tiles(0, gem::floor_divide(extent, step), step);
    if (const auto left = (extent - done).as_integer()) {
      if (*left > 0) run_tiles(done, 1, *left);
      add_up();
      return std::move(result_);
    }
    // What is left of a run-time extent runs a vector at a time, and then one iteration at a time.
    // If that does no harm, a last vector that overlaps the one before takes the place of those.
    if (loop_.jam > 1 && loop_.lanes > 1) {
      run_tiles(done, gem::floor_divide(extent - done, loop_.lanes), loop_.lanes);
      done = gem::floor_divide(extent, loop_.lanes) * loop_.lanes;
    }
    add_up();
    Expr left = extent - done;
    if (loop_.lanes > 1 && is_repeatable(loop_, {})) {
      const Expr is_short = extent < loop_.lanes;
      run_tiles(extent - loop_.lanes,
                gem::conditional(is_short, 0, gem::conditional(done < extent, 1, 0)), loop_.lanes);
      left = gem::conditional(is_short, extent, 0);
      done = 0;
    }
    const Index rest = Index::ragged(left, loop_.index.name());
    result_.emplace_back(Loop{rest, copy_body(loop_, done + rest, kernel_)});
    return std::move(result_);
  }

 private:
  std::vector<Piece> pieces_of(std::int64_t size) const {
    const int lanes = loop_.lanes;
    std::vector<Piece> pieces;
    for (std::int64_t offset = 0; offset < size; offset += pieces.back().count) {
      const std::int64_t left = size - offset;
      const auto narrower = static_cast<int>(std::bit_floor(std::uint64_t(left)));
      if (left >= lanes || !is_exact_) {
        pieces.push_back({offset, std::min<std::int64_t>(lanes, left), lanes});
      } else if (loop_.index.extent().as_integer() > lanes && is_repeatable(loop_, sums_)) {
        pieces.push_back({size - lanes, lanes, lanes, lanes - left});
      } else {
        pieces.push_back({offset, narrower, narrower});
      }
    }
    return pieces;
  }

  /// Runs `tiles` tiles of `size` iterations each from `start`, and gives how many that makes.
  Expr run_tiles(const Expr& start, const Expr& tiles, std::int64_t size) {
    if (tiles.is_zero()) return 0;
    const Index tile = Index::ragged(tiles, loop_.index.name());
    const bool runs_once = tiles.is_filled_with(1);
    const Expr first = runs_once ? start : start + Expr{tile} * size;
    std::vector<Block> copies;
    for (const Piece& piece : pieces_of(size)) {
      copies.push_back(piece.width == 1 ? copy_body(loop_, first + piece.offset, kernel_)
                                        : in_lanes(first, piece, runs_once ? 0 : copies.size()));
    }
    Block body = zip(std::move(copies));
    append(result_, runs_once ? std::move(body) : Block{Loop{tile, std::move(body)}});
    if (!is_exact_) add_up();
    return tiles * size;
  }

  Block in_lanes(const Expr& first, const Piece& piece, std::size_t chain) {
    const Lanes lanes{Index{piece.count, "l"}, piece.width};
    gem::ExprMap<Expr> redirected;
    for (const Expr& sum : sums_) {
      if (is_real(sum.dtype())) {
        redirected.emplace(sum, partial_sum(sum, lanes, chain)(lanes.index));
      }
    }
    Block body = copy_body(loop_, first + piece.offset + lanes.index, kernel_, lanes, redirected);
    for_each<Store>(body, [&](Store& store) {
      const auto is_target = [&](const auto& entry) { return entry.second == store.target; };
      if (piece.repeated == 0 || std::ranges::none_of(redirected, is_target)) return;
      std::vector<double> is_new(piece.count, 1);
      std::fill_n(is_new.begin(), piece.repeated, 0);
      const gem::DType dtype = store.value.dtype();
      store.value = conditional(0 < gem::literal({piece.count}, is_new, dtype)(lanes.index),
                                store.value, gem::zeros({}, dtype));
    });
    return body;
  }

  /// A vector of partial sums, which is zeroed here. Without idle lanes, the pieces of one `chain`
  /// and one width share it.
  Expr partial_sum(const Expr& sum, const Lanes& lanes, std::size_t chain) {
    for (const Partial& partial : partials_) {
      if (is_exact_ && partial.sum == sum && partial.chain == chain &&
          partial.lanes.width == lanes.width) {
        return partial.vector;
      }
    }
    Expr vector = kernel_.new_temporary("sum", {lanes.width}, sum.dtype());
    partials_.push_back({sum, vector, lanes, chain});
    result_.emplace_back(Allocate{vector, Allocate::Space::registers, true});
    result_.emplace_back(
        Store{vector(lanes.index), gem::zeros({}, sum.dtype()), Store::Mode::assign, lanes});
    return vector;
  }

  void add_up() {
    for (const auto& [sum, vector, lanes, chain] : partials_) {
      if (!is_exact_ || chain == 0) continue;
      result_.emplace_back(Store{partial_sum(sum, lanes, 0)(lanes.index), vector(lanes.index),
                                 Store::Mode::add, lanes});
    }
    for (const auto& [sum, vector, lanes, chain] : std::exchange(partials_, {})) {
      if (is_exact_ && chain > 0) continue;
      result_.emplace_back(
          Store{sum, sum_of_lanes(vector, *lanes.index.extent().as_integer()), Store::Mode::add});
    }
  }

  struct Partial {
    Expr sum;
    Expr vector;
    Lanes lanes;
    std::size_t chain;
  };

  const Loop& loop_;
  Exprs sums_;
  bool is_exact_;
  Kernel& kernel_;
  Block result_;
  std::vector<Partial> partials_;
};

/// Whether a loop runs once, and no extent inside it needs its index.
bool can_be_dropped(const Loop& loop) {
  if (!loop.index.extent().is_filled_with(1)) return false;
  bool can = true;
  for_each<Loop>(loop.body, [&](const Loop& inner) {
    can = can && depends_only_on_sizes(inner.index.extent());
  });
  return can;
}

void expand(Statement statement, bool is_exact, Kernel& kernel, Block& result) {
  auto* loop = std::get_if<Loop>(&statement);
  if (loop != nullptr) {
    for (Statement& inner : std::exchange(loop->body, {})) {
      expand(std::move(inner), is_exact, kernel, loop->body);
    }
  }
  if (loop == nullptr || (loop->lanes * loop->jam == 1 && !can_be_dropped(*loop))) {
    result.push_back(std::move(statement));
  } else {
    append(result, LoopJammer{*loop, is_exact, kernel}.expand());
  }
}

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
  for (Statement& statement : std::exchange(kernel.body, {})) {
    const auto* nest = std::get_if<Loop>(&statement);
    if (nest != nullptr) kernel.body.emplace_back(Comment{summary(*nest)});
    const bool is_exact = nest != nullptr && holds_run_time_extent(*nest);
    expand(std::move(statement), is_exact, kernel, kernel.body);
  }
  return kernel;
}

}  // namespace gemcut::impero
