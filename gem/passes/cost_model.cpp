// The one estimate of run time by which the passes on sums choose between equal expressions.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/passes/cost_model.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {

int CostModel::lanes(DType dtype) const { return std::max(1, vector_bytes / int(size_of(dtype))); }

double CostModel::sweep(const Indices& indices, DType dtype) const {
  double share = 1;
  for (const Index& index : indices) {
    const double extent = std::max(expected_extent(index), 1.0);
    share = std::min(share, std::ceil(extent / lanes(dtype)) / extent);
  }
  return share * expected_volume(indices);
}

double CostModel::cost(const Expr& expr, const ExprSet& given) const {
  const auto is_computed = [&](const Expr& node) {
    return !given.contains(node) && !node.operands().empty();
  };
  const auto is_fused = [&](const Expr& term, std::size_t loops) {
    const Expr& magnitude = term.op() == Op::negate ? term.operand(0) : term;
    return is_computed(magnitude) && magnitude.free_indices().size() == loops &&
           (magnitude.op() == Op::multiply || magnitude.op() == Op::add);
  };
  const Exprs nodes = post_order({expr}, is_computed);
  // What has all the indices of a sum runs inside it, where the summed ones cannot be in the lanes.
  std::map<Indices, Expr> sums;
  for (const Expr& node : nodes) {
    if (node.op() == Op::index_sum && is_computed(node)) {
      sums.emplace(node.operand(0).free_indices(), node);
    }
  }
  double total = 0;
  for (const Expr& node : nodes) {
    const Op op = node.op();
    if (!is_computed(node) || !is_floating(node.dtype()) || !node.is_scalar() || op == Op::negate ||
        op == Op::indexed) {
      continue;
    }
    const std::size_t loops = node.free_indices().size() + node.bound_indices().size();
    const bool adds = op == Op::add || op == Op::index_sum;
    if (adds && std::ranges::any_of(node.operands(), [&](auto& e) { return is_fused(e, loops); })) {
      continue;
    }
    const auto inside = op == Op::index_sum ? sums.end() : sums.find(node.free_indices());
    const Expr& nest =
        inside == sums.end() || inside->second.free_indices().empty() ? node : inside->second;
    total += sweep(nest.free_indices(), node.dtype()) * expected_volume(nest.bound_indices());
  }
  return total;
}

double CostModel::slowdown(double table_bytes) const {
  if (table_bytes > double(level2_bytes)) return std::numeric_limits<double>::infinity();
  return table_bytes > double(level1_bytes) ? 2 : 1;
}

}  // namespace gemcut::gem
