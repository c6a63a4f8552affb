// The contractions in Eigen's fixed-size matrices.
#include <Eigen/Core>

#include "rivals.hpp"

namespace bench {
namespace {

template <int rows, int columns>
using Matrix = Eigen::Matrix<double, rows, columns>;

/// The matrix at this position in an array of them.
template <int rows, int columns, class Real>
auto at(Real* matrices, std::int64_t position = 0) {
  using Plain = Matrix<rows, columns>;
  return Eigen::Map<std::conditional_t<std::is_const_v<Real>, const Plain, Plain>>{
      matrices + position * rows * columns};
}

/// `operator*` picks Eigen's blocked product for all but the smallest sizes.
template <bool is_lazy, class A, class B>
auto times(const A& a, const B& b) {
  if constexpr (is_lazy) {
    return a.lazyProduct(b);
  } else {
    return a * b;
  }
}

template <bool is_lazy, int rows, int depth, int columns>
void product(const Batch& batch) {
  for (std::int64_t e = 0; e < batch.count; ++e) {
    at<rows, columns>(batch.y, e).noalias() =
        times<is_lazy>(at<rows, depth>(batch.a, e), at<depth, columns>(batch.b, e));
  }
}

template <bool is_lazy>
void tensor5(const Batch& batch) {
  const Matrix<5, 5> basis = at<5, 5>(batch.shared);
  const Matrix<5, 5> transposed = basis.transpose();
  Matrix<5, 25> first;
  Matrix<25, 5> second;
  for (std::int64_t e = 0; e < batch.count; ++e) {
    first.noalias() = times<is_lazy>(basis, at<5, 25>(batch.a, e));
    for (int k = 0; k < 5; ++k) {
      at<5, 5>(second.data(), k).noalias() = times<is_lazy>(at<5, 5>(first.data(), k), transposed);
    }
    at<25, 5>(batch.y, e).noalias() = times<is_lazy>(second, transposed);
  }
}

template <bool first_is_lazy, bool second_is_lazy>
void ader(const Batch& batch) {
  Matrix<35, 27> derivatives;
  for (std::int64_t e = 0; e < batch.count; ++e) {
    for (int d = 0; d < 3; ++d) {
      at<35, 9>(derivatives.data(), d).noalias() =
          times<first_is_lazy>(at<35, 35>(batch.shared, d), at<35, 9>(batch.a, e));
    }
    at<35, 9>(batch.y, e).noalias() = times<second_is_lazy>(derivatives, at<27, 9>(batch.b, e));
  }
}

template <bool is_lazy>
void stiffness(const Batch& batch) {
  Matrix<24, 6> stress;
  for (std::int64_t e = 0; e < batch.count; ++e) {
    const auto strain = at<24, 6>(batch.a, e);
    stress.noalias() = times<is_lazy>(strain, at<6, 6>(batch.b, e));
    at<24, 24>(batch.y, e).noalias() = times<is_lazy>(stress, strain.transpose());
  }
}

template <bool is_lazy>
void sparse(const Batch& batch) {
  for (std::int64_t e = 0; e < batch.count; ++e) {
    at<56, 9>(batch.y, e).noalias() =
        times<is_lazy>(at<56, 56>(batch.shared), at<56, 9>(batch.a, e));
  }
}

}  // namespace

std::vector<Rival> eigen_forms(Contraction contraction) {
  switch (contraction) {
    case Contraction::product8:
      return {product<false, 8, 8, 8>, product<true, 8, 8, 8>};
    case Contraction::tensor5:
      return {tensor5<false>, tensor5<true>};
    case Contraction::ader:
      return {ader<false, false>, ader<false, true>, ader<true, true>};
    case Contraction::product3:
      return {product<false, 3, 3, 3>, product<true, 3, 3, 3>};
    case Contraction::matvec20:
      return {product<false, 20, 20, 1>, product<true, 20, 20, 1>};
    case Contraction::stiffness:
      return {stiffness<false>, stiffness<true>};
    case Contraction::stress:
      return {product<false, 9, 9, 1>, product<true, 9, 9, 1>};
    default:
      return {sparse<false>, sparse<true>};
  }
}

}  // namespace bench
