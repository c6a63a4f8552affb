// A matrix-free operator for Eigen's iterative solvers.
//
//     const Operator laplace{a, domain, dofs};
//     const EigenOperator<> A{laplace};
//     Eigen::ConjugateGradient<EigenOperator<>, Eigen::Lower | Eigen::Upper, Jacobi<>> solver{A};
#pragma once

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>

#include <gemcut/assembly/operator.hpp>

namespace gemcut::assembly {

template <class T = double>
class EigenOperator;

}  // namespace gemcut::assembly

template <class T>
struct Eigen::internal::traits<gemcut::assembly::EigenOperator<T>> : traits<SparseMatrix<T>> {};

namespace gemcut::assembly {

/// It refers to the operator, which must outlive it.
template <class T>
class EigenOperator : public Eigen::EigenBase<EigenOperator<T>> {
 public:
  using Scalar = T;
  using RealScalar = typename Eigen::NumTraits<T>::Real;
  using StorageIndex = int;
  enum : int {
    ColsAtCompileTime = Eigen::Dynamic,
    MaxColsAtCompileTime = Eigen::Dynamic,
    IsRowMajor = 0,
  };

  explicit EigenOperator(const Operator& matrix_free) : operator_(&matrix_free) {}
  explicit EigenOperator(Operator&&) = delete;

  Eigen::Index rows() const { return operator_->rows(); }
  Eigen::Index cols() const { return operator_->cols(); }

  template <class Derived>
  Eigen::VectorX<T> operator*(const Eigen::MatrixBase<Derived>& x) const {
    Eigen::VectorX<T> y(rows());
    operator_->apply(Eigen::Ref<const Eigen::VectorX<T>>{x}, y);
    return y;
  }

  Eigen::VectorX<T> diagonal() const {
    Eigen::VectorX<T> entries(rows());
    operator_->diagonal(entries);
    return entries;
  }

 private:
  const Operator* operator_;
};

/// Eigen's diagonal preconditioner, for an EigenOperator.
template <class T = double>
class Jacobi : public Eigen::DiagonalPreconditioner<T> {
 public:
  Jacobi& factorize(const EigenOperator<T>& matrix) {
    const auto inverse = [](T entry) { return entry == T{0} ? T{1} : T{1} / entry; };
    this->m_invdiag = matrix.diagonal().unaryExpr(inverse);
    this->m_isInitialized = true;
    return *this;
  }

  Jacobi& compute(const EigenOperator<T>& matrix) { return factorize(matrix); }
};

}  // namespace gemcut::assembly
