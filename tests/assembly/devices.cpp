// An operator on a device acts as it does on the host.
#include <gemcut/backends/device_array.hpp>

#include "assembly/sample_mesh.hpp"
#include "support/catch.hpp"
#include "support/target.hpp"

#if GEMCUT_TEST_OPENCL
namespace gemcut::test::assembly_devices {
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

std::vector<Mapping> mappings() {
  if (accelerator_kind() == Device::cuda) return {Mapping::gpu};
  return {Mapping::cpu, Mapping::gpu};
}

TEST_CASE("An operator on a device agrees with the host", "[assembly][device][slow]") {
  const Mapping mapping = GENERATE(from_range(mappings()));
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
      a, box.whole, dofs, {{w, dofs, values}}, {.device = accelerator_kind(), .mapping = mapping}};

  const Reals x = random_reals(int(dofs.count()), 1);
  CHECK(distance(product(op, x), product(on_host, x)) < 1e-12);
  values[7] += 1;
  box.coordinates[0] += 1e-3;
  const auto device = backends::Accelerator::usual(accelerator_kind());
  const DeviceArray from{device, x}, to{device, x};
  op.apply(from, to);
  Reals y(x.size());
  to.read(y);
  CHECK(distance(y, product(on_host, x)) < 1e-12);
  CHECK_REFUSED(InputError, "overlaps", op.apply(from, from));
  CHECK_REFUSED(InputError, "the vector must be on the host", on_host.apply(from, y));
}

TEST_CASE("An operator follows coordinates and inputs that stay on a device",
          "[assembly][device][slow]") {
  const Mapping mapping = GENERATE(from_range(mappings()));
  const auto device = backends::Accelerator::usual(accelerator_kind());
  SampleMesh box{Cell::triangle, 41};
  const Dofs dofs = box.dofs(2).constrained(std::array{1, 5});
  const auto [u, v] = arguments(dofs.space());
  const Coefficient w{dofs.space(), "w"};
  const Form a = exp(w) * inner(grad(u), grad(v)) * dx({.degree = 2});
  Reals values = random_reals(int(dofs.count()));
  const Reals x = random_reals(int(dofs.count()), 1);
  const Operator on_host{a, box.whole, dofs, {{w, dofs, values}}};

  const DeviceArray coordinates{device, box.coordinates}, resident{device, values};
  // The handles are temporaries, which share those arrays' entries.
  const Domain domain = Domain{box.whole}.set_coordinates(DeviceArray{coordinates});
  Operator op{a,
              domain,
              dofs,
              {{w, dofs, DeviceArray{resident}}},
              {.device = accelerator_kind(), .mapping = mapping}};
  const auto agree = [&] { return distance(product(op, x), product(on_host, x)) < 1e-12; };
  CHECK(agree());
  values.back() += 1;
  resident.write(values);
  CHECK(agree());
  box.coordinates[0] += 1e-3;
  coordinates.write(box.coordinates);
  CHECK(agree());

  // As in DOLFINx, the rows of a plane mesh may have three entries.
  Reals padded;
  for (std::size_t k = 0; k < box.coordinates.size(); k += 2) {
    padded.insert(padded.end(), {box.coordinates[k], box.coordinates[k + 1], 7});
  }
  const Buffer matrix{padded.data(), std::ssize(padded) / 3, 3, 3, 1};
  const Domain wide{box.mesh, DeviceArray{device, matrix}, *box.whole.cell_nodes()};
  CHECK(distance(product(Operator{a, wide, dofs, {{w, dofs, values}}, op.options()}, x),
                 product(on_host, x)) < 1e-12);

  Reals diagonal(x.size()), expected(x.size());
  op.diagonal(diagonal);
  on_host.diagonal(expected);
  CHECK(distance(diagonal, expected) < 1e-12);

  // The host's values are seen again after others on the device, though they have not changed.
  op.set(w, values);
  CHECK(agree());
  op.set(w, DeviceArray{device, x});
  CHECK_FALSE(agree());
  op.set(w, values);
  CHECK(agree());

  CHECK_REFUSED(InputError, "the coordinates must be on the host",
                Operator(a, domain, dofs, {{w, dofs, values}}));
  CHECK_REFUSED(InputError, "the coordinates must be on the host",
                Operator{on_host}.set_coordinates(coordinates));
  CHECK_REFUSED(InputError, "'w' must be on the host", Operator{on_host}.set(w, resident));
  CHECK_REFUSED(InputError, "overlaps", [&] {
    op.set(w, resident);
    op.apply(x, resident);
  }());
}

}  // namespace
}  // namespace gemcut::test::assembly_devices
#endif
