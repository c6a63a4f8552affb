// Lays out the arrays in local memory, by counting the bank conflicts of a group's first warps.
#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/device/local_layout.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/memory/liveness.hpp>
#include <gemcut/impero/rewrite.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {
namespace {

/// One for each axis.
using Steps = std::vector<std::int64_t>;

/// The distinct entries that the work-items of one turn ask for, up to a common shift.
using Request = std::set<Steps>;

/// With how often each is made.
using Requests = std::map<Request, double>;

/// Local memory serves a row of this many bytes in a turn, from any depth in each bank.
constexpr std::int64_t row_of_banks = 128;

std::int64_t banks_for(const Expr& array) {
  return std::min<std::int64_t>(row_of_banks / std::int64_t(size_of(array.dtype())), warp_size);
}

/// A subscript that is not affine in an index counts as the same for all of its values.
void add_requests(const Expr& access, const Indices& nest, double runs, Requests& requests) {
  constexpr double sampled = 2.0 * warp_size;
  const std::span subscripts = gem::subscripts_of(access);
  const std::int64_t banks = banks_for(gem::array_of(access));
  const double volume = gem::expected_volume(nest);
  std::vector<Steps> entries(std::size_t(std::min(volume, sampled)), Steps(subscripts.size()));
  std::int64_t period = 1;
  for (const Index& index : nest | std::views::reverse) {
    if (period >= std::ssize(entries)) break;
    const auto extent = std::int64_t(gem::expected_extent(index));
    for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
      const std::int64_t step = gem::stride(subscripts[axis], index).value_or(0);
      for (std::int64_t k = 0; k < std::ssize(entries); ++k) {
        entries[k][axis] += step * (k / period % extent);
      }
    }
    period *= extent;
  }
  for (const auto& turn : entries | std::views::chunk(banks)) {
    requests[{turn.begin(), turn.end()}] += runs * volume / double(entries.size());
  }
}

double turns_for(const Requests& requests, const Steps& strides, std::int64_t banks) {
  double turns = 0;
  for (const auto& [request, count] : requests) {
    std::array<int, warp_size> depths{};
    for (const Steps& entry : request) {
      const std::int64_t offset =
          std::inner_product(entry.begin(), entry.end(), strides.begin(), std::int64_t{0});
      ++depths.at((offset % banks + banks) % banks);
    }
    turns += count * std::ranges::max(depths);
  }
  return turns;
}

struct LocalLayout {
  double turns = 0;
  std::int64_t entries = 1;
  Steps strides{};

  bool operator<(const LocalLayout& other) const {
    return std::pair{turns, entries} < std::pair{other.turns, other.entries};
  }
};

/// For each order of the axes, it changes one axis's padding at a time while that helps.
LocalLayout best_layout(const Expr& array, const Requests& requests) {
  constexpr int most_orders = 24;
  const std::int64_t banks = banks_for(array);
  const gem::Shape& shape = array.shape();
  Steps order(shape.size());
  std::ranges::iota(order, 0);
  const auto layout_with = [&](const Steps& pads) {
    LocalLayout layout{.strides = pads};
    for (const std::int64_t axis : order | std::views::reverse) {
      layout.strides[axis] = layout.entries + pads[axis];
      layout.entries = layout.strides[axis] * *shape[axis].as_integer();
    }
    layout.turns = layout.entries > padded_entries(array)
                       ? HUGE_VAL
                       : turns_for(requests, layout.strides, banks);
    return layout;
  };
  const LocalLayout ideal{std::ranges::fold_left(requests | std::views::values, 0.0, std::plus{}),
                          std::int64_t(constant_factor(array))};

  LocalLayout best = layout_with(Steps(shape.size()));
  for (int tried = 0; tried < most_orders && ideal < best; ++tried) {
    Steps pads(shape.size());
    LocalLayout own = layout_with(pads);
    for (const std::int64_t axis : order | std::views::reverse | std::views::drop(1)) {
      for (Steps other = pads; own.turns > ideal.turns && ++other[axis] < banks;) {
        if (LocalLayout layout = layout_with(other); layout < own) {
          own = std::move(layout);
          pads = other;
        }
      }
    }
    best = std::min(best, own);
    if (!std::ranges::next_permutation(order).found) break;
  }
  return best;
}

