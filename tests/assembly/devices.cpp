// An operator on a device acts as it does on the host.
#include <gemcut/backends/device_array.hpp>

#include "assembly/sample_mesh.hpp"
#include "support/catch.hpp"

#if GEMCUT_TEST_OPENCL
namespace gemcut::test {
namespace {

using namespace forms;
using namespace assembly;
using backends::DeviceArray;
using backends::Mapping;

Reals product(const Operator& op, const Reals& x) {
  Reals y(op.rows(), NAN);
  op.apply(x, y);
  return y;
}

TEST_CASE("An operator on a device agrees with the host", "[assembly][opencl]") {
  const Mapping mapping = GENERATE(Mapping::cpu, Mapping::gpu);
  // The first has several colours.
  const auto [cell, steps, degree] =
      GENERATE(table<Cell, int, int>({{Cell::triangle, 151, 2}, {Cell::hexahedron, 3, 3}}));
  SampleMesh box{cell, steps};
  const Dofs dofs = box.dofs(degree).constrained(std::array{1, 5});
  const auto [u, v] = arguments(dofs.space());
  const Coefficient w{dofs.space()};
  Reals values = random_reals(int(dofs.count()));
  Form a = exp(w) * inner(grad(u), grad(v)) * dx({.degree = 2 * degree + 1});
  if (cell == Cell::triangle) a += u * v * ds + plus(u) * minus(grad(v))[0] * dS;
  const Operator on_host{a, box.whole, dofs, {{w, dofs, values}}};
  const Operator op{
      a, box.whole, dofs, {{w, dofs, values}}, {.device = Device::opencl, .mapping = mapping}};

  const Reals x = random_reals(int(dofs.count()), 1);
  CHECK(distance(product(op, x), product(on_host, x)) < 1e-12);
  values[7] += 1;
  box.coordinates[0] += 1e-3;
  const auto device = backends::Accelerator::usual(Device::opencl);
  const DeviceArray from{device, x}, to{device, x};
  op.apply(from, to);
  Reals y(x.size());
  to.read(y);
  CHECK(distance(y, product(on_host, x)) < 1e-12);
  CHECK_REFUSED(InputError, "overlaps", op.apply(from, from));
  CHECK_REFUSED(InputError, "the vector must be on the host", on_host.apply(from, y));
}

}  // namespace
}  // namespace gemcut::test
#endif
