// Many threads compile and call at once: their own forms, one shared form, and one shared kernel.
#include <array>
#include <atomic>
#include <cmath>
#include <thread>

#include <gemcut/assembly.hpp>

int main() {
  using namespace gemcut::forms;
  const Mesh mesh{Cell::triangle};
  const std::vector<double> triangle{0, 0, 3, 0, 0, 2}, twos(6, 2.0);
  const Coefficient w{Space{mesh, lagrange(2)}, "w"};
  const Form shared_form = w * w * dx;
  const Kernel shared_kernel = compile(w * dx, {.check = true});
  const CutKernel cut_kernel{w * dx};
  const Rule rule = make_rule(Cell::triangle, 2);
  const std::vector cells{0, 1, 2};
  const gemcut::assembly::Domain domain{mesh, triangle, cells};

  std::atomic<int> right = 0;
  const auto work = [&](int k) {
    const Space V{Mesh{Cell::triangle}, lagrange(1)};
    const auto [u, v] = arguments(V);
    const Kernel own = compile((k + 1) * u * v * dx + (k % 2) * inner(grad(u), grad(v)) * dx);
    const Kernel square = compile(shared_form);
    const Space W{mesh, lagrange(1)};
    std::array<double, 3> load{};
    gemcut::assembly::Vector{test_function(W) * dx, domain, {domain, W, cells, 3}}.assemble(load);
    for (int call = 0; call < 100; ++call) {
      std::array<double, 9> matrix{};
      std::array<double, 3> integrals{};
      own(matrix, triangle);
      square(integrals[0], triangle, {{w, twos}});
      shared_kernel(integrals[1], triangle, {{w, twos}});
      cut_kernel(integrals[2], triangle, rule, {{w, twos}});
      const double error = std::abs(matrix[0] + matrix[1] + matrix[2] - (k + 1)) +
                           std::abs(integrals[0] - 12) + std::abs(integrals[1] - 6) +
                           std::abs(integrals[2] - 6) + std::abs(load[0] - 1);
      right += error < 1e-12 ? 1 : 0;
    }
  };
  std::array<std::thread, 8> threads;
  for (int k = 0; k < 8; ++k) threads.at(k) = std::thread{work, k};
  for (std::thread& thread : threads) thread.join();
  return right == 800 ? 0 : 1;
}
