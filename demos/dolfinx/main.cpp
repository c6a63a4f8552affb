// Solves the problem in helmholtz.py with DOLFINx's C++ library, and checks the error.
#include <cmath>
#include <cstdio>

#include <basix/finite-element.h>
#include <dolfinx.h>
#include <dolfinx/la/MatrixCSR.h>
#include <spdlog/spdlog.h>

#include "helmholtz.h"

namespace {

using namespace dolfinx;
using Vector = la::Vector<double>;

/// y = a * x + b * y
void combine(double a, const Vector& x, double b, Vector& y) {
  std::ranges::transform(x.array(), y.array(), y.array().begin(),
                         [=](double p, double q) { return a * p + b * q; });
}

/// Conjugate gradients, from x = 0.
void solve(const la::MatrixCSR<double>& A, Vector residual, Vector& x) {
  Vector direction = residual, image = residual;
  double norm = la::squared_norm(residual);
  for (int step = 0; step < 1000 && norm > 1e-28; ++step) {
    std::ranges::fill(image.array(), 0);
    A.mult(direction, image);
    const double length = norm / la::inner_product(direction, image);
    combine(length, direction, 1, x);
    combine(-length, image, 1, residual);
    const double last = std::exchange(norm, la::squared_norm(residual));
    combine(1, residual, norm / last, direction);
  }
}

double error_of_the_solution() {
  const auto square = std::make_shared<mesh::Mesh<double>>(mesh::create_rectangle<double>(
      MPI_COMM_SELF, {{{0, 0}, {1, 1}}}, {8, 8}, mesh::CellType::triangle));
  const auto element = basix::create_element<double>(
      basix::element::family::P, basix::cell::type::triangle, 2,
      basix::element::lagrange_variant::gll_warped, basix::element::dpc_variant::unset, false);
  const auto V = std::make_shared<fem::FunctionSpace<double>>(fem::create_functionspace<double>(
      square, std::make_shared<fem::FiniteElement<double>>(element)));
  const auto k = std::make_shared<fem::Constant<double>>(2.5);
  const auto solution = std::make_shared<fem::Function<double>>(V);

  const auto a =
      fem::create_form<double, double>(*form_helmholtz_a, {V, V}, {}, {{"k", k}}, {}, {});
  const auto L = fem::create_form<double, double>(*form_helmholtz_L, {V}, {}, {{"k", k}}, {}, {});
  const auto M = fem::create_form<double, double>(*form_helmholtz_M, {}, {{"solution", solution}},
                                                  {}, {}, {}, square);

  la::SparsityPattern pattern = fem::create_sparsity_pattern(a);
  pattern.finalize();
  la::MatrixCSR<double> A{pattern};
  fem::assemble_matrix(A.mat_add_values(), a, {});
  Vector b{V->dofmap()->index_map, 1};
  fem::assemble_vector(b.array(), L);
  solve(A, b, *solution->x());
  return std::sqrt(fem::assemble_scalar(M));
}

}  // namespace

int main(int count, char** words) {
  MPI_Init(&count, &words);
  spdlog::set_level(spdlog::level::warn);
  const double error = error_of_the_solution();
  MPI_Finalize();
  std::printf("The L2 error is %.1e\n", error);
  return error < 1e-10 ? 0 : 1;
}
