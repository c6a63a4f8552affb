// Three whole problems, each beside a version that is written with Eigen.
#include <fmt/core.h>

#include "solvers.hpp"

int main(int argc, char** argv) try {
  const bool small = argc == 2 && std::string_view{argv[1]} == "--small";
  if (argc > 1 && !small) {
    fmt::print(stderr, "usage: gemcut_demo_solvers [--small]\n");
    return 2;
  }
  const auto folder = std::filesystem::absolute(argv[0]).parent_path();
  fmt::print("A neo-Hookean beam under its own weight, by Newton's method\n\n");
  const bool beam = demo::solve_beam(small ? 1 : 3, folder);
  fmt::print("\nA Poisson problem of degree 4, by conjugate gradients without a matrix\n\n");
  const bool poisson = demo::solve_poisson(small ? 3 : 8, folder);
  bool on_device = true;
  if (HAS_OPENCL) {
    fmt::print("\nA Poisson problem of degree 3, by conjugate gradients on an OpenCL device\n\n");
    on_device = demo::solve_on_device(small ? 3 : 16);
  }
  if (beam && poisson && on_device) return 0;
  fmt::print(stderr, "\nWrong: the {} problem\n", !beam ? "first" : poisson ? "third" : "second");
  return 1;
} catch (const std::runtime_error& error) {
  fmt::print(stderr, "gemcut_demo_solvers: {}\n", error.what());
  return 1;
}
