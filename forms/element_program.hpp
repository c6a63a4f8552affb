// Turns integrals, or an expression at points, into a gem program for one cell or entity.
//
// Every one has three stages: evaluate the fields at the points, apply a pointwise function, and
// contract with the arguments' tables.
#pragma once

#include <gemcut/forms/form.hpp>
#include <gemcut/forms/options.hpp>
#include <gemcut/forms/passed_points.hpp>
#include <gemcut/gem/program.hpp>

namespace gemcut::forms {

/// What differs between UFCx, a kernel that is called from C++, and one over a whole mesh.
struct Convention {
  gem::Output::Mode mode;
  bool three_coordinates;  ///< For each node, whatever the geometric dimension.
  /// Whether the vector lanes will hold cells. Short loops then waste none, so sums are always
  /// factorised.
  bool cells_in_lanes = false;
  /// If set, a bilinear form's tensor is its matrix times this array, which is one more parameter.
  std::optional<gem::Expr> trial_dofs{};
  /// Whether a cell integral takes its rule at each call, in the parameters of PassedPoints.
  bool passes_points = false;
};

/// Its parameters are, in order: the tensor; the coordinates; each of `functions`; and on an entity
/// of the cell, the entity's number and, if it has one, its permutation. On an interior facet all
/// but the constants hold the plus side and then the minus.
struct ElementProgram {
  gem::Program program;
  Exprs functions;  ///< The coefficients and then the constants that occur.
  std::optional<Mesh> mesh;
  Cell entity_cell;
  int sides;
  /// Whether the result is wrong unless the permutations are the real ones.
  bool needs_permutations;
  std::vector<PassedTable> passed_tables{};
};

/// Its place among the parameters, after the tensor and the coordinates.
constexpr std::size_t first_function = 2;

/// The form, if it makes one kernel: its integrals have one type and one subdomain.
Form only_part(const Form& form);

int entity_dimension(IntegralType type, const Mesh& mesh);

/// The mesh that a form's integrals are over. Throws if they are over several.
Mesh mesh_of(const Form& form);

/// `form` must have integrals, if only vanished ones, all of one type and subdomain.
ElementProgram integral_program(const Form& form, const Options& options,
                                const Convention& convention);

/// The tensor has shape (points, entries of the value, DoFs of the argument if there is one). The
/// points are in the reference cell, or in the reference facet.
ElementProgram expression_program(const Expr& expr, const Points& points, std::optional<Mesh> mesh,
                                  const Options& options, const Convention& convention);

}  // namespace gemcut::forms
