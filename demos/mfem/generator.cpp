// Compiles three forms with MFEM's own basis, order of DoFs and quadrature. It runs at build time.
#include <gemcut/forms/generator.hpp>

#include "choices.hpp"

namespace {

using namespace gemcut::forms;

class MfemBasis final : public Basis {
 public:
  MfemBasis(const mfem::FiniteElement& element, Cell cell)
      : Basis({.signature = "MFEM's H1",
               .cell = cell,
               .dof_count = element.GetDof(),
               .degree = element.GetOrder()}),
        element_(element) {}

  std::vector<double> tabulate(int order, const Points& points) const override {
    if (order > 1) throw gemcut::UnsupportedError("this basis has only first derivatives");
    const int dofs = element_.GetDof();
    std::vector<double> table(std::size_t(1 + 3 * order) * points.count * dofs);
    mfem::DenseMatrix gradients{dofs, 3};
    for (int p = 0; p < points.count; ++p) {
      mfem::IntegrationPoint point;
      point.Set3(points.at(p, 0), points.at(p, 1), points.at(p, 2));
      mfem::Vector values{&table[std::size_t(p) * dofs], dofs};
      element_.CalcShape(point, values);
      element_.CalcDShape(point, gradients);
      for (int axis = 0; axis < 3 * order; ++axis) {
        std::copy_n(gradients.GetColumn(axis), dofs,
                    &table[(std::size_t(1 + axis) * points.count + p) * dofs]);
      }
    }
    return table;
  }

 private:
  const mfem::FiniteElement& element_;
};

Rule translated(const mfem::IntegrationRule& own) {
  Rule rule{{3, own.GetNPoints()}, {}};
  for (const mfem::IntegrationPoint& point : own) {
    rule.points.coordinates.insert(rule.points.coordinates.end(), {point.x, point.y, point.z});
    rule.weights.push_back(point.weight);
  }
  return rule;
}

void add_forms(UfcxWriter& writer, const std::string& name, mfem::Geometry::Type shape, Cell cell) {
  const mfem::H1_FECollection family{degree, 3};
  const Element h1{std::make_shared<MfemBasis>(*family.FiniteElementForGeometry(shape), cell)};
  const Mesh mesh{cell, h1};
  const Measure measure = dx({.rule = translated(rule_on(shape))});

  const auto [u, v] = arguments(Space{mesh, h1});
  writer.add({"mass_" + name, u * v * measure});
  writer.add({"diffusion_" + name, inner(grad(u), grad(v)) * measure});

  // In MFEM's element matrices, one component's DoFs follow another's.
  const auto [w, z] = arguments(Space{mesh, mixed({h1, h1, h1})});
  const Constant lambda{"lambda"}, mu{"mu"};
  writer.add({"elasticity_" + name,
              (lambda * div(w) * div(z) + 2 * mu * inner(sym(grad(w)), sym(grad(z)))) * measure});
}

}  // namespace

void add_kernels(UfcxWriter& writer) {
  add_forms(writer, "tet", mfem::Geometry::TETRAHEDRON, Cell::tetrahedron);
  add_forms(writer, "hex", mfem::Geometry::CUBE, Cell::hexahedron);
}
