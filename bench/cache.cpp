// Times one compile() of each of a few forms. `./run bench cache` runs it on an empty cache, and
// then again in a new process.
#include <chrono>

#include <fmt/core.h>

#include <gemcut/forms.hpp>

namespace {

using namespace gemcut::forms;

void report(std::string_view name, const Form& form) {
  const auto start = std::chrono::steady_clock::now();
  const Kernel kernel = compile(form);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  fmt::print("  {:<26}{:8.2f} ms, for {} kB of C\n", name, time.count(),
             kernel.source().size() / 1000);
}

Form poisson(Cell cell, int degree) {
  const auto [u, v] = arguments(Space{Mesh{cell}, lagrange(degree)});
  return inner(grad(u), grad(v)) * dx;
}

Form neo_hookean_jacobian() {
  const Coefficient w{Space{Mesh{Cell::tetrahedron}, vector(lagrange(2))}};
  const Expr F = identity(3) + grad(w);
  const Expr swelling = ln(det(F));
  const Form energy = (inner(F, F) - 2 * swelling + swelling * swelling) * dx({.degree = 4});
  return derivative(derivative(energy, w), w);
}

}  // namespace

int main() {
  report("Poisson, P2 tetrahedron", poisson(Cell::tetrahedron, 2));
  report("Poisson, Q4 hexahedron", poisson(Cell::hexahedron, 4));
  report("Neo-Hookean Jacobian, P2", neo_hookean_jacobian());
  report("Poisson, P6 tetrahedron", poisson(Cell::tetrahedron, 6));
}
