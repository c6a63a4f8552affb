// The parameters of an element kernel, and which terminal each one holds.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include <gemcut/forms/parameters.hpp>
#include <gemcut/gem.hpp>

namespace gemcut::forms {
namespace {

/// Whether the Jacobian is best taken of the nodes' distances from the first. That needs a basis
/// that sums to one. On an affine cell the tables make those differences anyway.
bool needs_differences(const Mesh& mesh) {
  if (mesh.is_affine()) return false;
  Points inside{mesh.dimension(), 1, {0.2236067977499790, 0.1732050807568877, 0.1414213562373095}};
  inside.coordinates.resize(inside.dimension);
  const std::vector<double> values = mesh.coordinates().blocks.front().basis->tabulate(0, inside);
  return std::abs(std::reduce(values.begin(), values.end()) - 1) < 1e-12;
}

}  // namespace

Parameters::Parameters(const Place& place, const gem::Exprs& roots,
                       const std::vector<Argument>& arguments, const gem::Shape& tensor_shape,
                       DType scalar_type, const Convention& convention, Samples& samples) {
  if (!is_floating(scalar_type)) {
    throw InputError(fmt::format("{} is no scalar type for a form", name_of(scalar_type)));
  }
  const DType dtype = is_complex(scalar_type) ? DType::complex128 : DType::float64;
  declare("A", tensor_shape, dtype);
  inputs.coordinates = samples.add(coordinates(place, convention));
  inputs.two_sided = place.sides == 2;
  inputs.is_complex = is_complex(scalar_type);
  for (int a = 0; a < std::ssize(arguments); ++a) {
    inputs.fields.emplace(arguments[a].value(),
                          samples.add(Field{.space = arguments[a].space(), .argument = a}));
  }
  functions = coefficients_in(roots);
  for (const Expr& function : functions) {
    inputs.fields.emplace(function.value(), samples.add(coefficient(*terminal_of(function.value()),
                                                                    place.sides, dtype)));
  }
  for (const Expr& function : constants_in(roots)) {
    const gem::Expr& constant = functions.emplace_back(function).value();
    const std::string& name = terminal_of(constant)->name;
    inputs.constants.emplace(constant, declare(name.empty() ? "c" : name, constant.shape(), dtype));
  }
  has_entity_mesh = std::ranges::any_of(terminals_in(roots), [&](const Terminal& terminal) {
    return terminal.mesh && terminal.mesh->dimension() < place.mesh.dimension();
  });
  if (place.entity_cell != place.mesh.cell()) declare_selectors(place);
}

std::string Parameters::unique(const std::string& wish) {
  std::string name = wish;
  for (int k = 1; !names_.insert(name).second; ++k) name = wish + std::to_string(k);
  return name;
}

gem::Expr Parameters::declare(const std::string& name, gem::Shape shape, DType dtype) {
  return variables.emplace_back(gem::variable(unique(name), std::move(shape), dtype));
}

Field Parameters::coordinates(const Place& place, const Convention& convention) {
  const Mesh& mesh = place.mesh;
  const int nodes = mesh.node_count();
  const int columns = convention.three_coordinates ? 3 : mesh.geometric_dimension();
  const gem::Expr x = declare("coordinates", {place.sides * nodes, columns}, DType::float64);
  const auto dof = [=](Side side, int axis, const gem::Expr& node) {
    return x(node + (side == Side::minus ? nodes : 0), axis);
  };
  return {Space{mesh, Element{[&](Cell, int) { return mesh.coordinates(); }}}, dof,
          needs_differences(mesh)};
}

Field Parameters::coefficient(const Terminal& terminal, int sides, DType dtype) {
  const Space space = *terminal.space;
  const gem::Expr dofs =
      declare(terminal.name.empty() ? "w" : terminal.name, {sides * space.dof_count()}, dtype);
  const auto dof = [=](Side side, int block, const gem::Expr& k) {
    const Layout::Block& own = space.layout().blocks[block];
    return dofs(k * own.stride + (own.offset + (side == Side::minus ? space.dof_count() : 0)));
  };
  return {space, dof};
}

void Parameters::declare_selectors(const Place& place) {
  const auto selector = [&](const char* name, std::size_t bound) {
    return variables.emplace_back(gem::index_array(unique(name), {place.sides}, bound));
  };
  const int dimension = dimension_of(place.entity_cell);
  selectors = Selectors{selector("entity", entities_of(place.mesh.cell(), dimension).size())};
  const bool can_turn = dimension > 0 && dimension == place.mesh.dimension() - 1;
  if (can_turn && (place.permuted || has_entity_mesh)) {
    selectors->permutation = selector("permutation", permutation_count(place.entity_cell));
  }
}

}  // namespace gemcut::forms
