// The interpreter against closed forms.
#include "support/catch.hpp"
#include "support/run.hpp"

namespace gemcut::test::gem_interpreter {
namespace {

using namespace gem;

const Expr x = variable("x", {2}), y = variable("y", {2}), A = variable("A", {2, 2});
const Index i{2, "i"}, j{2, "j"};
const Values given{{"x", reals({1, 10})}, {"y", reals({5, 7})}, {"A", reals({1, 2, 3, 4})}};

TEST_CASE("Entries are row-major over free indices and then shape", "[gem]") {
  CHECK(evaluate(index_sum(j, A(i, j) * x(j)), given) == reals({21, 43}));
  CHECK(evaluate(A(j, i), given) == reals({1, 3, 2, 4}));
  CHECK(evaluate(component_tensor({i}, A(i, j) + delta(i, j)), given) == reals({2, 3, 2, 5}));
  CHECK(evaluate(list_tensor({x(i), y(i)}), given) == reals({1, 5, 10, 7}));
}

TEST_CASE("An output sees earlier outputs as new and the others as old", "[gem]") {
  const Values after = interpret({{assign(y(i), y(1 - Expr{i}) + x(i)), add_to(x, y)}}, given);
  CHECK(after.at("y") == reals({8, 15}));
  CHECK(after.at("x") == reals({9, 25}));
}

TEST_CASE("Contributions add up and leave the rest of an overwritten output zero", "[gem]") {
  const Output output = assign(A(i, i), x(i)).contribute(A(0, j), 100);
  CHECK(interpret({{output}}, given).at("A") == reals({101, 100, 0, 10}));
}

TEST_CASE("Single precision rounds after every operation", "[gem]") {
  const Expr s = variable("s", {}, DType::float32);
  CHECK(evaluate((s + 1e-8) - s, {{"s", {1.0}}}) == reals({0}));
}

TEST_CASE("A stray access is an error unless a conditional discards it", "[gem]") {
  const Expr next = Expr{i} + 1;
  CHECK(evaluate(conditional(next < 2, x(next), -1), given) == reals({10, -1}));
  CHECK_REFUSED(InputError, "reads out of bounds", evaluate(x(next), given));
  CHECK_REFUSED(InputError, "writes out of bounds", interpret({{assign(y(next), 1)}}, given));
  CHECK_REFUSED(InputError, "no value is given for 'x'", evaluate(x));
  CHECK_REFUSED(InputError, "'x' has 2 entries, but 1 are given", evaluate(x, {{"x", {1.0}}}));
}

TEST_CASE("A run-time extent is never negative and never overflows", "[gem]") {
  const Expr n = size("n");
  CHECK(evaluate_extent(n - 1, with_size("n", 0)) == 0);
  CHECK(evaluate_extent(2 * n + 1, with_size("n", 4)) == 9);
  CHECK_REFUSED(InputError, "overflows", evaluate_extent(n * n, with_size("n", 1LL << 40)));
}

}  // namespace
}  // namespace gemcut::test::gem_interpreter
