// A constant matrix times a vector of expressions, in few operations.
//
// Zeros are skipped. Where mirroring the rows and the columns leaves the matrix as it is, up to the
// signs of columns, and the entries are of like size, the even-odd split halves the products:
//
//     {a * x + b * y, b * x + a * y}   ==>   {e + o, e - o}
//     with e = (a + b) / 2 * (x + y) and o = (a - b) / 2 * (x - y)
#pragma once

#include <vector>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// `matrix` is row-major, with a column for each entry of `vector`. Those have one real dtype.
Exprs constant_product(const std::vector<double>& matrix, const Exprs& vector);

}  // namespace gemcut::gem