/// With the times that each is made. A block's equal loads are made once.
void for_each_access(const Block& block, double runs,
                     const std::function<void(const Expr& access, double runs)>& visit) {
  gem::ExprSet seen;
  for (const Statement& statement : block) {
    if (const auto* loop = std::get_if<Loop>(&statement)) {
      for_each_access(loop->body, runs * expected_runs(loop->index), visit);
    } else if (const auto* store = std::get_if<Store>(&statement)) {
      for (const Expr& access : accesses_of(*store)) {
        if (seen.insert(access).second) visit(access, runs);
      }
    }
  }
}

gem::ExprMap<Requests> requests_in(const Kernel& kernel, const gem::ExprSet& arrays) {
  gem::ExprMap<Requests> requests;
  for_each_nest(kernel.body, [&](const Loop& groups) {
    for_each_nest(innermost(groups).body, [&](const Loop& nest) {
      for_each_access(innermost(nest).body, 1, [&](const Expr& access, double runs) {
        const Expr& array = gem::array_of(access);
        if (arrays.contains(array)) add_requests(access, indices_of(nest), runs, requests[array]);
      });
    });
  });
  return requests;
}

}  // namespace

std::int64_t padded_entries(const Expr& array) {
  const auto entries = std::int64_t(constant_factor(array));
  return entries + gem::ceil_divide(entries, 8);
}

Kernel lay_out_local_arrays(Kernel kernel) {
  gem::ExprMap<std::int64_t> buffers;
  gem::ExprSet arrays;
  for_each<Allocate>(kernel.body, [&](const Allocate& allocate) {
    if (allocate.space == Allocate::Space::local) buffers[allocate.array] = 1;
    if (allocate.home && buffers.contains(gem::array_of(*allocate.home))) {
      arrays.insert(allocate.array);
    }
  });

  gem::ExprMap<Requests> requests = requests_in(kernel, arrays);
  gem::ExprMap<std::pair<Expr, Steps>> flat;
  for_each<Allocate>(kernel.body, [&](Allocate& allocate) {
    const Expr array = allocate.array;
    if (!arrays.contains(array)) return;
    LocalLayout layout = best_layout(array, requests[array]);
    std::int64_t& entries = buffers.at(gem::array_of(*allocate.home));
    entries = std::max(entries, layout.entries);
    allocate.array = reshaped(array, {layout.entries});
    flat.emplace(array, std::pair{allocate.array, std::move(layout.strides)});
  });

  // A buffer keeps only the room for padding that its arrays use.
  const auto trimmed = [&](const Expr& buffer) { return reshaped(buffer, {buffers.at(buffer)}); };
  for_each<Allocate>(kernel.body, [&](Allocate& allocate) {
    if (buffers.contains(allocate.array)) allocate.array = trimmed(allocate.array);
    if (allocate.home && buffers.contains(gem::array_of(*allocate.home))) {
      allocate.home = trimmed(gem::array_of(*allocate.home))(0);
    }
  });
  rewrite_in(kernel.body, [&](const Expr& node) {
    const auto found = is_access(node) ? flat.find(gem::array_of(node)) : flat.end();
    if (found == flat.end()) return node;
    const auto& [array, strides] = found->second;
    Expr offset = 0;
    for (const auto& [stride, subscript] : std::views::zip(strides, gem::subscripts_of(node))) {
      offset = offset + stride * subscript;
    }
    return gem::indexed(array, Exprs{gem::Affine{offset}.to_expr()});
  });
  return kernel;
}

}  // namespace gemcut::impero
