// Array kernels on Eigen's matrices, maps and tensors, against Eigen's own results.
#include <Eigen/Core>
#include <unsupported/Eigen/CXX11/Tensor>

#include <gemcut/backends/arrays.hpp>

#include "support/catch.hpp"
#include "support/target.hpp"

namespace gemcut::test::arrays_eigen {
namespace {

using namespace arrays;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

const gem::Expr n = size("n");

TEST_CASE("Matrices, maps and blocks are taken in either order", "[arrays][target]") {
  const gem::Expr k = size("k");
  const Kernel product =
      on_target({{"C", matmul(placeholder("A", {n, k}), placeholder("B", {k, size("m")}))}});
  // The second is past the size of a cache block, and of the work that starts threads.
  for (const int scale : {1, 77}) {
    const Eigen::MatrixXd a = Eigen::MatrixXd::Random(scale + 2, 7 * scale);
    const RowMajor b = RowMajor::Random(7 * scale, 3 * scale);
    Eigen::MatrixXd whole = Eigen::MatrixXd::Zero(a.rows() + 1, b.cols());
    product({{"A", a},
             {"B", Eigen::Map<const RowMajor>{b.data(), b.rows(), b.cols()}},
             {"C", whole.topRows(a.rows())}});
    CHECK(whole.topRows(a.rows()).isApprox(a.lazyProduct(b), 1e-13));
    CHECK(whole.bottomRows(1).isZero(0));
    CHECK_REFUSED(InputError, "but must have", product({{"A", b}, {"B", a}, {"C", whole}}));
  }
}

TEST_CASE("Tensors are taken in either order, and a matrix may merge axes", "[arrays][target]") {
  const Kernel swap = on_target({{"y", transpose(placeholder("x", {n, 2, 3}), {0, 2, 1})}});
  Eigen::Tensor<double, 3> x(4, 2, 3);
  for (int k = 0; k < x.size(); ++k) x.data()[k] = k;
  Eigen::Tensor<double, 3, Eigen::RowMajor> y(4, 3, 2);
  Eigen::MatrixXd rows(4, 6);
  swap({{"x", x}, {"y", y}});
  swap({{"x", Eigen::TensorMap<const Eigen::Tensor<double, 3>>{x.data(), 4, 2, 3}}, {"y", rows}});
  for (int k = 0; k < x.size(); ++k) {
    CHECK(y(k / 6, k % 3, k % 2) == x(k / 6, k % 2, k % 3));
    CHECK(rows(k / 6, k % 3 * 2 + k % 2) == x(k / 6, k % 2, k % 3));
  }
  rows.resize(3, 8);
  CHECK_REFUSED(InputError, "'y' has shape (3, 8)", swap({{"x", x}, {"y", rows}}));
}

TEST_CASE("Solving and inverting pivot, for real and complex matrices", "[arrays][target]") {
  const Array z = placeholder("z", {3, 3}, DType::complex128);
  const Kernel kernel = on_target(
      {{"x", solve(placeholder("A", {n, 4, 4}), placeholder("b", {4}))}, {"w", inverse(z)}});
  constexpr int count = 11;
  RowMajor a = RowMajor::Random(4 * count, 4);
  a.topRows(4) << 0, 1, 0, 0, 1e-20, 0, 0, 1, 1, 1, 0, 0, -1, 0, 1, 0;
  const Eigen::Vector4d b = Eigen::Vector4d::Random();
  Eigen::Matrix3cd complex = Eigen::Matrix3cd::Random();
  complex(0, 0) = 0;
  Eigen::MatrixXd x(count, 4);
  Eigen::Matrix3cd w;
  kernel({{"A", a}, {"b", b}, {"x", x}, {"z", complex}, {"w", w}});
  for (int e = 0; e < count; ++e) {
    CHECK(a.middleRows(4 * e, 4).lazyProduct(x.row(e).transpose()).isApprox(b, 1e-11));
  }
  CHECK(complex.lazyProduct(w).isIdentity(1e-12));
  CHECK_REFUSED(UnsupportedError, "a number up to 64", inverse(placeholder("A", {n, n})));
  CHECK_REFUSED(InputError, "expected square matrices", inverse(placeholder("A", {2, 3})));
}

TEST_CASE("Each order is solved with pivoting, and a singular matrix spoils no other", "[arrays]") {
  constexpr int count = 9;
  for (const int order : {1, 2, 7, 17}) {
    CAPTURE(order);
    RowMajor a = RowMajor::Random(order * count, order);
    if (order > 1) a.col(0).head(order - 1).setZero();
    a.middleRows(order, order).col(0).setZero();
    const Eigen::VectorXd b = Eigen::VectorXd::Random(order);
    Eigen::MatrixXd x(count, order);
    compile({{"x", solve(placeholder("A", {n, order, order}), placeholder("b", {order}))}})(
        {{"A", a}, {"b", b}, {"x", x}});
    CHECK_FALSE(x.row(1).allFinite());
    for (const int e : {0, 2, 7, 8}) {
      CHECK(a.middleRows(order * e, order).lazyProduct(x.row(e).transpose()).isApprox(b, 1e-10));
    }
  }
}

}  // namespace
}  // namespace gemcut::test::arrays_eigen
