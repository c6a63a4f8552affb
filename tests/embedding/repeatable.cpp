// The same input gives the same bytes, in any thread and whatever else is being compiled.
#include <future>

#include <gemcut/assembly.hpp>
#include <gemcut/backends/device_code.hpp>
#include <gemcut/forms/device_source.hpp>

#include "forms/sample_cell.hpp"
#include "support/catch.hpp"
#include "support/random_graph.hpp"

namespace gemcut::test::embedding_repeatable {
namespace {

using namespace forms;

/// Jobs share their literals and their kinds of node, which are interned for the whole process.
std::string source_of_job(int job) {
  const Mesh mesh{all_cells.at(job % 5)};
  const Coefficient w{Space{mesh, vector(lagrange(1 + job % 2))}};
  const Expr F = identity(mesh.dimension()) + grad(w);
  const Form energy = (inner(F, F) - ln(det(F))) * dx({.degree = 3}) + dot(w, w) * ds;
  const Form residual = derivative(energy, w);
  UfcxWriter writer{"job"};
  writer.add({"a", job % 5 < 3 ? derivative(residual, w) : residual});
  const gem::Program graph = RandomGraph{std::uint64_t(job)}.program(2);
  return writer.source() + device_sources(residual, {.device = Device::cuda}).at("cell") +
         backends::generate_for_device(graph, {}, {}, {.device = Device::opencl}).source;
}

TEST_CASE("Threads that compile at once write what one thread would", "[embedding]") {
  constexpr int jobs = 6;
  std::vector<std::string> expected(jobs);
  for (int job = 0; job < jobs; ++job) expected[job] = source_of_job(job);
  std::vector<std::future<int>> threads(4);
  for (int first = 0; auto& thread : threads) {
    thread = std::async(std::launch::async, [&, first] {
      int alike = 0;
      for (int k = first + jobs; k > first; --k) {
        alike += int{source_of_job(k % jobs) == expected[k % jobs]};
      }
      return alike;
    });
    ++first;
  }
  for (auto& thread : threads) CHECK(thread.get() == jobs);
}

// tests/python/test_cache.py runs this, and then asks for the same kernels from Python.
TEST_CASE("Filling a cache for Python", "[.]") {
  const Mesh mesh{Cell::interval};
  const Reals coordinates{0, 2};
  const std::vector cells{0, 1};
  const assembly::Domain domain{mesh, coordinates, cells};
  const assembly::Dofs dofs{domain, Space{mesh, lagrange(1)}, cells, 2};
  const auto [u, v] = arguments(dofs.space());
  Reals y(2);
  assembly::Operator{u * v * dx, domain, dofs}.apply(Reals{1, 1}, y);
  CHECK(distance(y, {1, 1}) < 1e-14);
}

}  // namespace
}  // namespace gemcut::test::embedding_repeatable
