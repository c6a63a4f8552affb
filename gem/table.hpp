// Arithmetic at compile time on constant tables.
//
// An axis of a table is an index, or a selector: a subscript that is fixed for a whole call and
// whose range is known, such as the number of a facet.
#pragma once

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// Whether `expr` is a real number, or a real literal with subscripts that are affine in such axes
/// and stay in bounds.
bool is_table(const Expr& expr);

/// The axes of some tables, selectors first, otherwise as the first table to have them stores them.
Exprs axes_of(const Exprs& tables);

/// `axes` with these indices moved to the end, or put there.
Exprs with_last(Exprs axes, const Indices& indices);

Shape shape_of_axes(const Exprs& axes);

/// A table's entries, row-major over `axes`, which must include its own.
std::vector<double> tabulate(const Expr& table, const Exprs& axes);

/// The table with these entries, row-major over `axes`.
Expr make_table(const Exprs& axes, const std::vector<double>& entries, DType dtype);

/// The product of tables, summed over `summed`, as one table.
Expr contract_tables(const Exprs& tables, const Indices& summed = {});

Expr add_tables(const Expr& a, const Expr& b);

}  // namespace gemcut::gem
