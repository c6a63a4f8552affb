// Assembles with MFEM's integrators and with gemcut's kernels in their place, and compares them.
// It links MFEM and the generated C, and nothing of gemcut.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <memory>

#include "choices.hpp"
#include "kernels.h"

namespace {

constexpr std::array lame{1.5, 0.7};

/// For a symmetric form, since MFEM stores a matrix by columns and UFCx by rows.
class UfcxIntegrator final : public mfem::BilinearFormIntegrator {
 public:
  UfcxIntegrator(const ufcx_form& form, int components)
      : kernel_(form.form_integrals[0]->tabulate_tensor_float64), components_(components) {}

  void AssembleElementMatrix(const mfem::FiniteElement& element, mfem::ElementTransformation& map,
                             mfem::DenseMatrix& matrix) override {
    matrix.SetSize(components_ * element.GetDof());
    matrix = 0.0;
    const auto& nodes = dynamic_cast<mfem::IsoparametricTransformation&>(map).GetPointMat();
    kernel_(matrix.Data(), nullptr, lame.data(), nodes.Data(), nullptr, nullptr, nullptr);
  }

 private:
  ufcx_tabulate_tensor_float64* kernel_;
  int components_;
};

mfem::Mesh curved_cube(mfem::Element::Type type, int cells_along) {
  mfem::Mesh mesh = mfem::Mesh::MakeCartesian3D(cells_along, cells_along, cells_along, type);
  mesh.SetCurvature(degree);
  mesh.Transform([](const mfem::Vector& x, mfem::Vector& moved) {
    moved = x;
    for (int k = 0; k < 3; ++k) moved[k] += 0.1 * std::sin(3 * x[(k + 1) % 3]);
  });
  return mesh;
}

/// The least time for one element matrix, with MFEM's gathering of the cell's nodes.
double microseconds(mfem::FiniteElementSpace& space, mfem::BilinearFormIntegrator& integrator) {
  mfem::DenseMatrix matrix;
  double least = HUGE_VAL;
  for (int repeat = 0; repeat < 7; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    for (int cell = 0; cell < space.GetNE(); ++cell) {
      integrator.AssembleElementMatrix(*space.GetFE(cell), *space.GetElementTransformation(cell),
                                       matrix);
    }
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    least = std::min(least, time.count() / space.GetNE());
  }
  return least;
}

std::unique_ptr<mfem::SparseMatrix> assembled(mfem::FiniteElementSpace& space,
                                              mfem::BilinearFormIntegrator& integrator) {
  mfem::BilinearForm form{&space};
  form.UseExternalIntegrators();
  form.AddDomainIntegrator(&integrator);
  form.Assemble(0);
  form.Finalize(0);
  return std::unique_ptr<mfem::SparseMatrix>{form.LoseMat()};
}

bool compare(const char* name, mfem::Mesh& mesh, int components,
             mfem::BilinearFormIntegrator&& theirs, const ufcx_form& form) {
  const mfem::H1_FECollection family{degree, 3};
  mfem::FiniteElementSpace space{&mesh, &family, components};
  const mfem::Geometry::Type shape = mesh.GetElementGeometry(0);
  theirs.SetIntRule(&rule_on(shape));
  UfcxIntegrator ours{form, components};

  const auto expected = assembled(space, theirs);
  const auto difference = assembled(space, ours);
  difference->Add(-1, *expected);
  const double error = difference->MaxNorm() / expected->MaxNorm();
  const double their_time = microseconds(space, theirs), our_time = microseconds(space, ours);
  std::printf("%-11s %-12s %10.1e %10.2f %10.2f %7.1f\n", name, mfem::Geometry::Name[shape], error,
              their_time, our_time, their_time / our_time);
  return difference->CheckFinite() == 0 && error < 1e-12;
}

bool compare_all(mfem::Mesh mesh, const ufcx_form& mass, const ufcx_form& diffusion,
                 const ufcx_form& elasticity) {
  mfem::ConstantCoefficient lambda{lame[0]}, mu{lame[1]};
  const std::array agree{
      compare("mass", mesh, 1, mfem::MassIntegrator{}, mass),
      compare("diffusion", mesh, 1, mfem::DiffusionIntegrator{}, diffusion),
      compare("elasticity", mesh, 3, mfem::ElasticityIntegrator{lambda, mu}, elasticity)};
  return !std::ranges::contains(agree, false);
}

}  // namespace

int main() {
  std::printf("%-11s %-12s %10s %10s %10s %7s\n", "Form", "Cell", "Difference", "MFEM/us",
              "gemcut/us", "Ratio");
  const bool tetrahedra =
      compare_all(curved_cube(mfem::Element::TETRAHEDRON, 4), *form_kernels_mass_tet,
                  *form_kernels_diffusion_tet, *form_kernels_elasticity_tet);
  const bool hexahedra =
      compare_all(curved_cube(mfem::Element::HEXAHEDRON, 5), *form_kernels_mass_hex,
                  *form_kernels_diffusion_hex, *form_kernels_elasticity_hex);
  return tetrahedra && hexahedra ? 0 : 1;
}
