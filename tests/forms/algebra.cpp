// Tensor algebra, index notation and functions, against Eigen and <cmath>.
#include <cmath>

#include <Eigen/Core>
#include <Eigen/Geometry>

#include "forms/sample_cell.hpp"
#include "support/catch.hpp"

namespace gemcut::test::forms_algebra {
namespace {

using namespace forms;
using Eigen::Matrix3d;
using Eigen::Vector3d;

Reals entries(double a) { return {a}; }
Reals entries(const Vector3d& a) { return {a.data(), a.data() + 3}; }
Reals matrix_entries(const Matrix3d& a) { return transposed({a.data(), a.data() + 9}, 3); }

/// Constants, which nothing can fold, and their values.
struct Operands {
  const Constant A{"A", {3, 3}}, B{"B", {3, 3}}, a{"a", {3}}, b{"b", {3}};
  const Matrix3d M{random_reals(9, 1).data()}, N{random_reals(9, 2).data()};
  const Vector3d p{random_reals(3, 3).data()}, q{random_reals(3, 4).data()};
  const SampleCell cell{Cell::tetrahedron};

  double error(const Expr& expr, const Reals& expected) const {
    return distance(cell.at_probe(expr, {{A, M}, {B, N}, {a, p}, {b, q}}), expected);
  }
};

TEST_CASE_METHOD(Operands, "Products agree with Eigen", "[forms]") {
  CHECK(error(A * B - B / 4, matrix_entries(M * N - N / 4)) < 1e-14);
  CHECK(error(A * a + dot(b, B), entries(M * p + N.transpose() * q)) < 1e-14);
  CHECK(error(outer(a, b), matrix_entries(p * q.transpose())) < 1e-14);
  CHECK(error(-cross(a, b), entries(q.cross(p))) < 1e-14);
  CHECK(error(as_vector({inner(A, B), dot(a, b), dot(A, transpose(B), 2)}),
              {(M.transpose() * N).trace(), p.dot(q), (M * N).trace()}) < 1e-14);
  CHECK(error(perp(as_vector({a[0], a[1]})), {-p[1], p[0]}) < 1e-14);
}

TEST_CASE_METHOD(Operands, "Functions of a matrix agree with Eigen", "[forms]") {
  const Matrix3d T = M.transpose(), inverse = M.inverse();
  CHECK(error(as_vector({tr(A), det(A)}), {M.trace(), M.determinant()}) < 1e-14);
  CHECK(error(sym(A), matrix_entries((M + T) / 2)) < 1e-14);
  CHECK(error(skew(A), matrix_entries((M - T) / 2)) < 1e-14);
  CHECK(error(dev(A), matrix_entries(M - M.trace() / 3 * Matrix3d::Identity())) < 1e-14);
  CHECK(error(inv(A), matrix_entries(inverse)) < 1e-13);
  CHECK(error(cofac(A), matrix_entries(M.determinant() * inverse.transpose())) < 1e-13);
  const Expr tall = transpose(as_vector({a, b}));
  CHECK(error(det(tall), entries(p.cross(q).norm())) < 1e-14);
  CHECK(error(inv(tall) * tall, {1, 0, 0, 1}) < 1e-13);
}

TEST_CASE_METHOD(Operands, "An index that is repeated is summed over", "[forms]") {
  const Index i{3}, j{3}, k{3};
  CHECK(error(as_tensor(A(i, k) * B(k, j), {j, i}), matrix_entries((M * N).transpose())) < 1e-14);
  CHECK(error(as_tensor(permutation_symbol(3)(i, j, k) * a[j] * b[k], {i}), entries(p.cross(q))) <
        1e-14);
  CHECK(error(as_vector({A(i, i), a[i] * A(i, j) * b[j], sum({i}, a[i]), A[1][2]}),
              {M.trace(), p.dot(M * q), p.sum(), M(1, 2)}) < 1e-14);
  CHECK(error(A[i] * a[i], entries(M.transpose() * p)) < 1e-14);
  CHECK(error(as_matrix({{a[0], 2}, {0, b[1]}}) + zero({2, 2}), {p[0], 2, 0, q[1]}) < 1e-14);
}

TEST_CASE_METHOD(Operands, "An index still counts after it has folded away", "[forms]") {
  const Index i{3};
  const Expr ones = as_vector({1, 1, 1}), x = coordinate(cell.mesh);
  const Expr slope = Dx(sum({i}, x[i]), i), scaled = b[0] * ones[i];
  CHECK(
      error(as_vector({ones[i] * ones[i], ones[i] * a[i], slope * slope, (scaled + a[i]) * ones[i],
                       cos(zero({3})[i]) * conditional(ones[i] > 0, 2, 0)}),
            {3, p.sum(), 3, 3 * q[0] + p.sum(), 6}) < 1e-14);
}

TEST_CASE("Functions of scalars agree with the standard library", "[forms]") {
  const SampleCell cell{Cell::interval};
  const Expr x = coordinate(cell.mesh)[0];
  const double t = cell.probe()[0];
  const Expr found = as_vector(
      {sqrt(x),        exp(x),        ln(x),       sin(x),     cos(x),         tan(x),
       asin(x),        acos(x),       atan(x),     sinh(x),    cosh(x),        tanh(x),
       erf(x),         atan2(x, -2),  pow(x, 1.5), pow(x, -3), pow(2, x),      abs(-x),
       sign(-x),       real(x),       imag(x),     conj(x),    bessel_j(1, x), bessel_y(0, x),
       bessel_i(2, x), bessel_k(1, x)});
  const Reals expected{std::sqrt(t),
                       std::exp(t),
                       std::log(t),
                       std::sin(t),
                       std::cos(t),
                       std::tan(t),
                       std::asin(t),
                       std::acos(t),
                       std::atan(t),
                       std::sinh(t),
                       std::cosh(t),
                       std::tanh(t),
                       std::erf(t),
                       std::atan2(t, -2),
                       std::pow(t, 1.5),
                       std::pow(t, -3),
                       std::pow(2, t),
                       t,
                       -1,
                       t,
                       0,
                       t,
                       std::cyl_bessel_j(1, t),
                       std::cyl_neumann(0, t),
                       std::cyl_bessel_i(2, t),
                       std::cyl_bessel_k(1, t)};
  CHECK(distance(cell.at_probe(found), expected) < 1e-13);
}

TEST_CASE("The form language does not hide the functions of plain numbers", "[forms]") {
  using forms::pow, forms::sqrt, std::pow, std::sqrt;
  STATIC_REQUIRE(std::same_as<decltype(pow(2.0, 3)), double>);
  STATIC_REQUIRE(std::same_as<decltype(sqrt(2.0)), double>);
}

TEST_CASE("A conditional takes one branch, whatever the other holds", "[forms]") {
  const SampleCell cell{Cell::interval};
  const Constant c{"c"};
  const auto truth = [](const Condition& condition) { return conditional(condition, 1, 0); };
  const Expr found =
      as_vector({truth(c < 2), truth(c <= 2), truth(c > 1), truth(c >= 3), truth(eq(c, 2)),
                 truth(ne(c, 2)), truth(c > 1 && c > 3), truth(c > 1 || c > 3), truth(!(c > 3)),
                 min_value(c, 5), max_value(c, 5), conditional(c > 3, sqrt(c - 3), 7)});
  CHECK(cell.at_probe(found, {{c, 2.0}}) == Reals{0, 1, 1, 0, 1, 0, 0, 1, 1, 2, 5, 7});
}

TEST_CASE("The branches of a conditional may hold different arguments", "[forms]") {
  const SampleCell cell{Cell::interval, unmoved};
  const auto [u, v] = arguments(Space{cell.mesh, lagrange(1)});
  const Constant c{"c"};
  const Form form = conditional(c > 0, 6 * u * v, Dx(u, 0) * Dx(v, 0)) * dx;
  CHECK(distance(cell.tensor(form, {{c, 1.0}}), {2, 1, 1, 2}) < 1e-14);
  CHECK(distance(cell.tensor(form, {{c, -1.0}}), {1, -1, -1, 1}) < 1e-14);
}

TEST_CASE("A kernel reads and writes Eigen's matrices in either storage order", "[forms]") {
  const SampleCell cell{Cell::triangle};
  const Space V{cell.mesh, lagrange(1)};
  const Form form = Dx(trial_function(Space{cell.mesh, lagrange(2)}), 0) * test_function(V) * dx;
  const Kernel kernel = compile(form);
  const Reals expected = cell.tensor(form);
  const Eigen::Matrix<double, 3, 2, Eigen::RowMajor> by_row{cell.coordinates.data()};
  const Eigen::Matrix<double, 3, 2> by_column = by_row;
  Eigen::MatrixXd A(3, 6);
  kernel(A, by_column);
  CHECK(transposed({A.data(), A.data() + 18}, 6) == expected);
  Eigen::MatrixXd larger = Eigen::MatrixXd::Zero(5, 8);
  kernel(larger.block(1, 2, 3, 6), by_row);
  CHECK(larger(3, 6) == A(2, 4));
  CHECK(larger.norm() == Approx(A.norm()));
  CHECK_REFUSED(InputError, "is 6 by 3, but its shape is (3, 6)", kernel(A.transpose(), by_row));
}

}  // namespace
}  // namespace gemcut::test::forms_algebra
