// Forms in the mapping for GPUs: their results under OpenCL, and their needs under CUDA.
#include <gemcut/assembly/action.hpp>
#include <gemcut/backends/device_code.hpp>
#include <gemcut/backends/driver.hpp>
#include <gemcut/forms/device_source.hpp>

#include "assembly/sample_mesh.hpp"
#include "support/nvcc.hpp"
#include "support/target.hpp"

namespace gemcut::test::assembly_work_groups {
namespace {

using namespace forms;
using namespace assembly;
using backends::Mapping;

Form laplacian(const Space& space, int quadrature_degree) {
  const auto [u, v] = arguments(space);
  return inner(grad(u), grad(v)) * dx({.degree = quadrature_degree});
}

/// The product for a GPU that has CUDA's 48 KiB of local memory.
backends::DeviceCode product_code(Cell cell, int degree) {
  const SampleMesh box{cell, 1};
  const Dofs dofs = box.dofs(degree);
  const Form a =
      laplacian(dofs.space(), cell == Cell::hexahedron ? 2 * degree + 3 : 2 * degree - 2);
  const Vector assembler{test_function(dofs.space()) * dx, box.whole, dofs};
  const Part part = parts_of(a, assembler, &dofs).front();
  auto [program, split, lanes] = plan_action_for_gpu(part, assembler, dofs);
  program.store(split.once);
  std::vector<gem::Program> stages = program.add_to_vector(dofs);
  stages.insert(stages.begin(), split.each_run);
  return backends::generate_for_device(program.loop(stages, lanes), {.local_bytes = 48 << 10},
                                       {.device = Device::cuda});
}

TEST_CASE("A cell has one work-item at low order and a slice of them at high order",
          "[assembly][slow]") {
  const auto [cell, degree, least, most] =
      GENERATE(table<Cell, int, int, int>({{Cell::tetrahedron, 2, 1, 1},
                                           {Cell::hexahedron, 2, 16, 16},
                                           {Cell::hexahedron, 4, 36, 48},
                                           {Cell::hexahedron, 6, 64, 64}}));
  CAPTURE(cell, degree);
  const backends::DeviceCode code = product_code(cell, degree);
  REQUIRE(code.launches.size() == 1);
  CHECK(code.parameters.back().intent == impero::Parameter::Intent::size);
  const auto& [function, groups, shape] = code.launches.front();
  const std::int64_t for_each_cell =
      gem::evaluate_extent(groups, {{"count", {std::int64_t{1024}}}}) * shape[0] / 1024;
  CHECK(for_each_cell >= least);
  CHECK(for_each_cell <= most);
  if (const auto used = compile_with_nvcc("product", code.source)) {
    CHECK(used->stack_bytes == 0);
    CHECK(used->registers <= 128);
  }
}

TEST_CASE("Written OpenCL gives C the tables that it takes as an array", "[assembly]") {
  const Space space{Mesh{Cell::tetrahedron}, lagrange(5)};
  const std::string source =
      device_sources(laplacian(space, 8), {.device = Device::opencl}).at("cell");
  const std::string_view described = "tables0: float64(";
  REQUIRE_THAT(source, has(std::string{described}));
  const int count = std::stoi(source.substr(source.find(described) + described.size()));
  CHECK(count * sizeof(double) > 64 << 10);
  const auto folder = empty_folder("written-tables");
  std::ofstream{folder / "a.cl"} << source;
  std::ofstream{folder / "host.c"} << "#define GEMCUT_HOST_TABLES\n#include \"a.cl\"\n"
                                   << "_Static_assert(sizeof tables0 == 8 * " << count
                                   << ", \"\");";
  const auto [succeeded, output] =
      backends::run_process({"cc", "-fsyntax-only", folder / "host.c"});
  INFO(output);
  CHECK(succeeded);
}

#if GEMCUT_TEST_CUDA
TEST_CASE("NVRTC builds an operator and element matrices", "[assembly]") {
  const Space space{Mesh{Cell::triangle}, lagrange(2)};
  const Options options{.scalar_type = DType::complex64, .device = Device::cuda};
  for (const std::string& source : {product_code(Cell::hexahedron, 2).source,
                                    device_sources(laplacian(space, 2), options).at("cell")}) {
    CHECK(backends::compile_cuda(source, 90).substr(1, 3) == "ELF");
  }
}
#endif

#if GEMCUT_TEST_OPENCL
TEST_CASE("Operators and element matrices on work-groups agree with the host",
          "[assembly][groups][slow]") {
  // No count of cells fills its last group.
  const auto [cell, degree, copies] = GENERATE(table<Cell, int, int>(
      {{Cell::tetrahedron, 2, 1}, {Cell::hexahedron, 2, 1}, {Cell::quadrilateral, 4, 2}}));
  CAPTURE(cell, degree);
  const SampleMesh box{cell, 3};
  const Dofs dofs = box.dofs(degree, copies);
  const Form a = laplacian(dofs.space(), 2 * degree + 1);
  const Options on_groups{.device = accelerator_kind(), .mapping = Mapping::gpu};
  const Reals x = random_reals(int(dofs.count()));
  Reals found(x.size()), expected(x.size());
  Operator{a, box.whole, dofs, {}, on_groups}.apply(x, found);
  Operator{a, box.whole, dofs}.apply(x, expected);
  CHECK(distance(found, expected) < 1e-12);

  constexpr int count = 3;
  Reals corners;
  for (int k = 0; k < count * box.mesh.node_count(); ++k) {
    const auto first =
        box.coordinates.begin() + box.mesh.dimension() * (*box.whole.cell_nodes())[k];
    corners.insert(corners.end(), first, first + box.mesh.dimension());
  }
  found.resize(count * dofs.space().dof_count() * dofs.space().dof_count());
  expected.resize(found.size());
  compile_batch(a, on_groups)(count, found, corners);
  compile_batch(a)(count, expected, corners);
  CHECK(distance(found, expected) < 1e-12);
}
#endif

}  // namespace
}  // namespace gemcut::test::assembly_work_groups
