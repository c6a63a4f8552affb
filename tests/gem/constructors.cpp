// Nodes are shared, and their constructors fold, promote and check.
#include <thread>

#include <gemcut/gem/subscript.hpp>

#include "support/catch.hpp"

namespace gemcut::test::gem_constructors {
namespace {

using namespace gem;
using enum DType;

const Expr a = variable("a"), b = variable("b"), x = variable("x", {3}), A = variable("A", {3, 3});
const Index i{3, "i"}, j{3, "j"};

TEST_CASE("Equal expressions are one node", "[gem]") {
  CHECK(a * b + x(i) == x(i) + b * variable("a"));
  CHECK(-a * b == a * -b);
  CHECK(x(i) != x(Index{3, "i"}));
  CHECK(a != variable("a", {}, float32));
  CHECK(Expr{0.0} != Expr{-0.0});
  CHECK(Expr{1.0} != Expr{1});
  CHECK(Expr{std::nan("")} == Expr{std::nan("")});
}

TEST_CASE("Threads that build one expression get one node", "[gem]") {
  const auto build = [] {
    Expr sum = a;
    for (int k = 1; k < 2000; ++k) sum = sum * b + double(k);
    return sum;
  };
  Exprs results(4);
  {
    std::vector<std::jthread> threads;
    for (Expr& result : results) {
      threads.emplace_back([&] {
        build();
        result = build();
      });
    }
  }
  CHECK(std::ranges::count(results, build()) == 4);
}

TEST_CASE("Constructors fold constants and identities", "[gem]") {
  CHECK(Expr{2.0} * 3 + 1 == Expr{7.0});
  CHECK(a * 1 + 0 * b == a);
  CHECK(-(-a) == a);
  CHECK(a / 4 == 0.25 * a);
  CHECK(pow(a, 1) == a);
  CHECK(call(Function::sqrt, {9.0}) == Expr{3.0});
  CHECK(floor_divide(-7, 2) == Expr{-4});
  CHECK(delta(i, i) == Expr{1.0});
  CHECK(conditional(Expr{1} < 2, a, b) == a);
  CHECK(conditional(a < b, a, a) == a);
  CHECK(list_tensor({a, b})(1) == b);
  CHECK(component_tensor({i}, x(i)) == x);
  CHECK(component_tensor({i, j}, A(j, i))(0, 2) == A(2, 0));
  CHECK(index_sum(i, a) == 3 * a);
  CHECK(index_sum(Index{0}, a / b).is_zero());
}

TEST_CASE("A number takes the precision of what stands beside it", "[gem]") {
  const Expr single = variable("s", {}, float32);
  CHECK((single * 0.1).dtype() == float32);
  CHECK((single * Complex{0, 1}).dtype() == complex64);
  CHECK((single * a).dtype() == float64);
  CHECK((variable("z", {}, complex64) * a).dtype() == complex128);
  CHECK((Expr{i} / 2).dtype() == float64);
  CHECK(((a < b) + (b < a)).dtype() == int32);
  CHECK(call(Function::fabs, {variable("z", {}, complex64)}).dtype() == float32);
}

TEST_CASE("Arithmetic on an int32 subscript cannot overflow", "[gem]") {
  const Expr dof = index_array("dof", {3}, size("n"));
  const Expr access = variable("u", {3 * size("n")})(3 * dof(i) + 1);
  const Values values{{"n", {std::int64_t{1} << 31}}, {"dof", std::vector<Number>(3, 0x1p30)}};
  CHECK(as_double(evaluate(access.operand(1), values).front()) == 3 * 0x1p30 + 1);
}

TEST_CASE("Binders trade free indices for shape", "[gem]") {
  CHECK((A(i, j) * x(j)).free_indices() == Indices{i, j});
  CHECK(index_sum(j, A(i, j) * x(j)).free_indices() == Indices{i});
  CHECK(component_tensor({j}, A(i, j)).free_indices() == Indices{i});
  CHECK(to_string(list_tensor({x, a * x}).shape()) == "(2, 3)");
}

TEST_CASE("Errors name the operation and what was found", "[gem]") {
  CHECK_REFUSED(InputError, "sum: shapes (3,) and (3, 3) differ", x + A);
  CHECK_REFUSED(InputError, "product: shapes (3,) and (3, 3) differ", x * A);
  CHECK_REFUSED(InputError, "quotient: shapes () and (3,) differ", a / x);
  CHECK_REFUSED(InputError, "list_tensor(): shapes () and (3,) differ", list_tensor({a, x}));
  CHECK_REFUSED(InputError, "'A' has shape (3, 3), but is given 1 subscripts", A(i));
  CHECK_REFUSED(InputError, "subscript 3 is out of range for axis 1 of 'A'", A(0, 3));
  CHECK_REFUSED(InputError, "of '{1, 2, 3, 4, ...}'",
                literal({5}, std::vector{1.0, 2.0, 3.0, 4.0, 5.0})(5));
  CHECK_REFUSED(InputError, "a subscript of 'x' is float64", x(a));
  CHECK_REFUSED(InputError, "index_sum(): expected a scalar, found shape (3,)", index_sum(i, x));
  CHECK_REFUSED(InputError, "the index i is given twice", index_sum({i, i}, x(i)));
  CHECK_REFUSED(InputError, "expected a condition, found float64", conditional(a, a, b));
  CHECK_REFUSED(InputError, "atan2(): expected 2 arguments, found 1", call(Function::atan2, {a}));
  CHECK_REFUSED(InputError, "2 entries do not fill the shape (3,)", list_tensor({3}, {a, b}));
  CHECK_REFUSED(InputError, "an extent must be a non-negative integer", Index{-1});
  CHECK_REFUSED(InputError, "an extent must be a non-negative integer", variable("v", {i}));
  CHECK_REFUSED(UnsupportedError, "float64 cannot be cast to int32", cast(a, int32));
}

TEST_CASE("A program that makes no sense is refused", "[gem]") {
  CHECK_REFUSED(InputError, "the index j is free in the value", assign(x(i), A(i, j)));
  CHECK_REFUSED(InputError, "output 'x': shapes (3,) and (3, 3) differ", assign(x, A));
  CHECK_REFUSED(InputError, "an output must be a plain variable", assign(a + b, a));
  CHECK_REFUSED(InputError, "is not a part of the output 'a'", assign(a, b).contribute(b, a));
  CHECK_REFUSED(InputError, "'a' is an output twice",
                parameters_of({{assign(a, b), add_to(a, b)}}));
  CHECK_REFUSED(InputError, "two different variables are named 'x'",
                parameters_of({{assign(variable("x"), x(0))}}));
}

TEST_CASE("Subscripts tell their strides and ranges", "[gem]") {
  CHECK(stride(3 * (Expr{i} + 1) - j, i) == 3);
  CHECK(!stride(Expr{i} * j, i));
  CHECK(range_of(3 * Expr{i} - j)->low == -2);
  CHECK(range_of(3 * Expr{i} - j)->high == 6);
  const Expr v = variable("v", {9});
  CHECK(plainly_injective(v(3 * Expr{i} + j), {i, j}));
  CHECK(!plainly_injective(v(2 * Expr{i} + j), {i, j}));
}

TEST_CASE("The printer names what is shared", "[gem]") {
  CHECK(to_string(index_sum(j, A(i, j))) == "sum{j < 3}(A[i, j])");
  const Expr shared = call(Function::exp, {a});
  CHECK(to_string(shared * shared) == "%0 = exp(a)\n%0 * %0");
}

}  // namespace
}  // namespace gemcut::test::gem_constructors
