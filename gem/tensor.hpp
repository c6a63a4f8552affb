// Constructors of literals and variables, and of the nodes that trade shape for free indices.
#pragma once

#include <span>
#include <string>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// The most entries that a literal may have.
constexpr std::int64_t max_table_size = std::int64_t{1} << 24;

/// Throws if a table of this shape would be past that limit.
void require_table_size(const Shape& shape);

Expr literal(Number value, DType dtype);
/// A table of constant shape, from its entries in row-major order.
Expr literal(Shape shape, std::vector<Number> values, DType dtype);
Expr literal(Shape shape, std::span<const double> values, DType dtype = DType::float64);
Expr zeros(const Shape& shape, DType dtype = DType::float64);

/// An array that is given, or written, at run time. It is dense and row-major.
Expr variable(std::string name, Shape shape = {}, DType dtype = DType::float64);
Expr variable(Symbol symbol, Shape shape, DType dtype);

/// An extent that is given at run time.
Expr size(std::string name);
inline bool is_run_time_size(const Expr& node) {
  return node.op() == Op::variable && node.symbol().kind == Symbol::Kind::size;
}

/// An array of subscripts. Each call of a kernel checks that its entries lie in [0, bound).
Expr index_array(std::string name, Shape shape, const Expr& bound, DType dtype = DType::int32);

/// `array(subscripts...)`, but a constant subscript out of range is not yet an error: a rewrite may
/// make one in a branch that is never taken.
Expr indexed(const Expr& array, Exprs subscripts);
Expr indexed(const Expr& array, const Indices& subscripts);

/// The tensor whose entry at `axes` is `entry`. It repeats along an axis that `entry` lacks.
Expr component_tensor(const Indices& axes, const Expr& entry);

/// The same tensor as a step of an array program: `place_intermediates` settles its storage, and a
/// temporary or a function that holds it takes its name. Without axes it is just `entry`.
Expr intermediate(const Indices& axes, const Expr& entry, Storage storage = Storage::automatic,
                  std::string name = "");

/// Stacks items of one constant shape along a new first axis.
Expr list_tensor(const Exprs& items);
/// An array of constant shape, from its scalar entries in row-major order.
Expr list_tensor(Shape shape, Exprs entries);

/// The sum of the scalar `term` over the indices. The last one varies fastest.
Expr index_sum(const Indices& indices, const Expr& term);
inline Expr index_sum(const Index& index, const Expr& term) {
  return index_sum(Indices{index}, term);
}

/// The array of zeros to which `term` is added at `subscripts`, for each value of the indices.
Expr scatter(const Shape& shape, const Indices& indices, const Exprs& subscripts, const Expr& term);

/// Throws, naming `what`, unless `body` is a scalar and the indices differ.
void require_binder(std::string_view what, const Indices& indices, const Expr& body);

/// A new index for each axis.
Indices indices_for(const Shape& shape);
Shape extents_of(const Indices& indices);

/// `extent` as an int64. Throws unless it is made of literals and sizes, and not negative.
Expr checked_extent(const Expr& extent);

/// The same extent, written so that it is 0 for the sizes that would make it negative.
Expr clamped_extent(const Expr& extent);

/// The extents as numbers, if none is a run-time size.
std::optional<std::vector<std::int64_t>> constant_extents(const Shape& shape);

/// The number of entries, if no extent is a run-time size. It saturates.
std::optional<std::int64_t> constant_size(const Shape& shape);

/// Of an access. A variable without axes has none.
inline std::span<const Expr> subscripts_of(const Expr& access) {
  if (access.op() != Op::indexed) return {};
  return std::span{access.operands()}.subspan(1);
}

}  // namespace gemcut::gem
