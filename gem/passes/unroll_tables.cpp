// Writes each product with a small table as straight-line code.
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/passes/constant_product.hpp>
#include <gemcut/gem/passes/contraction.hpp>
#include <gemcut/gem/passes/unroll_tables.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// Past these, a loop runs as fast, and the C compiler would take seconds.
constexpr double most_entries_per_table = 320;
constexpr std::int64_t most_products = 6000;
/// Of a sum over several tables. More would not stay in registers, as the sums of a loop do.
constexpr std::int64_t most_operands = 28;

class TableUnroller {
 public:
  /// `most_filled` is the share of a table's entries that may be other than zero.
  TableUnroller(double most_entries, double most_filled)
      : most_entries_(most_entries), most_filled_(most_filled) {}

  Expr operator()(const Expr& node) {
    auto contraction = contraction_of(node);
    if (!contraction || contraction->summed.size() > 1) return node;
    const Index& k = contraction->summed.front();

    Exprs tables;
    Exprs operands;
    for (Monomial& term : contraction->terms) {
      const Monomial own = extract(term, [&](const Expr& factor) {
        return is_table(factor) && factor.free_indices().size() <= 2 &&
               (factor.depends_on(k) || factor.number());
      });
      if (free_indices_of(own).empty()) return node;
      tables.push_back(contract_tables(own));
      operands.push_back(product_of(term, node.dtype()));
    }
    const Exprs axes = with_last(axes_of(tables), {k});
    if (axes.size() > 2 || axes.front().op() != Op::index ||
        double(*constant_size(shape_of_axes(axes))) > most_entries_ ||
        (axes.size() == 2 && intersects(free_indices_of(operands), {axes.front().index()}))) {
      return node;
    }

    const std::int64_t length = *k.extent().as_integer();
    const std::int64_t rows = *constant_size(shape_of_axes(axes)) / length;
    const std::int64_t columns = length * std::ssize(tables);
    if (tables.size() > 1 && columns > most_operands) return node;
    std::vector<double> matrix(rows * columns);
    for (std::int64_t t = 0; t < std::ssize(tables); ++t) {
      const std::vector<double> entries = tabulate(tables[t], axes);
      for (std::int64_t e = 0; e < rows * length; ++e) {
        matrix[e / length * columns + t * length + e % length] = entries[e];
      }
    }
    const std::int64_t products = std::ssize(matrix) - std::ranges::count(matrix, 0.0);
    if (written_ + products > most_products ||
        double(products) > most_filled_ * double(matrix.size())) {
      return node;
    }
    written_ += products;

    Exprs vector;
    for (const Expr& operand : operands) {
      const Expr line = component_tensor({k}, operand);
      for (std::int64_t position = 0; position < length; ++position) {
        vector.push_back(line(position));
      }
    }
    const Exprs results = constant_product(matrix, vector);
    return axes.size() == 1 ? results.front() : list_tensor(results)(axes.front());
  }

 private:
  double most_entries_;
  double most_filled_;
  std::int64_t written_ = 0;
};

}  // namespace

Program unroll_tables(const Program& program) {
  return with_roots(program, rewrite(roots_of(program), TableUnroller{most_entries_per_table, 1}));
}

Program unroll_sparse_tables(const Program& program) {
  constexpr double sparse = 0.4;
  return with_roots(program, rewrite(roots_of(program), TableUnroller{10 * most_products, sparse}));
}

}  // namespace gemcut::gem
