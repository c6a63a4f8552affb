// What one call of a kernel costs, by counting.
#include <fmt/core.h>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/cost.hpp>

namespace gemcut::impero {

double total_over_runs(const Block& block, const std::function<double(const Store&)>& cost) {
  double sum = 0;
  for (const Statement& statement : block) {
    if (const auto* store = std::get_if<Store>(&statement)) sum += cost(*store);
    if (const auto* loop = std::get_if<Loop>(&statement)) {
      sum += gem::expected_extent(loop->index) * total_over_runs(loop->body, cost);
    }
  }
  return sum;
}

Cost cost_of(const Kernel& kernel) {
  Cost cost;
  cost.scalar_operations =
      total_over_runs(kernel.body, [](const Store& s) { return s.lanes ? 0 : operations_of(s); });
  cost.vector_operations =
      total_over_runs(kernel.body, [](const Store& s) { return s.lanes ? operations_of(s) : 0; });
  gem::ExprSet seen;
  for_each<Store>(kernel.body, [&](const Store& store) {
    for (const Expr& access : accesses_of(store)) {
      const Expr& array = gem::array_of(access);
      if (!seen.insert(array).second) continue;
      const double bytes =
          double(size_of(array.dtype())) * gem::expected_volume(gem::indices_for(array.shape()));
      if (array.op() == gem::Op::literal) cost.table_bytes += bytes;
      if (is_temporary(array)) cost.temporary_bytes += bytes;
    }
  });
  return cost;
}

std::string to_string(const Cost& cost) {
  return fmt::format(
      "{:.0f} scalar operations\n{:.0f} vector operations\n{:.0f} bytes of tables\n{:.0f} bytes of "
      "temporaries\n",
      cost.scalar_operations, cost.vector_operations, cost.table_bytes, cost.temporary_bytes);
}

}  // namespace gemcut::impero
