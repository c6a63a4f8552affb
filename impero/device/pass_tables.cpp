// Moves tables out of a kernel's source, into parameters.
#include <map>

#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/pass_tables.hpp>
#include <gemcut/impero/rewrite.hpp>

namespace gemcut::impero {

Exprs pass_tables(Kernel& kernel, const gem::ExprSet& kept) {
  const auto reads_one = [&](const Expr& node) {
    return node.op() == gem::Op::indexed && node.operand(0).op() == gem::Op::literal &&
           !kept.contains(node.operand(0));
  };
  std::map<gem::DType, std::vector<gem::Number>> entries;
  gem::ExprMap<std::int64_t> starts;
  rewrite_in(kernel.body, [&](const Expr& node) {
    if (!reads_one(node)) return node;
    std::vector<gem::Number>& all = entries[node.dtype()];
    if (starts.emplace(node.operand(0), std::ssize(all)).second) {
      all.append_range(node.operand(0).values());
    }
    return node;
  });

  Exprs values;
  std::map<gem::DType, Expr> parameters;
  for (const auto& [dtype, all] : entries) {
    values.push_back(gem::literal({std::ssize(all)}, all, dtype));
    const Expr parameter = kernel.new_temporary("tables", values.back().shape(), dtype);
    parameters.emplace(dtype, parameter);
    kernel.parameters.push_back({parameter, Parameter::Intent::in});
  }
  rewrite_in(kernel.body, [&](const Expr& node) {
    if (!reads_one(node)) return node;
    const gem::Affine offset{gem::flat_offset(node) + starts.at(node.operand(0))};
    return gem::indexed(parameters.at(node.dtype()), Exprs{offset.to_expr()});
  });
  return values;
}

}  // namespace gemcut::impero
