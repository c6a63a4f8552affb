// Perfect nests of the loops that a device runs at the same time.
#include <algorithm>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/device/nest.hpp>

namespace gemcut::impero {

double expected_runs(const Index& index) {
  const Expr& extent = index.extent();
  if (extent.op() != gem::Op::conditional) return gem::expected_extent(index);
  const std::int64_t most = std::max(extent.operand(1).as_integer().value_or(0),
                                     extent.operand(2).as_integer().value_or(0));
  return most > 0 ? double(most) : gem::expected_extent(index);
}

Indices indices_of(const Loop& nest) {
  Indices indices{nest.index};
  for (const Loop *loop = &nest, *last = &innermost(nest); loop != last;) {
    loop = &std::get<Loop>(loop->body.front());
    indices.push_back(loop->index);
  }
  return indices;
}

Loop nest_of(const Indices& indices, Block body, Loop::Role role) {
  if (indices.empty()) return {Index{1, "once"}, std::move(body), role};
  for (std::size_t k = indices.size() - 1; k > 0; --k) {
    Loop loop{indices[k], std::exchange(body, {}), role};
    body.emplace_back(std::move(loop));
  }
  return {indices.front(), std::move(body), role};
}

Expr volume_of(const Indices& indices) {
  Expr volume = 1;
  for (const Index& index : indices) volume = volume * gem::clamped_extent(index.extent());
  return volume;
}

double weight_of(const Block& block) {
  double weight = 0;
  for (const Statement& statement : block) {
    if (const auto* store = std::get_if<Store>(&statement)) weight += 1 + operations_of(*store);
    if (const auto* loop = std::get_if<Loop>(&statement)) {
      weight += expected_runs(loop->index) * weight_of(loop->body);
    }
  }
  return weight;
}

}  // namespace gemcut::impero
