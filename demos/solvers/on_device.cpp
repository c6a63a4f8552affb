// A whole conjugate-gradient solve on a device. Only a residual's norm comes back, now and then.
#include <Eigen/IterativeLinearSolvers>
#include <fmt/core.h>

#include <gemcut/backends.hpp>

#include "box.hpp"
#include "solvers.hpp"

namespace demo {
namespace {

using Eigen::VectorXd;
using gemcut::backends::DeviceArray;
using gemcut::backends::Executable;

/// The steps of the method that are not the product, as two tensor programs.
std::pair<gemcut::gem::Program, gemcut::gem::Program> vector_steps() {
  using namespace gemcut::gem;
  const Expr n = size("n");
  const Index i{n, "i"}, k{n, "k"};
  const auto vector = [&](const char* name) { return variable(name, {n}); };
  const Expr x = vector("x"), r = vector("r"), p = vector("p"), q = vector("q"),
             d = vector("diagonal");
  const Expr rho = variable("rho"), new_rho = variable("new_rho"), alpha = variable("alpha");
  return {{{assign(alpha, rho / index_sum(k, p(k) * q(k))), add_to(x(i), alpha * p(i)),
            add_to(r(i), -alpha * q(i))},
           "advance"},
          {{assign(new_rho, index_sum(k, r(k) * r(k) / d(k))),
            assign(q(i), r(i) / d(i) + new_rho / rho * p(i))},
           "turn"}};
}

VectorXd solve_on_device(const gemcut::assembly::Operator& A, const VectorXd& b) {
  const gemcut::backends::Options options = A.options().for_backend();
  const auto device = accelerator_for(options);
  const auto [first, second] = vector_steps();
  const Executable advance{first, options}, turn{second, options};

  const std::int64_t n = b.size();
  VectorXd host(n);
  A.diagonal(host);
  const auto zeros = [&](std::int64_t count) {
    return DeviceArray{device, gemcut::gem::DType::float64, count};
  };
  const DeviceArray diagonal{device, host}, r{device, b}, x = zeros(n), alpha = zeros(1);
  DeviceArray p = zeros(n), q = zeros(n), rho{device, 1.0}, new_rho = zeros(1);
  const auto take_a_step = [&] {
    turn({{"n", n},
          {"r", r},
          {"diagonal", diagonal},
          {"p", p},
          {"q", q},
          {"rho", rho},
          {"new_rho", new_rho}});
    std::swap(p, q);
    std::swap(rho, new_rho);
    A.apply(p, q);
    advance({{"n", n}, {"p", p}, {"q", q}, {"rho", rho}, {"alpha", alpha}, {"x", x}, {"r", r}});
  };
  take_a_step();  // It is not timed, since a driver may compile each kernel at its first launch.
  double start = 0, squared = 0;
  rho.read(start);

  int step = 1;
  const double time = milliseconds([&] {
    do {
      for (const int last = step + 50; step < last; ++step) take_a_step();
      rho.read(squared);
      fmt::print("    step {:3}: residual {:.1e}\n", step, std::sqrt(squared / start));
    } while (squared > 1e-24 * start && step < 1000);
    x.read(host);
  });
  fmt::print("    {} steps in {:.0f} ms\n", step, time);
  return host;
}

}  // namespace

bool solve_on_device(int steps) {
  using namespace gemcut::forms;
  using namespace gemcut::assembly;
  const Box box{Cell::hexahedron, {steps, steps, steps}, [](Point x) {
                  return Point{x[0], x[1] + 0.3 * x[0] * x[2], x[2]};
                }};
  const Numbering nodes = box.number(3);
  const Space V{box.mesh, lagrange(3)};
  const auto [u, v] = arguments(V);
  const Form a = inner(grad(u), grad(v)) * dx({.degree = 7});
  const Domain domain = box.domain();
  const Dofs dofs = Dofs{domain, V, nodes.cells, nodes.count()}.constrained(
      nodes.where([](const Point& x) { return x[2] < 1e-9; }));
  VectorXd b(dofs.count());
  Vector{v * dx, domain, dofs}.assemble(b);

  fmt::print("  {} DoFs, on {}:\n", dofs.count(),
             gemcut::backends::Accelerator::usual(Device::opencl).info().name);
  const VectorXd ours =
      solve_on_device(Operator{a, domain, dofs, {}, {.device = Device::opencl}}, b);

  Eigen::SparseMatrix<double, Eigen::RowMajor> matrix;
  Matrix{a, domain, dofs}.assemble(matrix);
  Eigen::ConjugateGradient<decltype(matrix), Eigen::Lower | Eigen::Upper> solver{matrix};
  VectorXd theirs;
  const double time = milliseconds([&] { theirs = solver.setTolerance(1e-12).solve(b); });
  const double difference = (ours - theirs).norm() / theirs.norm();
  fmt::print("  Eigen, on the assembled matrix: {} steps in {:.0f} ms\n", solver.iterations(),
             time);
  fmt::print("  The two solutions differ by {:.0e}.\n", difference);
  return difference < 1e-9;
}

}  // namespace demo
