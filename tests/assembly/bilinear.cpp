// Sparse matrices and matrix-free operators equal the sum of the element kernel's matrices.
#include <Eigen/SparseCore>

#include <gemcut/assembly/colouring.hpp>

#include "assembly/sample_mesh.hpp"
#include "support/catch.hpp"
#include "support/target.hpp"

namespace gemcut::test::assembly_bilinear {
namespace {

using namespace forms;
using namespace assembly;

const Options for_target{.device = target()};

Reals product(const Operator& op, const Reals& x) {
  Reals y(op.rows(), NAN);
  op.apply(x, y);
  return y;
}

void check_operator(const Operator& op, const Reals& matrix) {
  const Reals x = random_reals(int(op.cols()), 1), y = random_reals(int(op.rows()), 2);
  CHECK(distance(product(op, x), times(matrix, x)) < 1e-12);
  Reals back(op.cols(), NAN);
  op.apply_transpose(y, back);
  CHECK(distance(back, times(transposed(matrix, int(op.rows())), y)) < 1e-12);
}

void check_diagonal(const Operator& op, const Reals& matrix) {
  Reals found(op.rows(), NAN), expected;
  op.diagonal(found);
  for (std::int64_t k = 0; k < op.rows(); ++k) expected.push_back(matrix[k * (op.rows() + 1)]);
  CHECK(distance(found, expected) < 1e-12);
}

TEST_CASE("Matrices and operators equal the sum over the cells", "[assembly][target]") {
  const auto [cell, degree, copies, arch] =
      GENERATE(table<Cell, int, int, Arch>({{Cell::triangle, 2, 2, Arch::iso},
                                            {Cell::quadrilateral, 5, 1, Arch::sse2},
                                            {Cell::tetrahedron, 1, 3, Arch::avx2},
                                            {Cell::hexahedron, 3, 1, Arch::native}}));
  const SampleMesh box{cell, 2};
  const Dofs dofs = box.dofs(degree, copies);
  const auto [u, v] = arguments(dofs.space());
  const Coefficient w{dofs.space(), "x"};
  const Reals values = random_reals(int(dofs.count()));
  const Form a =
      (exp(inner(w, w)) * inner(grad(u), grad(v)) + inner(dot(grad(u), coordinate(box.mesh)), v)) *
      dx({.degree = 2 * degree + 1});
  const Reals expected = box.dense(a, dofs, dofs, values);
  const Operator op{a, box.whole, dofs, {{w, dofs, values}}, {.device = target(), .arch = arch}};
  check_operator(op, expected);
  check_diagonal(op, expected);
  CHECK(
      distance(dense(Matrix{a, box.whole, dofs, {{w, dofs, values}}, {.arch = arch}}, dofs.count()),
               expected) < 1e-12);
}

TEST_CASE("A rectangular matrix fills Eigen's in both orders", "[assembly][target]") {
  const SampleMesh box{Cell::triangle};
  const Dofs rows = box.dofs(1), columns = box.dofs(2, 2);
  const Form a = div(trial_function(columns.space())) * test_function(rows.space()) * dx;
  const Reals expected = box.dense(a, rows, columns);
  check_operator(Operator{a, box.whole, rows, columns, {}, for_target}, expected);

  const Matrix matrix{a, box.whole, rows, columns};
  const auto check = [&](auto sparse) {
    matrix.assemble(sparse);
    const double* storage = sparse.valuePtr();
    sparse *= 2;
    matrix.assemble(sparse);
    CHECK(sparse.valuePtr() == storage);
    Reals found;
    for (int k = 0; k < sparse.size(); ++k) {
      found.push_back(sparse.coeff(k / sparse.cols(), k % sparse.cols()));
    }
    CHECK(distance(found, expected) < 1e-13);
  };
  check(Eigen::SparseMatrix<double>{});
  check(Eigen::SparseMatrix<double, Eigen::RowMajor>{2, 2});
}

TEST_CASE("Dirichlet conditions leave the identity and lift their values", "[assembly][target]") {
  const SampleMesh box{Cell::triangle};
  const Dofs free = box.dofs(1, 2);
  const demo::Indices fixed{7, 0, 3, 30, 7};
  const Dofs dofs = free.constrained(fixed);
  const auto [u, v] = arguments(dofs.space());
  const Form a = (inner(grad(u), grad(v)) + u[0] * v[1]) * dx;
  const auto n = int(dofs.count());

  const Reals whole = box.dense(a, free, free), start = random_reals(n);
  Reals given(n), with_rubbish(n, NAN), expected = whole;
  for (const int dof : fixed) with_rubbish[dof] = given[dof] = dof + 1;
  Reals lifted = added(start, -1, times(whole, given));
  for (const int dof : fixed) {
    lifted[dof] = given[dof];
    for (int k = 0; k < n; ++k) expected[dof * n + k] = expected[k * n + dof] = k == dof ? 1 : 0;
  }

  const Operator op{a, box.whole, dofs, {}, for_target};
  const Matrix matrix{a, box.whole, dofs};
  check_operator(op, expected);
  check_diagonal(op, expected);
  CHECK(distance(dense(matrix, n), expected) < 1e-13);
  std::array b{start, start, start};
  op.lift({b[0], with_rubbish});
  matrix.assemble(Reals(matrix.pattern().columns.size()), Lifting{b[1], with_rubbish});
  Eigen::SparseMatrix<double> by_columns;
  matrix.assemble(by_columns, Lifting{b[2], with_rubbish});
  for (const Reals& found : b) CHECK(distance(found, lifted) < 1e-13);
}

TEST_CASE("A constrained DoF that no integral reaches still gets its 1", "[assembly][target]") {
  const SampleMesh box{Cell::interval, 4, false};
  const Dofs dofs = box.dofs(1).constrained(std::array{2, 3}, 3);
  const auto [u, v] = arguments(dofs.space());
  Reals expected(25);
  expected[0] = expected[12] = expected[24] = 1;  // DoF 3 is another process's.
  CHECK(dense(Matrix{u * v * ds, box.whole, dofs}, 5) == expected);
  check_operator(Operator{u * v * ds, box.whole, dofs, {}, for_target}, expected);
}

TEST_CASE("A periodic cell adds both ends to one entry", "[assembly][target]") {
  const SampleMesh box{Cell::interval, 1, false};
  const Dofs dofs{box.whole, Space{box.mesh, lagrange(2)}, std::array{0, 0, 1}, 2};
  const auto [u, v] = arguments(dofs.space());
  const Reals expected{3 / 15.0, 2 / 15.0, 2 / 15.0, 8 / 15.0};
  CHECK(distance(dense(Matrix{u * v * dx, box.whole, dofs}, 2), expected) < 1e-14);
  check_diagonal(Operator{u * v * dx, box.whole, dofs, {}, for_target}, expected);
}

TEST_CASE("Transformed DoFs give the form's own value", "[assembly][target]") {
  const SampleMesh box{Cell::tetrahedron, 2};
  const Dofs dofs = box.dofs(2, 1, Family::nedelec_first_kind);
  const auto [u, v] = arguments(dofs.space());
  const Coefficient p{dofs.space()}, q{dofs.space()};
  const Reals x = random_reals(int(dofs.count()), 1), y = random_reals(int(dofs.count()), 2);
  const Form a = u[0] * v[1] * dx({.degree = 2});
  const Reals matrix = dense(Matrix{a, box.whole, dofs}, dofs.count());
  const double value =
      Functional{action(action(a, p), q), box.whole, {{p, dofs, x}, {q, dofs, y}}}();
  CHECK(times(y, times(matrix, x))[0] == Approx(value).epsilon(1e-11));
  CHECK(distance(product(Operator{a, box.whole, dofs, {}, for_target}, x), times(matrix, x)) <
        1e-12);
}

TEST_CASE("An operator on facets equals its matrix", "[assembly][target][slow]") {
  // The last has too few facets that lie alike to put them in the lanes.
  const auto [cell, steps, shuffled] =
      GENERATE(table<Cell, int, bool>({{Cell::quadrilateral, 20, true},
                                       {Cell::hexahedron, 3, false},
                                       {Cell::tetrahedron, 2, true}}));
  const SampleMesh box{cell, steps, shuffled};
  const Dofs dofs = box.dofs(2);
  const auto [u, v] = arguments(dofs.space());
  const Expr n = facet_normal(box.mesh);
  const Form a = jump(grad(u), n) * plus(grad(v))[0] * dS({.degree = 4}) +
                 dot(grad(u), n) * v * ds({.degree = 4});
  const Reals x = random_reals(int(dofs.count()));
  CHECK(distance(product(Operator{a, box.whole, dofs, {}, for_target}, x),
                 times(dense(Matrix{a, box.whole, dofs}, dofs.count()), x)) < 1e-12);
}

TEST_CASE("An operator never uses stale values", "[assembly][target]") {
  SampleMesh box{Cell::triangle};
  const Dofs dofs = box.dofs(2);
  const auto [u, v] = arguments(dofs.space());
  const Coefficient w{dofs.space()};
  const Constant c;
  Reals values = random_reals(int(dofs.count()));
  double rate = 1;
  const auto form = [&u = u, &v = v, &w](const Expr& factor) {
    return exp(factor * w) * inner(grad(u), grad(v)) * dx({.degree = 2});
  };
  Operator op{form(c), box.whole, dofs, {{w, dofs, values}, {c, rate}}, for_target};
  const Operator copy = op;
  CHECK_THAT(op.source(), has("stored") && !has("exp"));

  const Reals x = random_reals(int(dofs.count()), 1);
  const auto error = [&](const Operator& tested, const Reals& of_w) {
    return distance(product(tested, x), times(box.dense(form(rate), dofs, dofs, of_w), x));
  };
  CHECK(error(op, values) < 1e-12);
  for (double* entry : {&values.back(), &box.coordinates.back(), &rate}) {
    *entry += 0.01;
    CHECK(error(op, values) < 1e-12);
  }
  const Reals others = random_reals(int(dofs.count()), 3);
  op.set(w, others);
  CHECK(error(op, others) < 1e-12);
  CHECK(error(copy, values) < 1e-12);
}

TEST_CASE("Blocks of one colour share no row", "[assembly]") {
  const demo::Indices rows{0, 1, 1, 2, 2, 3, 4, 5, 0, 5, 1};
  const auto [colours, neighbours] = colour_blocks(rows, 2, 6);
  CHECK(colours == std::vector{0, 1, 0, 0, 1, 2});
  CHECK(neighbours ==
        std::vector<std::vector<int>>{{1, 4, 5}, {0, 2, 5}, {1}, {4}, {0, 3}, {0, 1}});
}

}  // namespace
}  // namespace gemcut::test::assembly_bilinear
