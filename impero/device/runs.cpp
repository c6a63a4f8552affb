// Gives each work-item of a CPU device a run of iterations.
#include <algorithm>

#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/runs.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/rewrite.hpp>

namespace gemcut::impero {

Kernel split_into_runs(Kernel kernel, std::int64_t length) {
  for_each_nest(kernel.body, [&](Loop& loop) {
    constexpr double least_work = 2e4;
    const std::int64_t own =
        length > 0 ? length : std::int64_t(least_work / std::max(weight_of(loop.body), 1.0));
    const Expr count = gem::clamped_extent(loop.index.extent());
    if (own <= 1 || count.is_filled_with(1)) return;
    const Index run{tile_count(count, own), "run"};
    const Index step = tile_index(own, count - Expr{run} * own, loop.index.name());
    substitute_in(loop.body, loop.index, Expr{run} * own + step);
    loop = {run, {Loop{step, std::move(loop.body)}}, Loop::Role::work_item};
  });
  bool follows_one = false;
  for (Statement& statement : std::exchange(kernel.body, {})) {
    if (is_loop(statement) && std::exchange(follows_one, true)) {
      kernel.body.emplace_back(Barrier{Barrier::Scope::global});
    }
    kernel.body.push_back(std::move(statement));
  }
  return kernel;
}

}  // namespace gemcut::impero
