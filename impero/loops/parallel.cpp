// What decides whether a loop's iterations run at the same time.
#include <algorithm>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/impero/loops/parallel.hpp>

namespace gemcut::impero {
namespace {

/// A subscript as `step * index + fixed + a number in range`.
struct Window {
  std::int64_t step = 0;
  Expr fixed = 0;
  gem::Range range{};
};

std::optional<Window> window_of(const Expr& subscript, const Index& index) {
  gem::Affine fixed{subscript};
  gem::Affine varying{Expr{std::exchange(fixed.constant, 0)}};
  Window window;
  std::erase_if(fixed.terms, [&](const auto& term) {
    if (depends_only_on_sizes(term.first)) return false;
    if (term.first == index) {
      window.step = term.second;
    } else {
      varying.terms.push_back(term);
    }
    return true;
  });
  const auto range = gem::range_of(varying.to_expr());
  if (!range) return std::nullopt;
  return Window{window.step, fixed.to_expr(), *range};
}

/// Whether, along this axis, each iteration keeps to a stretch of its own.
bool separates(const Exprs& accesses, std::size_t axis, const Index& index) {
  std::optional<Window> all;
  for (const Expr& access : accesses) {
    if (access.op() != gem::Op::indexed) return false;
    const auto window = window_of(access.operand(axis + 1), index);
    if (!window) return false;
    if (!all) all = window;
    all->range = {std::min(all->range.low, window->range.low),
                  std::max(all->range.high, window->range.high)};
    if (window->step != all->step || window->fixed != all->fixed ||
        all->range.high - all->range.low >= std::abs(all->step)) {
      return false;
    }
  }
  return true;
}

/// An extent, halfway through each of the loops that it depends on.
Expr typical(Expr extent) {
  while (!extent.free_indices().empty()) {
    const Index index = extent.free_indices().back();
    extent = gem::substitute(extent, {{index, gem::floor_divide(index.extent() - 1, 2)}});
  }
  return extent;
}

}  // namespace

bool is_parallel(const Loop& loop) {
  const gem::ExprSet privates = allocated_in(loop.body);
  gem::ExprMap<Exprs> accesses;
  gem::ExprSet written;
  for_each_statement(loop.body, [&](const Statement& statement) {
    const auto [reads, writes] = effects_of(statement);
    for (const Expr& access : reads) accesses[gem::array_of(access)].push_back(access);
    for (const Expr& access : writes) {
      accesses[gem::array_of(access)].push_back(access);
      if (!privates.contains(gem::array_of(access))) written.insert(gem::array_of(access));
    }
  });
  return std::ranges::all_of(written, [&](const Expr& array) {
    for (std::size_t axis = 0; axis < array.shape().size(); ++axis) {
      if (separates(accesses.at(array), axis, loop.index)) return true;
    }
    return false;
  });
}

Expr work_of(const Loop& loop) {
  double straight = 0;
  Expr nested = 0.0;
  for (const Statement& statement : loop.body) {
    if (const auto* inner = std::get_if<Loop>(&statement)) {
      nested = nested + work_of(*inner);
      continue;
    }
    if (const auto* store = std::get_if<Store>(&statement)) straight += operations_of(*store);
    const auto [reads, writes] = effects_of(statement);
    for (const Exprs& accesses : {reads, writes}) {
      straight += double(std::ranges::count(accesses, gem::Op::indexed, &Expr::op));
    }
  }
  const Expr extent = typical(loop.index.extent());
  const Expr runs = depends_only_on_sizes(extent) ? gem::cast(extent, gem::DType::float64)
                                                  : Expr{gem::expected_extent(loop.index)};
  return runs * (nested + straight);
}

}  // namespace gemcut::impero
