// Elimination with partial pivoting. No subscript depends on the pivot's row, so every matrix of a
// batch runs the same code and they can share a vector.
#include <fmt/core.h>

#include <gemcut/gem/array/elementwise.hpp>
#include <gemcut/gem/array/extent.hpp>
#include <gemcut/gem/array/rearrange.hpp>
#include <gemcut/gem/array/reductions.hpp>
#include <gemcut/gem/array/solve.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/print.hpp>

namespace gemcut::arrays {
namespace {

std::int64_t order_of(const Array& a) {
  const Shape shape = a.shape();
  if (shape.size() < 2 || shape.back() != shape[shape.size() - 2]) {
    throw InputError("solve(): expected square matrices, found shape " + gem::to_string(shape));
  }
  if (shape.back().as_integer().value_or(max_solved_order + 1) > max_solved_order) {
    throw UnsupportedError(fmt::format("solve(): the order must be a number up to {}, not {}",
                                       max_solved_order, describe(shape.back())));
  }
  return *shape.back().as_integer();
}

Array magnitude(const Array& a) { return abs(real(a)) + abs(imag(a)); }

/// Gaussian elimination, written out in scalars, for one matrix and a matrix of right-hand sides.
/// Each row below the pivot's changes places with it if its entry is larger.
Array eliminate_unrolled(const Array& a, const Array& b, std::size_t order) {
  const gem::Index side{b.shape().back()};
  std::vector<Arrays> rows(order);
  for (std::size_t i = 0; i < order; ++i) {
    for (std::size_t j = 0; j < order; ++j) rows[i].push_back(a(i, j));
    rows[i].push_back(b(i, gem::Expr{side}));
  }
  for (std::size_t k = 0; k < order; ++k) {
    Arrays& top = rows[k];
    for (Arrays& row : std::span{rows}.subspan(k + 1)) {
      const Array swaps = magnitude(row[k]) > magnitude(top[k]);
      for (std::size_t j = k; j <= order; ++j) {
        top[j] = where(swaps, std::exchange(row[j], where(swaps, top[j], row[j])), top[j]);
      }
    }
    top[k] = 1 / top[k];
    for (Arrays& row : std::span{rows}.subspan(k + 1)) {
      const Array multiple = row[k] * top[k];
      for (std::size_t j = k + 1; j <= order; ++j) row[j] = row[j] - multiple * top[j];
    }
  }
  gem::Exprs x(order);
  for (std::size_t k = order; k-- > 0;) {
    Array rest = rows[k].back();
    for (std::size_t j = order - 1; j > k; --j) rest = rest - rows[k][j] * Array{x[j]};
    x[k] = (rest * rows[k][k]).entry();
  }
  const gem::Index k{order};
  return Array::from_entry({k, side}, gem::list_tensor(x)(k));
}

/// A one in the row whose entry of `column` is largest, among those that are not yet used.
Array pivot_of(const Array& column, const Array& steps, const Array& rows) {
  const Array sizes = where(steps < 0, magnitude(column), -1);
  const Array first = min(where(sizes < max(sizes), max_solved_order, rows));
  return where(rows == first, astype(1, rows.dtype()), 0);
}

/// Gauss-Jordan elimination in loops. A product with a vector of zeros and a one picks the pivot.
Array eliminate_in_loops(const Array& a, const Array& b, std::int64_t order) {
  const DType real_type = part_type(a.dtype());
  std::vector<double> numbers;
  for (std::int64_t i = 0; i < order; ++i) numbers.push_back(double(i));
  const Array rows = constant({order}, numbers, real_type);
  Array steps = full({order}, astype(-1, real_type));  // At which each row is the pivot's.
  // Each step drops the last column, so that the others stay where they are.
  Array left = slice(a, {{}, {.step = -1}});
  Array right = b;
  for (std::int64_t step = 0; step < order; ++step) {
    const std::int64_t last = order - 1 - step;
    const Array column = index_lambda({order}, [&](const Array& i) { return left(i, last); });
    const Array pivot = pivot_of(column, steps, rows);
    const Array scale = 1 / sum(pivot * column);
    const Array kept = 1 - pivot;
    const Array multiple = (pivot - kept * column) * scale;
    const auto reduced = [&](const Array& matrix, const gem::Expr& width) {
      const Array row = index_lambda({width}, [&](const Array& j) {
        return sum.over(0, order, [&](const Array& i) { return pivot(i) * matrix(i, j); });
      });
      return index_lambda({order, width}, [&](const Array& i, const Array& j) {
        return kept(i) * matrix(i, j) + multiple(i) * row(j);
      });
    };
    left = reduced(left, last);
    right = reduced(right, b.shape().back());
    steps = steps + pivot * (step + 1);
  }
  return index_lambda(b.shape(), [&](const Array& k, const Array& j) {
    return sum.over(0, order, [&](const Array& i) {
      return where(steps(i) == rows(k), astype(1, real_type), 0) * right(i, j);
    });
  });
}

/// Unrolling is several times as fast, but its code grows with the cube of the order.
Array eliminate(const Array& a, const Array& b, std::int64_t order) {
  constexpr std::int64_t most_unrolled = 16;
  return order > 0 && order <= most_unrolled ? eliminate_unrolled(a, b, std::size_t(order))
                                             : eliminate_in_loops(a, b, order);
}

/// The matrix at the indices of a batch to which its own first axes broadcast.
Array matrix_at(const Array& matrices, const gem::Indices& batch) {
  Shape own = matrices.shape();
  own.resize(own.size() - 2);
  const gem::Exprs subscripts = broadcast_subscripts(own, batch);
  return matrices.at({subscripts.begin(), subscripts.end()});
}

}  // namespace

Array solve(const Array& a, const Array& b) {
  const std::int64_t order = order_of(a);
  const Shape left = a.shape();
  const Shape right = b.rank() == 1 ? Shape{b.shape().front(), 1} : b.shape();
  if (right.size() < 2 || right[right.size() - 2] != left.back()) {
    throw InputError(fmt::format("solve(): shapes {} and {} do not fit", gem::to_string(left),
                                 gem::to_string(b.shape())));
  }
  const DType dtype = floating_type({a, b});
  const gem::Indices batch = gem::indices_for(
      broadcast("solve()", {left.begin(), left.end() - 2}, {right.begin(), right.end() - 2}));
  const Array sides = astype(b.rank() == 1 ? reshape(b, right) : b, dtype);
  const Array x = eliminate(matrix_at(astype(a, dtype), batch), matrix_at(sides, batch), order);
  return stack_over(batch, b.rank() == 1 ? reshape(x, {order}) : x);
}

Array inverse(const Array& a) {
  const std::int64_t order = order_of(a);
  std::vector<double> identity(static_cast<std::size_t>(order * order));
  for (std::int64_t i = 0; i < order; ++i) identity[i * order + i] = 1;
  return solve(a, constant({order, order}, identity, floating_type({a})));
}

}  // namespace gemcut::arrays
