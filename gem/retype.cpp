// Changes the dtypes throughout a graph. All but leaves and casts follow from their operands.
#include <gemcut/gem/retype.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {

Exprs retype(const Exprs& roots, const std::function<DType(DType)>& new_dtype) {
  return rewrite(roots, [&](const Expr& node) {
    const DType dtype = new_dtype(node.dtype());
    if (dtype == node.dtype()) return node;
    if (node.op() == Op::literal) return literal(node.shape(), node.values(), dtype);
    if (node.op() == Op::variable) return variable(node.symbol(), node.shape(), dtype);
    if (node.op() == Op::delta) return delta(node.operand(0), node.operand(1), dtype);
    return cast(node.op() == Op::cast ? node.operand(0) : node, dtype);
  });
}

}  // namespace gemcut::gem
