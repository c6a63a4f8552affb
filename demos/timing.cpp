// Runs gemcut's kernels beside hand-written ones, on the host and under OpenCL.
#include "timing.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include <gemcut/forms.hpp>

#include "hand_written.hpp"
#include "measure.hpp"

namespace demo {
namespace {

using namespace gemcut::forms;
using Reals = std::vector<double>;

constexpr std::size_t coordinates_per_cell = 12;

Form poisson(int degree) {
  const auto [u, v] = arguments(Space{Mesh{Cell::tetrahedron}, lagrange(degree)});
  return inner(grad(u), grad(v)) * dx;
}

Form elasticity(int degree) {
  const auto [u, v] = arguments(Space{Mesh{Cell::tetrahedron}, vector(lagrange(degree))});
  const Expr stress = 2 * lame_mu * sym(grad(u)) + lame_lambda * div(u) * identity(3);
  return inner(stress, grad(v)) * dx;
}

Reals random_tetrahedra(std::size_t count) {
  const Reals corners = vertices_of(Cell::tetrahedron).coordinates;
  std::mt19937 engine;
  std::uniform_real_distribution shift{-0.15, 0.15};
  Reals coordinates;
  for (std::size_t k = 0; k < count * corners.size(); ++k) {
    coordinates.push_back(corners[k % corners.size()] + shift(engine));
  }
  return coordinates;
}

bool compare(const char* name, const Form& form, HandWritten by_hand, bool timed, bool opencl) {
  const std::size_t dofs = form.arguments()[0].space().dof_count(), size = dofs * dofs;
  // Few enough that the matrices stay in the processor's cache.
  const std::size_t count = (std::size_t{1} << 16) / size;
  const Reals x = random_tetrahedra(count);
  Reals A(count * size), expected;
  bool agrees = true;
  const auto row = [&](const char* how, const std::function<void()>& run) {
    std::ranges::fill(A, std::nan(""));
    run();
    std::string error;
    if (expected.empty()) {
      expected = A;
    } else {
      error = fmt::format("{:.0e}", relative_error(A, expected));
      agrees = agrees && relative_error(A, expected) < 1e-13;
    }
    fmt::print("  {:15}{:26}{:>6}{:>13}\n", std::exchange(name, ""), how, error,
               timed ? fmt::format("{:.1f}", nanoseconds(run) / double(count)) : "-");
  };

  row("by hand", [&] {
    for (std::size_t k = 0; k < count; ++k) by_hand(&A[k * size], &x[k * coordinates_per_cell]);
  });
  const Kernel kernel = compile(form);
  row("gemcut, a cell per call", [&] {
    for (std::size_t k = 0; k < count; ++k) {
      kernel(std::span{&A[k * size], size},
             std::span{&x[k * coordinates_per_cell], coordinates_per_cell});
    }
  });
  const BatchKernel batch = compile_batch(form);
  row("gemcut, batched", [&] { batch(std::int64_t(count), A, x); });
  if (!opencl) return agrees;
  const BatchKernel on_device = compile_batch(form, {.device = Device::opencl});
  row("gemcut, OpenCL", [&] { on_device(std::int64_t(count), A, x); });
  return agrees;
}

bool announce_opencl() {
  try {
    fmt::print("  OpenCL runs on {}.\n  Its times include the launch and the copies.\n\n",
               gemcut::backends::Accelerator::usual(Device::opencl).info().name);
    return true;
  } catch (const gemcut::Error& error) {
    fmt::print("  OpenCL is left out: {}\n\n", error.what());
    return false;
  }
}

}  // namespace

bool show_timings(bool timed) {
  const bool opencl = announce_opencl();
  fmt::print("  {:15}{:26}{:>6}{:>13}\n", "form", "kernel", "error", "ns per cell");
  const std::array agree{compare("Poisson P1", poisson(1), poisson_p1, timed, opencl),
                         compare("Poisson P2", poisson(2), poisson_p2, timed, opencl),
                         compare("elasticity P1", elasticity(1), elasticity_p1, timed, opencl),
                         compare("elasticity P2", elasticity(2), elasticity_p2, timed, opencl)};
  return !std::ranges::contains(agree, false);
}

}  // namespace demo
