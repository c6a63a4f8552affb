// The contractions by LIBXSMM's kernels, which are generated once, outside the timed loop.
#include <array>
#include <stdexcept>

#include <libxsmm.h>

#include "rivals.hpp"

namespace bench {
namespace {

libxsmm_dmmfunction kernel(int rows, int columns, int depth, double beta = 0,
                           int flags = LIBXSMM_GEMM_FLAG_NONE) {
  const double alpha = 1;
  const int prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
  const auto function = libxsmm_dmmdispatch(rows, columns, depth, nullptr, nullptr, nullptr, &alpha,
                                            &beta, &flags, &prefetch);
  if (function == nullptr) throw std::runtime_error("LIBXSMM has no kernel for this processor");
  return function;
}

Rival product(int rows, int depth, int columns) {
  return [=, multiply = kernel(rows, columns, depth)](const Batch& batch) {
    for (std::int64_t e = 0; e < batch.count; ++e) {
      multiply(batch.a + e * rows * depth, batch.b + e * depth * columns,
               batch.y + e * rows * columns);
    }
  };
}

Rival tensor5() {
  return
      [along_first = kernel(5, 25, 5), along_second = kernel(5, 5, 5, 0, LIBXSMM_GEMM_FLAG_TRANS_B),
       along_third = kernel(25, 5, 5, 0, LIBXSMM_GEMM_FLAG_TRANS_B)](const Batch& batch) {
        alignas(64) std::array<double, 125> first;
        alignas(64) std::array<double, 125> second;
        for (std::int64_t e = 0; e < batch.count; ++e) {
          along_first(batch.shared, batch.a + e * 125, first.data());
          for (int k = 0; k < 125; k += 25) along_second(&first[k], batch.shared, &second[k]);
          along_third(second.data(), batch.shared, batch.y + e * 125);
        }
      };
}

Rival ader() {
  return [differentiate = kernel(35, 9, 35), combine = kernel(35, 9, 27)](const Batch& batch) {
    alignas(64) std::array<double, 945> derivatives;
    for (std::int64_t e = 0; e < batch.count; ++e) {
      for (std::int64_t d = 0; d < 3; ++d) {
        differentiate(batch.shared + d * 1225, batch.a + e * 315, &derivatives[d * 315]);
      }
      combine(derivatives.data(), batch.b + e * 243, batch.y + e * 315);
    }
  };
}

Rival stiffness() {
  return [first = kernel(24, 6, 6),
          second = kernel(24, 24, 6, 0, LIBXSMM_GEMM_FLAG_TRANS_B)](const Batch& batch) {
    alignas(64) std::array<double, 144> stress;
    for (std::int64_t e = 0; e < batch.count; ++e) {
      first(batch.a + e * 144, batch.b + e * 36, stress.data());
      second(stress.data(), batch.a + e * 144, batch.y + e * 576);
    }
  };
}

}  // namespace

Rival libxsmm_form(Contraction contraction) {
  switch (contraction) {
    case Contraction::product8:
      return product(8, 8, 8);
    case Contraction::tensor5:
      return tensor5();
    case Contraction::ader:
      return ader();
    case Contraction::product3:
      return product(3, 3, 3);
    case Contraction::matvec20:
      return product(20, 20, 1);
    case Contraction::stiffness:
      return stiffness();
    case Contraction::stress:
      return product(9, 9, 1);
    default:
      return [multiply = kernel(56, 9, 56)](const Batch& batch) {
        for (std::int64_t e = 0; e < batch.count; ++e) {
          multiply(batch.shared, batch.a + e * 504, batch.y + e * 504);
        }
      };
  }
}

}  // namespace bench
