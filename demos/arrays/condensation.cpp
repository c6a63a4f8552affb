// Static condensation: each cell's interior unknowns are eliminated, which leaves a smaller system
// on the cells' boundaries. The sizes are those of cubic quadrilaterals.
#include <random>

#include <fmt/core.h>

#include <gemcut/backends/arrays.hpp>

#include "demos.hpp"

namespace demo {
namespace {

using namespace gemcut::arrays;

constexpr std::size_t cells = 256;

NamedArrays condensation() {
  const auto n = size("cells");
  const Array k = placeholder("K", {n, unknowns, unknowns});
  const Array f = placeholder("f", {n, unknowns});
  const Slice inner{0, interior};
  const Slice outer{interior};
  const Array w = matmul(slice(k, {{}, outer, inner}), inverse(slice(k, {{}, inner, inner})));
  return {{"schur", slice(k, {{}, outer, outer}) - matmul(w, slice(k, {{}, inner, outer}))},
          {"reduced", slice(f, {{}, outer}) - einsum("eij,ej->ei", w, slice(f, {{}, inner}))}};
}

}  // namespace

void run_condensation(bool timed) {
  fmt::print("Static condensation of {} cells, from {} unknowns to {}\n", cells, unknowns,
             boundary);
  std::minstd_rand random;
  Reals matrices(cells * unknowns * unknowns);
  for (double& entry : matrices) entry = double(random()) * 0x1p-30 - 1;
  // Each load is its matrix's row sums, so the solution is all ones.
  Reals loads(cells * unknowns);
  for (std::size_t row = 0; row < loads.size(); ++row) {
    matrices[row * unknowns + row % unknowns] += unknowns;
    for (int j = 0; j < unknowns; ++j) loads[row] += matrices[row * unknowns + j];
  }

  const Kernel kernel = compile(condensation(), {});
  Reals schur(cells * boundary * boundary);
  Reals reduced(cells * boundary);
  Reals eigen_schur = schur;
  Reals eigen_reduced = reduced;
  const auto ours = [&] {
    kernel({{"K", matrices}, {"f", loads}, {"schur", schur}, {"reduced", reduced}});
  };
  const auto theirs = [&] { condense_by_eigen(matrices, loads, eigen_schur, eigen_reduced); };
  ours();
  theirs();
  Reals row_sums(reduced.size());
  for (std::size_t k = 0; k < schur.size(); ++k) row_sums[k / boundary] += schur[k];
  check("The known solution, in the condensed systems", row_sums, reduced, 1e-12);
  check("The Schur complements, against Eigen", schur, eigen_schur, 1e-12);
  check("The loads, against Eigen", reduced, eigen_reduced, 1e-12);
  if (timed) race(cells, ours, theirs);
}

}  // namespace demo
