// A finite-difference Laplacian on a 3-D grid of any size: its C, and its time beside Eigen's.
#include <algorithm>
#include <random>
#include <sstream>

#include <fmt/core.h>

#include <gemcut/backends.hpp>

#include "../measure.hpp"
#include "with_eigen.hpp"

namespace {

using namespace gemcut::gem;
using gemcut::backends::Arch;
using gemcut::backends::Executable;
using gemcut::backends::Linearisation;
using gemcut::backends::Options;
using Reals = std::vector<double>;

/// `weights[r]` is for the six points at distance r. `u` has a halo as wide as the stencil reaches.
Program laplacian(const Reals& weights) {
  const int radius = int(weights.size()) - 1;
  const Expr nx = size("nx"), ny = size("ny"), nz = size("nz");
  const Expr u = variable("u", {nx + 2 * radius, ny + 2 * radius, nz + 2 * radius});
  const Expr v = variable("v", {nx, ny, nz});
  const Index x{nx, "x"}, y{ny, "y"}, z{nz, "z"};
  const auto at = [&](int i, int j, int k) {
    return u(Expr{x} + (radius + i), Expr{y} + (radius + j), Expr{z} + (radius + k));
  };
  Expr sum = weights[0] * at(0, 0, 0);
  for (int r = 1; r <= radius; ++r) {
    sum = sum + weights[r] * (at(-r, 0, 0) + at(r, 0, 0) + at(0, -r, 0) + at(0, r, 0) +
                              at(0, 0, -r) + at(0, 0, r));
  }
  return {{assign(v(x, y, z), sum)}, "laplacian"};
}

void show(const char* title, const Program& program, const Linearisation& linearisation) {
  const Executable kernel{program, {.arch = Arch::iso, .linearisation = linearisation}};
  const std::string& source = kernel.source();
  const std::size_t start = source.find_first_not_of('\n', source.find("\n\n"));
  std::istringstream lines{source.substr(start, source.find("int gemcut_entry") - start)};
  fmt::print("{}\n\n", title);
  for (std::string line; std::getline(lines, line);) fmt::print("  {}\n", line);
}

/// Says whether all agree.
bool compare(const Reals& weights, demo::Grid grid, bool timed) {
  const int radius = int(weights.size()) - 1;
  Reals u((grid.nx + 2 * radius) * (grid.ny + 2 * radius) * (grid.nz + 2 * radius));
  std::ranges::generate(u, [engine = std::mt19937{}]() mutable {
    return std::uniform_real_distribution{-1.0, 1.0}(engine);
  });
  Reals v(grid.nx * grid.ny * grid.nz), expected;
  fmt::print("  {} points, {} x {} x {}\n", 6 * radius + 1, grid.nx, grid.ny, grid.nz);
  bool agrees = true;
  double eigen_best = INFINITY;
  const auto row = [&](std::string_view name, const std::function<void()>& run) {
    std::ranges::fill(v, NAN);
    run();
    if (expected.empty()) expected = v;
    const double error = demo::relative_error(v, expected);
    agrees = agrees && error < 1e-14;
    fmt::print("    {:30}{:>7.0e}", name, error);
    if (timed) {
      const double time = demo::nanoseconds(run) / double(v.size());
      if (name.starts_with("Eigen")) eigen_best = std::min(eigen_best, time);
      fmt::print("{:>14.3f}", time);
      if (!name.starts_with("Eigen")) fmt::print("{:>13.2f}", eigen_best / time);
    }
    fmt::print("\n");
  };
  for (const demo::EigenForm& form : demo::eigen_forms(radius)) {
    row(form.name, [&] { form.apply(grid, weights, u.data(), v.data()); });
  }
  const std::array<std::pair<const char*, Options>, 3> variants{
      {{"gemcut, flat", {}},
       {"gemcut, not linearised", {.linearisation = Linearisation::off()}},
       {"gemcut, flat, on all cores", {.threads = {0}}}}};
  for (const auto& [name, options] : variants) {
    const Executable kernel{laplacian(weights), options};
    row(name,
        [&] { kernel({{"nx", grid.nx}, {"ny", grid.ny}, {"nz", grid.nz}, {"u", u}, {"v", v}}); });
  }
  return agrees;
}

}  // namespace

int main(int argc, char** argv) try {
  const bool timed = argc == 1;
  if (!timed && (argc > 2 || std::string_view{argv[1]} != "--no-timing")) {
    fmt::print(stderr, "usage: gemcut_demo_stencil [--no-timing]\n");
    return 2;
  }
  const Reals second_order{-6, 1};
  const Reals eighth_order{-3 * 205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
  const Program program = laplacian(second_order);
  show("1. The 7-point Laplacian in plain C, without linearisation", program, Linearisation::off());
  show("2. With it, through access macros", program, {.macros = true});
  show("3. With it, as by default", program, {});

  fmt::print("4. Tuned for this processor, beside Eigen\n\n");
  fmt::print("    {:30}{:>7}{:>14}{:>13}\n", "", "error", "ns per point", "times Eigen");
  bool agrees = true;
  for (const Reals& weights : {second_order, eighth_order}) {
    agrees = compare(weights, {30, 30, 30}, timed) && agrees;
    agrees = compare(weights, {64, 64, 64}, timed) && agrees;
    if (timed) agrees = compare(weights, {250, 250, 250}, timed) && agrees;
  }
  if (!agrees) fmt::print(stderr, "\nWrong: a kernel's error\n");
  return agrees ? 0 : 1;
} catch (const gemcut::Error& error) {
  fmt::print(stderr, "gemcut_demo_stencil: {}\n", error.what());
  return 1;
}
