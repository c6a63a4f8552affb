// Evaluates a graph entry by entry. The interpreter does so on numbers, and `scalarise` on
// expressions; what the tensor nodes mean is written here once for both.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {

/// Holds each node's entries, row-major over its free indices and then its shape.
///
/// A `Domain` has a type `Value` and these members:
///   extent(expr)           the number that an extent stands for
///   leaf(node, position)   an entry of a literal or a variable
///   number(value, dtype)   a constant
///   integer(value)         the value as a subscript, if it is one
///   apply(node, operands)  a function of scalars
///   add(a, b, dtype)       one step of a sum
///   fold(node, totals, terms)  one step of a reduce, in place
///   out_of_bounds(node)    the result of an access that leaves its array
///   admit(node, count)     may throw if so many entries are too many
template <class Domain>
class DenseEvaluator {
 public:
  using Value = typename Domain::Value;
  using Entries = std::vector<Value>;

  explicit DenseEvaluator(Domain& domain) : domain_(domain) {}

  const Entries& evaluate(const Expr& root) {
    const auto is_new = [&](const Expr& node) { return !done_.contains(node); };
    for (const Expr& node : post_order({root}, is_new)) {
      if (is_new(node)) done_.emplace(node, compute(node));
    }
    return done_.at(root);
  }

  Point extents(const Shape& shape) const {
    Point result;
    for (const Expr& extent : shape) result.push_back(domain_.extent(extent));
    return result;
  }

  /// Where a node's entries are, as `indices` vary.
  Point strides(const Indices& indices, const Expr& node) const {
    Point result = strides_along(indices, node.free_indices(), [&](const Index& index) {
      return domain_.extent(index.extent());
    });
    for (std::int64_t& stride : result) stride *= count(node.shape());
    return result;
  }

 private:
  std::int64_t count(const Shape& shape) const {
    const Point numbers = extents(shape);
    return *constant_size(Shape(numbers.begin(), numbers.end()));
  }

  Entries compute(const Expr& node) {
    const Op op = node.op();
    const Indices loops = op == Op::index ? node.free_indices()
                                          : concatenate(node.free_indices(), node.bound_indices());
    domain_.admit(node,
                  double(count(extents_of(node.free_indices()))) * double(count(node.shape())));
    Entries entries;
    if (op == Op::literal || op == Op::variable) {
      for (std::int64_t i = 0, n = count(node.shape()); i < n; ++i) {
        entries.push_back(domain_.leaf(node, static_cast<std::size_t>(i)));
      }
      return entries;
    }
    if (op == Op::index_sum || op == Op::scatter) {
      entries.assign(count(extents_of(node.free_indices())) * count(node.shape()),
                     domain_.number(0.0, node.dtype()));
    }
    if (op == Op::external) {
      throw UnsupportedError("only compiled code can call '" + node.symbol().name + "'");
    }
    for (auto n = op == Op::reduce ? count(extents_of(node.free_indices())) : 0; n > 0; --n) {
      for (const Expr& start : identities_of(node)) {
        entries.push_back(domain_.number(*start.number(), node.dtype()));
      }
    }
    std::vector<std::pair<const Entries*, Point>> sources;
    for (const Expr& e : node.operands()) sources.emplace_back(&done_.at(e), strides(loops, e));
    const Point own = strides(loops, node);
    const Point shape = extents(op == Op::indexed ? node.operand(0).shape() : node.shape());
    Entries operands;
    for (Grid grid{extents(extents_of(loops))}; !grid.done(); grid.advance()) {
      operands.clear();
      for (std::size_t i = op == Op::indexed ? 1 : 0; i < sources.size(); ++i) {
        operands.push_back((*sources[i].first)[grid.offset(sources[i].second)]);
      }
      if (op == Op::index) {
        entries.push_back(domain_.number(grid.point().front(), node.dtype()));
      } else if (op == Op::indexed) {
        const auto position = locate(shape, operands);
        entries.push_back(position ? (*sources[0].first)[grid.offset(sources[0].second) + *position]
                                   : domain_.out_of_bounds(node));
      } else if (op == Op::index_sum) {
        Value& sum = entries[grid.offset(own)];
        sum = domain_.add(sum, operands.front(), node.dtype());
      } else if (op == Op::scatter) {
        const auto position = locate(shape, {operands.begin() + 1, operands.end()});
        if (!position) throw InputError("a scatter writes out of bounds");
        Value& sum = entries[grid.offset(own) + *position];
        sum = domain_.add(sum, operands.front(), node.dtype());
      } else if (op == Op::reduce) {
        domain_.fold(node, std::span{entries}.subspan(grid.offset(own), operands.size()), operands);
      } else if (!node.is_scalar()) {
        entries.append_range(operands);
      } else {
        entries.push_back(domain_.apply(node, operands));
      }
    }
    return entries;
  }

  std::optional<std::size_t> locate(const Point& shape, const Entries& subscripts) const {
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::optional<std::int64_t> subscript = domain_.integer(subscripts[axis]);
      if (!subscript || *subscript < 0 || *subscript >= shape[axis]) return std::nullopt;
      position = position * shape[axis] + *subscript;
    }
    return static_cast<std::size_t>(position);
  }

  Domain& domain_;
  ExprMap<Entries> done_;
};

}  // namespace gemcut::gem
