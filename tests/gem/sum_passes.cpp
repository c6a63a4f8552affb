// The rewrites of long sums keep their values, and save what their headers say.
#include <cmath>

#include <gemcut/backends/pipeline.hpp>
#include <gemcut/gem/adjoint.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/linear.hpp>
#include <gemcut/gem/passes/cancel_deltas.hpp>
#include <gemcut/gem/passes/low_rank.hpp>
#include <gemcut/gem/passes/order_contractions.hpp>
#include <gemcut/gem/passes/share_transposes.hpp>
#include <gemcut/gem/passes/tile_sums.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/impero/memory/placement.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/random_graph.hpp"
#include "support/run.hpp"

namespace gemcut::test::gem_sum_passes {
namespace {

using namespace gem;

constexpr CostModel scalar_costs{0, 32 << 10, 512 << 10};

double cost_of(const Program& program) {
  Exprs entries;
  const Program in_order = order_contractions(program);
  for (const Contribution& part : in_order.outputs.front().contributions) {
    entries.push_back(part.value);
  }
  return scalar_costs.cost(list_tensor(entries));
}

std::string disagreement(const Program& found, const Program& expected) {
  RandomGraph graph{1};
  const Values values = random_values(parameters_of(expected), graph.random);
  return difference(interpret(found, values), interpret(expected, values), 1e-12);
}

/// A table whose columns are polynomials in q of degree less than `rank`.
Expr polynomials(const Index& q, const Index& column, int rank, double seed) {
  std::vector<double> entries;
  for (int row = 0; row < q.extent().as_integer(); ++row) {
    for (int k = 0; k < column.extent().as_integer(); ++k) {
      double& value = entries.emplace_back(0);
      for (int n = 0; n < rank; ++n) {
        value = value * row / expected_extent(q) + std::sin(seed + k * k * (n + 1));
      }
    }
  }
  return make_table({q, column}, entries, DType::float64);
}

TEST_CASE("cancel_deltas picks the one term of a sum", "[gem]") {
  const Index i{3}, k{3}, l{4};
  const Expr x = variable("x", {3}), y = variable("y", {3}), z = variable("z", {3, 4});
  const auto cancelled = [&](const Expr& sum) {
    return roots_of(cancel_deltas({{assign(y(i), sum)}})).front();
  };
  CHECK(cancelled(index_sum(k, delta(k, i) * x(k))) == x(i));
  CHECK(cancelled(index_sum(
            k, make_table({i, k}, {1, 0, 0, 0, 1, 0, 0, 0, 1}, DType::float64) * x(k))) == x(i));

  const Expr shuffle = make_table({k, i}, {0, 1, 0, 0, 0, 1, 1, 0, 0}, DType::float64);
  const Program permuted{
      {assign(y(i), index_sum({k, l}, shuffle * call(Function::sin, {z(k, l)})))}};
  CHECK(cost_of(cancel_deltas(permuted)) < cost_of(permuted));
  CHECK(disagreement(cancel_deltas(permuted), permuted) == "");

  const Expr two_ones =
      index_sum(k, make_table({i, k}, {1, 1, 0, 0, 1, 0, 0, 0, 1}, DType::float64) * x(k));
  const Expr may_miss = index_sum(k, delta(k, i + 1) * x(k));
  CHECK(cancelled(two_ones) == two_ones);
  CHECK(cancelled(may_miss) == may_miss);
}

TEST_CASE("compress_low_rank shortens a sum only between tables of low rank", "[gem]") {
  const Index q{40}, i{12}, j{9};
  const auto matrix = [&](int rank) {
    const Expr term =
        polynomials(q, i, rank, 1) * polynomials(q, j, rank, 2) * variable("c", {40})(q);
    return Program{{assign(variable("A", {12, 9})(i, j), index_sum(q, term))}};
  };
  const Program low = matrix(3);
  CHECK(4 * cost_of(compress_low_rank(low, scalar_costs)) < cost_of(low));
  CHECK(disagreement(compress_low_rank(low, scalar_costs), low) == "");
  CHECK(roots_of(compress_low_rank(matrix(12), scalar_costs)) == roots_of(matrix(12)));
}

TEST_CASE("share_transposes computes one of two mirrored blocks", "[gem]") {
  const Index q{30}, i{4}, j{4};
  const Expr A = variable("A", {8, 8}), c = variable("c", {30}), d = variable("d", {30});
  const auto blocks = [&](const Expr& other) {
    Output output{A, Output::Mode::overwrite};
    output.contribute(A(2 * i, 2 * j + 1),
                      index_sum(q, polynomials(q, i, 4, 1) * polynomials(q, j, 4, 2) * c(q)));
    output.contribute(A(2 * i + 1, 2 * j),
                      index_sum(q, polynomials(q, i, 4, 2) * polynomials(q, j, 4, 1) * other(q)));
    return Program{{output}};
  };
  const Program shared = share_transposes(blocks(c), scalar_costs);
  CHECK(cost_of(shared) == cost_of(blocks(c)) / 2);
  CHECK(disagreement(shared, blocks(c)) == "");
  CHECK(compiled_error(blocks(c)) == "");
  CHECK(roots_of(share_transposes(blocks(d), scalar_costs)) == roots_of(blocks(d)));
}

TEST_CASE("order_contractions multiplies a chain of matrices into the vector first", "[gem]") {
  const Index i{30}, j{30}, k{30}, l{30};
  const Expr A = variable("A", {30, 30}), B = variable("B", {30, 30}), C = variable("C", {30, 30});
  const Expr chain = index_sum({l, k, j}, A(i, j) * B(j, k) * C(k, l) * variable("x", {30})(l));
  CHECK(cost_of({{assign(variable("y", {30})(i), chain)}}) == 3 * 30 * 30);
}

TEST_CASE("tile_sums keeps the values, whatever is left over", "[gem][random]") {
  int tiled = 0;
  for (const std::uint64_t seed : seeds(100)) {
    CAPTURE(seed);
    RandomGraph graph{seed};
    const Program before = graph.program(3);
    const auto index = busiest_sum(before);
    if (!index) continue;
    ++tiled;
    const Program after =
        tile_sums(before, *index, graph.random.between(1, int(expected_extent(*index))));
    const Values values = random_values(parameters_of(before), graph.random);
    CHECK(difference(interpret(after, values), interpret(before, values), graph.tolerance()) == "");
  }
  CHECK(tiled > 30);
}

TEST_CASE("A long sum is tiled until its temporaries fit the stack", "[gem][backends]") {
  const int points = GENERATE(40'000, 40'009);
  const Index q{points}, i{3};
  const Expr weight = call(Function::sin, {variable("x", {points})(q)});
  const Expr moment = index_sum(q, weight * variable("T", {points, 3})(q, i));
  const Expr total = index_sum(q, weight * weight);
  const Program program{
      {assign(variable("y", {3})(i), moment), assign(variable("z", {3})(i), moment / total)}};
  const impero::Target target = backends::target_for(backends::Arch::avx2);
  const impero::Kernel kernel = backends::run_passes(program, target);
  CHECK(kernel.parameters.size() == parameters_of(program).size());
  CHECK(impero::stack_bytes(kernel.body) <= double(target.stack_bytes));
  CHECK(compiled_error(program) == "");
}

TEST_CASE("regroup_by_adjoints keeps a bilinear form, and a NaN out of it", "[gem]") {
  const Expr a = variable("a"), b = variable("b");
  const Exprs v{variable("v0"), variable("v1"), variable("v2")},
      u{variable("u0"), variable("u1"), variable("u2")};
  const auto along = [&](const Exprs& atoms) {
    return (a * atoms[0] + b * atoms[1] - atoms[2]) / b;
  };
  const Expr root = call(Function::sqrt, {a});
  const Expr shared = along(v) * (a * along(u)) + v[1] * u[2];
  const Expr form =
      b * shared - conditional(a > 0, root * (shared + root * along(v) * u[0]), v[0] * u[1]);
  const Expr regrouped = regroup_by_adjoints(form, v, u);
  CHECK(regrouped != form);
  for (const double value : {0.7, -0.7}) {
    Values values{{"a", {value}}, {"b", {1.3}}};
    for (const Expr& atom : variables_in({form})) {
      values.emplace(atom.symbol().name, reals({0.1 * double(values.size())}));
    }
    CHECK(difference(evaluate(regrouped, values), evaluate(form, values), 1e-14) == "");
  }
  CHECK(regroup_by_adjoints(shared + a, v, u) == shared + a);
  CHECK_REFUSED(NotLinear, "multiplied by itself",
                collect_linear({regroup_by_adjoints(v[0] * v[1] * u[0], v, u)}, v));
}

}  // namespace
}  // namespace gemcut::test::gem_sum_passes
