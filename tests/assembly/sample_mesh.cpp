// A small mesh in no order, on which forms are assembled and checked.
#include "assembly/sample_mesh.hpp"

#include <cmath>

namespace gemcut::test {
namespace {

using namespace forms;

Point moved(Point x, int dimension) {
  double bump = 0.1;
  for (int axis = 0; axis < dimension; ++axis) bump *= 4 * x[axis] * (1 - x[axis]);
  return {x[0] + bump, x[1] - 0.7 * bump, x[2] + 0.4 * bump};
}

std::size_t dof_of(const assembly::Dofs& dofs, std::int64_t cell, int k) {
  const int copies = dofs.block_size();
  return (*dofs.cell_nodes())[cell * dofs.nodes_per_cell() + k / copies] * copies + k % copies;
}

}  // namespace

SampleMesh::SampleMesh(Cell cell, int steps, bool shuffled)
    : Box(
          cell, {steps, steps, steps}, [&](Point x) { return moved(x, dimension_of(cell)); },
          shuffled) {}

assembly::Dofs SampleMesh::dofs(int degree, int copies, Family family) const {
  const demo::Numbering nodes = number(degree, family);
  const Element one = element(family, degree);
  return {whole, Space{mesh, copies > 1 ? blocked(one, {copies}) : one}, nodes.cells,
          copies * nodes.count()};
}

Reals SampleMesh::interpolate(int degree, const Scalar& f) const {
  Reals values;
  for (const Point& point : number(degree).points) values.push_back(f(point));
  return values;
}

Reals SampleMesh::dense(const Form& form, const assembly::Dofs& rows, const assembly::Dofs& columns,
                        const Reals& coefficient) const {
  const Kernel kernel = compile(form);
  const int height = rows.space().dof_count(), width = columns.space().dof_count();
  Reals matrix(rows.count() * columns.count()), element(height * width);
  for (std::int64_t cell = 0; cell < whole.cell_count(); ++cell) {
    Reals x, values;
    for (int k = 0; k < mesh.node_count() * mesh.dimension(); ++k) {
      x.push_back(
          coordinates[vertices[cell * mesh.node_count() + k / mesh.dimension()] * mesh.dimension() +
                      k % mesh.dimension()]);
    }
    std::vector<Binding> bindings;
    for (const Expr& function : coefficients_in(form.roots())) {
      for (int k = 0; k < width; ++k) values.push_back(coefficient[dof_of(columns, cell, k)]);
      bindings.emplace_back(function, values);
    }
    kernel(element, x, bindings);
    for (int k = 0; k < height * width; ++k) {
      matrix[dof_of(rows, cell, k / width) * columns.count() + dof_of(columns, cell, k % width)] +=
          element[k];
    }
  }
  return matrix;
}

Reals dense(const assembly::Matrix& matrix, std::int64_t columns) {
  const auto& [starts, inner] = matrix.pattern();
  Reals values(inner.size(), NAN), all((starts.size() - 1) * columns);
  matrix.assemble(values);
  for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
    for (int k = starts[row]; k < starts[row + 1]; ++k) all[row * columns + inner[k]] = values[k];
  }
  return all;
}

}  // namespace gemcut::test
