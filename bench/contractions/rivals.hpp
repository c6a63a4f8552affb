// The eight contractions as others would write them. Matrices are column-major, as they prefer.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace bench {

enum class Contraction : std::uint8_t {
  product8,   ///< y = a b, all 8 by 8.
  tensor5,    ///< The shared 5 by 5 matrix, along each axis of the 5 by 5 by 5 array a.
  ader,       ///< y = sum over d < 3 of shared_d (35 by 35) a (35 by 9) b_d, with b 27 by 9.
  product3,   ///< y = a b, all 3 by 3.
  matvec20,   ///< y = a b, with a 20 by 20.
  stiffness,  ///< y = a b a^T, with a = B^T 24 by 6.
  stress,     ///< y = a b, with a = C_ijkl as 9 by 9.
  sparse,     ///< y = shared (56 by 56) a (56 by 9).
};

/// `a`, `b` and `y` hold the arrays of `count` elements, one after another.
struct Batch {
  std::int64_t count;
  const double* a;
  const double* b;
  const double* shared;
  double* y;
};

using Rival = std::function<void(const Batch&)>;

/// Every form that we know to be Eigen's fastest somewhere.
std::vector<Rival> eigen_forms(Contraction contraction);
Rival libxsmm_form(Contraction contraction);

/// Loops that only read and write so many doubles for each element: with ordinary stores, and with
/// streaming ones. The arrays are aligned to 64 bytes, and `count` is a multiple of 8.
std::vector<Rival> memory_sweeps(int a_size, int b_size, int y_size);

}  // namespace bench
