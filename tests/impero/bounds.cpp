// Every access is proved in bounds for all sizes, or refused with a counterexample.
#include <gemcut/impero.hpp>
#include <gemcut/impero/domain.hpp>

#include "support/catch.hpp"

namespace gemcut::test::impero_bounds {
namespace {

using namespace gem;

const Expr n = size("n"), m = size("m"), x = variable("x", {n}), y = variable("y", {n});
const Index row{n, "i"};
const Expr i = row;

impero::Kernel prove(const Expr& value) { return impero::schedule({{assign(y(i), value)}}); }

TEST_CASE("Affine accesses are proved in bounds for all sizes", "[impero]") {
  const Index inner{n - 1, "j"}, block{3, "k"};
  CHECK_NOTHROW(prove(x(n - 1 - i)));
  CHECK_NOTHROW(prove(x(floor_divide(i, 2))));
  CHECK_NOTHROW(prove(index_sum(inner, x(Expr{inner} + 1))));
  CHECK_NOTHROW(prove(index_sum(block, variable("u", {3 * n})(3 * i + block))));
  CHECK_NOTHROW(prove(x(conditional(i + 1 < n, i + 1, 0))));
}

TEST_CASE("A guard proves only its own branch", "[impero]") {
  CHECK_NOTHROW(prove(conditional(0 < i, x(i - 1), 0)));
  CHECK_NOTHROW(
      prove(conditional(logical_or(equal(i, 0), equal(i, n - 1)), 0, x(i - 1) + x(i + 1))));
  CHECK_REFUSED(InputError, "i = 0", prove(conditional(0 < i, 0, x(i - 1))));
  CHECK_REFUSED(InputError, "may be out of bounds", prove(conditional(0 < x(i), x(i - 1), 0)));
}

TEST_CASE("A load is proved under many nested guards", "[impero]") {
  Expr value = x(i + 20);
  for (int k = 20; k > 0; --k) value = conditional(i + k < n, value, x(i));
  CHECK_NOTHROW(prove(value));
}

TEST_CASE("An index array is known to lie below its bound", "[impero]") {
  const Expr dof = index_array("dof", {n}, m)(i);
  CHECK_NOTHROW(prove(variable("u", {m})(dof)));
  CHECK_NOTHROW(prove(variable("u", {3 * m})(3 * dof + 2)));
  CHECK_REFUSED(InputError, "may be out of bounds", prove(variable("u", {3 * m})(3 * dof + 3)));
  CHECK_REFUSED(InputError, "may be out of bounds", prove(x(dof)));
  const Expr any = variable("any", {n}, DType::int32)(i);
  CHECK_REFUSED(InputError, "may be out of bounds", prove(x(any)));
  CHECK_NOTHROW(prove(conditional(logical_and(0 <= any + 1, any + 1 < n), x(any + 1), 0)));
}

TEST_CASE("A guard on an entry holds for it under another subscript that is equal", "[impero]") {
  const Expr dofs = index_array("dofs", {n}, m);
  const Expr same = dofs(conditional(i < n, i, 0)), other = dofs(conditional(0 < i, i - 1, 0));
  CHECK_NOTHROW(prove(conditional(dofs(i) < n, x(same), 0)));
  CHECK_REFUSED(InputError, "may be out of bounds", prove(conditional(dofs(i) < n, x(other), 0)));
}

TEST_CASE("An index array that may be empty proves nothing about its bound", "[impero]") {
  const Expr u = variable("u", {m}), dof = index_array("dof", {n}, m);
  const Expr value = conditional(0 < n, u(dof(0)), u(0));
  CHECK_REFUSED(InputError, "m = 0", impero::schedule({{assign(variable("s"), value)}}));
}

TEST_CASE("A refusal names the access and an iteration that strays", "[impero]") {
  CHECK_REFUSED(InputError,
                "'x[1 + i]' may be out of bounds on axis 0 of shape (n,): for example where i = 0, "
                "n = 1",
                prove(x(i + 1)));
  const Index k{4, "k"};
  CHECK_REFUSED(InputError, "on axis 1 of shape (4, 3): for example where k = 3",
                impero::schedule({{assign(variable("A", {4, 3})(k, k), 1)}}));
}

TEST_CASE("A domain may be triangular", "[impero]") {
  const Index column{n, "j"};
  const impero::Domain square{{row, column}};
  CHECK(square.escape(i - column, n).has_value());
  CHECK(!square.where(Expr{column} <= i, true).escape(i - column, n).has_value());
}

TEST_CASE("The verifier finds a malformed loop tree", "[impero]") {
  impero::Kernel kernel = prove(x(i));
  CHECK_NOTHROW(check_structure(kernel));
  const auto with_body = [&](impero::Statement statement) {
    kernel.body = {std::move(statement)};
    check_structure(kernel);
  };
  CHECK_REFUSED(InternalError, "an index outside its loop", with_body(impero::Store{y(i), 0.0}));
  CHECK_REFUSED(InternalError, "not writable", with_body(impero::Store{x(0), 0.0}));
  CHECK_REFUSED(InternalError, "not in scope", with_body(impero::Store{y(0), variable("t")}));
  CHECK_REFUSED(InternalError, "another type", with_body(impero::Store{y(0), 1}));
}

}  // namespace
}  // namespace gemcut::test::impero_bounds
