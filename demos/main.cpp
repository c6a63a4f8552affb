// A tour of gemcut: a form and its C, a Poisson problem solved, and kernels timed.
#include <sstream>
#include <string_view>

#include <fmt/core.h>

#include <gemcut/forms.hpp>

#include "convergence.hpp"
#include "timing.hpp"

namespace {

using namespace gemcut::forms;

void show_generated_code() {
  const Mesh mesh{Cell::tetrahedron};
  const Space V{mesh, lagrange(2)};
  const auto [u, v] = arguments(V);
  const Coefficient kappa{V, "kappa"};
  const Kernel stiffness = compile(kappa * inner(grad(u), grad(v)) * dx);

  const std::string& source = stiffness.source();
  const std::size_t start = source.rfind('\n', source.find("gemcut_cell_integral(")) + 1;
  std::istringstream function{source.substr(start)};
  constexpr int lines_shown = 20;
  std::string line;
  for (int k = 0; k < lines_shown && std::getline(function, line); ++k) fmt::print("  {}\n", line);
  fmt::print("    ...\n");
}

}  // namespace

int main(int argc, char** argv) try {
  const bool timed = argc == 1;
  if (!timed && (argc > 2 || std::string_view{argv[1]} != "--no-timing")) {
    fmt::print(stderr, "usage: gemcut_demo [--no-timing]\n");
    return 2;
  }
  fmt::print("1. The C for kappa * inner(grad(u), grad(v)) * dx on quadratic tetrahedra\n\n");
  show_generated_code();
  fmt::print("\n2. -div(grad(u)) = f on the unit square, with u = sin(pi x) sin(pi y)\n\n");
  const bool converges = demo::show_convergence();
  fmt::print("\n3. Element matrices on tetrahedra, beside kernels written by hand with Eigen\n\n");
  const bool agrees = demo::show_timings(timed);
  if (converges && agrees) return 0;
  fmt::print(stderr, "\nWrong: {}\n", converges ? "a kernel's error" : "a rate of convergence");
  return 1;
} catch (const gemcut::Error& error) {
  fmt::print(stderr, "gemcut_demo: {}\n", error.what());
  return 1;
}
