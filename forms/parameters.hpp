// The parameters of an element kernel, and which terminal each one holds.
#pragma once

#include <set>

#include <gemcut/forms/element_program.hpp>
#include <gemcut/forms/pullback.hpp>

namespace gemcut::forms {

/// Where a kernel runs.
struct Place {
  Mesh mesh;
  Cell entity_cell;
  int sides = 1;
  /// Whether points on a facet are permuted, even with no function on a mesh of facets.
  bool permuted = false;
};

/// They are in the order that ElementProgram states, and in double precision.
class Parameters {
 public:
  /// Declares them for the terminals under `roots`, and adds their fields to `samples`.
  Parameters(const Place& place, const gem::Exprs& roots, const std::vector<Argument>& arguments,
             const gem::Shape& tensor_shape, DType scalar_type, const Convention& convention,
             Samples& samples);

  const gem::Expr& tensor() const { return variables.front(); }

  gem::Exprs variables;
  Exprs functions;  ///< The coefficients, then the constants.
  Pullback::Inputs inputs{};
  std::optional<Selectors> selectors;
  bool has_entity_mesh = false;  ///< Whether something is on a mesh of the cell's entities.

 private:
  std::string unique(const std::string& wish);
  gem::Expr declare(const std::string& name, gem::Shape shape, DType dtype);
  Field coordinates(const Place& place, const Convention& convention);
  Field coefficient(const Terminal& terminal, int sides, DType dtype);
  void declare_selectors(const Place& place);

  std::set<std::string> names_;
};

}  // namespace gemcut::forms
