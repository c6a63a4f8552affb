// Forms give the same tensors under every placement, linearisation and dialect.
#include "support/modes.hpp"

#include "forms/sample_cell.hpp"
#include "support/catch.hpp"

namespace gemcut::test::forms_modes {
namespace {

using namespace forms;

TEST_CASE("A batch of cells gives the same matrices in every mode", "[forms][modes]") {
  const SampleCell cell{Cell::triangle, bent, 2};
  const Space V{cell.mesh, lagrange(2)};
  const auto [u, v] = arguments(V);
  const Coefficient w{V, "w"};
  const Form form = exp(w) * inner(grad(u), grad(v)) * dx({.degree = 4});
  constexpr int cells = 3;
  Reals coordinates, values, expected;
  for (int k = 0; k < cells; ++k) {
    const Reals own = random_reals(6, k);
    coordinates = joined(coordinates, cell.coordinates);
    values = joined(values, own);
    expected = joined(expected, cell.tensor(form, {{w, own}}));
  }
  for (const auto& [name, mode] : modes_to_test(1)) {
    CAPTURE(name);
    Reals found(expected.size());
    compile_batch(form, {.device = mode.device,
                         .threads = mode.threads,
                         .placement = mode.placement,
                         .linearisation = mode.linearisation,
                         .mapping = mode.mapping})(cells, found, coordinates, {{w, values}});
    CHECK(distance(found, expected) < 1e-13);
  }
}

}  // namespace
}  // namespace gemcut::test::forms_modes
