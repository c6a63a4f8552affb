// The rewrites for code with items in the lanes keep their values, and save what their headers say.
#include <cmath>

#include <gemcut/gem/passes/constant_product.hpp>
#include <gemcut/gem/passes/order_contractions.hpp>
#include <gemcut/gem/passes/share_sweeps.hpp>
#include <gemcut/gem/passes/split_invariant.hpp>
#include <gemcut/gem/passes/unroll_tables.hpp>
#include <gemcut/gem/table.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/random_graph.hpp"
#include "support/run.hpp"

namespace gemcut::test::gem_lane_passes {
namespace {

using namespace gem;

constexpr CostModel scalar_costs{0, 32 << 10, 512 << 10};

std::int64_t count_of(Op op, const Exprs& roots) {
  return std::ranges::count(post_order(roots), op, &Expr::op);
}

/// Of running the stages in turn, from the values of `expected`'s outputs.
std::string disagreement(const std::vector<Program>& stages, const Program& expected,
                         double tolerance = 1e-12) {
  Random random{1};
  const Values start = random_values(parameters_of(expected), random);
  Values values = start;
  for (const Program& stage : stages) values = interpret(stage, values);
  return difference(values, interpret(expected, start), tolerance);
}

TEST_CASE("A mirrored matrix takes half the products in any order of its rows and columns",
          "[gem]") {
  const auto [rows, columns, sign] =
      GENERATE(table<int, int, double>({{6, 6, 1}, {7, 5, -1}, {6, 5, 1}, {5, 8, -1}}));
  const Expr x = variable("x", {columns});
  std::vector<double> matrix;
  for (int k = 0; k < rows * columns; ++k) {
    const double p = (k / columns + 2) % rows - (rows - 1) / 2.0,
                 q = (k + 1) % columns - (columns - 1) / 2.0;
    matrix.push_back(sign > 0 ? std::cos(p + 0.7 * q) : std::sin(p + 0.7 * q));
  }
  Exprs entries;
  for (int k = 0; k < columns; ++k) entries.push_back(x(k));
  const Index i{rows}, k{columns};
  const Expr y = variable("y", {rows});
  const auto check = [&, rows = rows, columns = columns](int most_products) {
    const Exprs results = constant_product(matrix, entries);
    CHECK(count_of(Op::multiply, results) <= most_products);
    CHECK(disagreement(
              {{{assign(y, list_tensor(results))}}},
              {{assign(y(i), index_sum(k, literal({rows, columns}, matrix)(i, k) * x(k)))}}) == "");
  };
  check((rows * columns + 1) / 2);
  matrix[1] += 1e-9;
  check(rows * columns);
}

TEST_CASE("Small entries of a constant matrix are not lost beside large ones", "[gem]") {
  // A penalty on the diagonal, whose own entry of the vector is zero.
  const double penalty = 1e30;
  const Expr x = variable("x", {4}), y = variable("y", {4});
  const std::vector<double> matrix{penalty, 1, 2, 3, 4, 5, 6, 7, 7, 6, 5, 4, 3, 2, 1, penalty};
  const Exprs results = constant_product(matrix, {0.0, x(1), x(2), x(3) / penalty});
  const Exprs expected{x(1) + 2 * x(2) + 3 * x(3) / penalty,
                       5 * x(1) + 6 * x(2) + 7 * x(3) / penalty,
                       6 * x(1) + 5 * x(2) + 4 * x(3) / penalty, 2 * x(1) + x(2) + x(3)};
  CHECK(disagreement({{{assign(y, list_tensor(results))}}}, {{assign(y, list_tensor(expected))}}) ==
        "");

  // Rows that differ by less than the round-off of another.
  const std::vector<double> unlike{1e20, 0, 0, 0, 0, 1, 2, 3, 0, 4, 5, 6, 0, 9, 8, 7};
  const Exprs rows = constant_product(unlike, {x(0), x(1), x(2), x(3)});
  const Expr z = variable("z", {});
  CHECK(disagreement({{{assign(z, rows[2])}}}, {{assign(z, 4 * x(1) + 5 * x(2) + 6 * x(3))}}) ==
        "");
}

TEST_CASE("unroll_tables leaves no sum over a small table and no product with its zeros", "[gem]") {
  const Index e{5}, q{2}, k{3};
  const Expr x = variable("x", {5, 3}), y = variable("y", {5, 2});
  const Expr table = make_table({q, k}, {1, 0, 0, 3, 0, 4}, DType::float64);
  const Program program{{assign(y(e, q), index_sum(k, table * x(e, k)))}};
  const Program unrolled = unroll_tables(program);
  CHECK(count_of(Op::index_sum, roots_of(unrolled)) == 0);
  CHECK(count_of(Op::multiply, roots_of(unrolled)) == 2);
  CHECK(disagreement({unrolled}, program) == "");
}

TEST_CASE("share_sweeps stores together what is read along two axes", "[gem]") {
  const Index p{3}, q{3}, r{3};
  const Expr x = variable("sweep0", {3, 3}), y = variable("y", {3, 3});
  const Expr shared = call(Function::sin, {x(p, q)});
  const auto along = [&](const Index& axis, const Expr& value) {
    return index_sum(r, x(axis, r) * component_tensor({axis}, value)(r));
  };
  const Program program{{assign(y(p, q), along(p, shared * 2) + along(q, shared * shared))}};
  CHECK(share_sweeps(program).outputs.size() == 3);
  CHECK(disagreement({share_sweeps(program)}, program) == "");
  CHECK(share_sweeps({{assign(y(p, q), along(p, shared * 2) + along(p, shared * shared))}})
            .outputs.size() == 1);
}

TEST_CASE("split_invariant stores what is dear and recomputes what is cheap", "[gem]") {
  const Index q{10};
  const Expr a = variable("a"), x = variable("x", {10}), y = variable("y", {10});
  const Expr w = make_table({q}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, DType::float64);
  const auto stored_for = [&](const Expr& factor) {
    const Program program{{assign(y(q), factor * x(q))}};
    const InvariantSplit split = split_invariant(program, {x}, scalar_costs, {16, 8}, "kept");
    CHECK(disagreement({split.once, split.each_run}, program) == "");
    CHECK(count_of(Op::call, roots_of(split.each_run)) == 0);
    return split.once.outputs.at(0).variable.shape();
  };
  CHECK(stored_for(call(Function::sin, {a}) * w) == Shape{1});
  CHECK(stored_for(call(Function::sin, {a * w})) == Shape{10, 1});
}

TEST_CASE("The passes for lanes keep the values of random contractions", "[gem][random]") {
  for (const std::uint64_t seed : seeds(40)) {
    CAPTURE(seed);
    RandomGraph graph{seed, true};
    const Indices free = graph.indices(2);
    const Expr value = graph.contraction(graph.real_dtype(), free, 3);
    const Program program{
        {assign(indexed(variable("result", extents_of(free), value.dtype()), free), value)}};
    const Program ordered = order_contractions(program);
    CHECK(disagreement({share_sweeps(unroll_tables(ordered))}, program, graph.tolerance()) == "");
    const InvariantSplit split =
        split_invariant(ordered, {parameters_of(program).back()}, scalar_costs, {4, 1}, "kept");
    CHECK(disagreement({split.once, split.each_run}, program, graph.tolerance()) == "");
  }
}

}  // namespace
}  // namespace gemcut::test::gem_lane_passes
