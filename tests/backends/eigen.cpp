// Compiled kernels against Eigen, and on Eigen's matrices.
#include <Eigen/Core>

#include "support/catch.hpp"

namespace gemcut::test::backends_eigen {
namespace {

using namespace gem;
using backends::compile;
using Eigen::MatrixXd;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Program product(const Expr& rows, const Expr& inner, const Expr& columns,
                DType dtype = DType::float64) {
  const Index i{rows, "i"}, j{columns, "j"}, k{inner, "k"};
  const Expr A = variable("A", {rows, inner}, dtype), B = variable("B", {inner, columns}, dtype);
  return {{assign(variable("C", {rows, columns}, dtype)(i, j), index_sum(k, A(i, k) * B(k, j)))}};
}

double error(const MatrixXd& C, const MatrixXd& A, const MatrixXd& B) {
  return (C - A.lazyProduct(B)).norm();
}

TEST_CASE("Matrix products agree with Eigen where tiles are not full", "[backends]") {
  for (const auto& [rows, inner, columns] : {std::array{1, 7, 19}, {13, 1, 3}, {17, 20, 35}}) {
    const RowMajor A = MatrixXd::Random(rows, inner), B = MatrixXd::Random(inner, columns);
    RowMajor C(rows, columns);
    compile(product(rows, inner, columns))({{"A", A}, {"B", B}, {"C", C}});
    CHECK(error(C, A, B) < 1e-13);
  }
}

TEST_CASE("One kernel serves every run-time size", "[backends]") {
  const auto kernel = compile(product(size("m"), size("k"), size("n")));
  for (const auto& [m, k, n] : {std::array{0, 3, 2}, {2, 0, 3}, {1, 1, 1}, {37, 5, 71}}) {
    const RowMajor A = MatrixXd::Random(m, k), B = MatrixXd::Random(k, n);
    RowMajor C(m, n);
    kernel({{"A", A}, {"B", B}, {"C", C}, {"m", m}, {"k", k}, {"n", n}});
    CHECK(error(C, A, B) < 1e-13);
  }
}

TEST_CASE("A matrix means the same in either storage order", "[backends]") {
  const auto kernel = compile(product(2, 3, 4));
  const MatrixXd A = MatrixXd::Random(2, 3);
  const RowMajor B = MatrixXd::Random(3, 4);
  MatrixXd whole = MatrixXd::Zero(5, 6);
  kernel({{"A", A}, {"B", B}, {"C", whole.block(1, 2, 2, 4)}});
  CHECK(error(whole.block(1, 2, 2, 4), A, B) < 1e-14);
  whole.block(1, 2, 2, 4).setZero();
  CHECK(whole.isZero(0));

  MatrixXd C(2, 4);
  CHECK_REFUSED(InputError, "argument 'A' is 3 by 2, but its shape is (2, 3)",
                kernel({{"A", A.transpose()}, {"B", B}, {"C", C}}));
}

TEST_CASE("Strided outputs may interleave but not overlap", "[backends]") {
  const Expr X = variable("X", {2, 2}), Y = variable("Y", {2, 2});
  const auto kernel = compile({{add_to(X, 1.0), add_to(Y, 2.0)}});
  MatrixXd whole = MatrixXd::Zero(4, 2);
  kernel({{"X", whole.topRows(2)}, {"Y", whole.bottomRows(2)}});
  CHECK(whole.sum() == 12);
  CHECK_REFUSED(InputError, "argument 'Y' overlaps 'X'",
                kernel({{"X", whole.topRows(2)}, {"Y", whole.middleRows(1, 2)}}));
}

TEST_CASE("Complex products agree with Eigen", "[backends]") {
  const Eigen::MatrixXcd A = Eigen::MatrixXcd::Random(5, 3), B = Eigen::MatrixXcd::Random(3, 9);
  Eigen::MatrixXcd C(5, 9);
  compile(product(5, 3, 9, DType::complex128))({{"A", A}, {"B", B}, {"C", C}});
  CHECK((C - A.lazyProduct(B)).norm() < 1e-13);
}

}  // namespace
}  // namespace gemcut::test::backends_eigen
