// Pulls an expression of the form language back to scalar functions of samples.
#pragma once

#include <gemcut/forms/cell_map.hpp>
#include <gemcut/forms/terminal.hpp>

namespace gemcut::forms {

class Pullback {
 public:
  /// What the terminals are, for one kernel.
  struct Inputs {
    int coordinates;                    ///< The number of that field.
    gem::ExprMap<int> fields;           ///< By the terminal of an argument or a coefficient.
    gem::ExprMap<gem::Expr> constants;  ///< The parameter that holds each.
    bool two_sided;
    bool is_complex;
  };

  Pullback(Samples& samples, Inputs inputs) : samples_(samples), inputs_(std::move(inputs)) {}

  /// The entries of `expr` at a site.
  ///
  /// A physical value of an argument stays a placeholder of its own, an atom, whose definition is
  /// kept aside. A tangent is far sparser in atoms than it is in samples.
  gem::Exprs at_site(const gem::Expr& expr, int site, Side side = Side::none);

  /// The atoms of an argument so far, each with its definition.
  const std::vector<std::pair<gem::Expr, gem::Expr>>& atoms(int argument) {
    return atoms_[argument];
  }

  /// The derivative of a function of samples, as the coordinates move along `direction`.
  gem::Expr shape_derivative(const gem::Expr& scalar, const Expr& direction);

  /// The map of the entity that a site is on.
  const CellMap& entity_map(int site);

  /// The points over which a sample of an argument is still to be summed: those of the averages
  /// that it is inside.
  gem::Indices open_indices(int site) const;

  bool is_affine() const { return samples_.field(inputs_.coordinates).space.mesh().is_affine(); }

  /// Whether the minus side of an interior facet has been needed.
  bool uses_minus_side() const { return uses_minus_side_; }

  /// In real arithmetic unless the kernel is complex.
  gem::Expr specialised(const gem::Expr& expr) const;

 private:
  const CellMap& map_for(const Mesh& mesh, int site, Side side);
  const CellMap& map_at(int site, Side side, int dimension);
  Side side_of(const Terminal& terminal, Side inherited);
  const gem::Exprs& entries(const Terminal& terminal, int site);
  gem::Exprs undifferentiated(const Terminal& terminal, int site);
  gem::Exprs averaged(const Terminal& terminal, int site);
  gem::Expr atom_for(int argument, const gem::Expr& definition);
  gem::Expr without_atoms(const gem::Expr& scalar) const;

  Samples& samples_;
  Inputs inputs_;
  std::map<std::tuple<int, Side, int>, CellMap> maps_;
  std::map<int, gem::ExprMap<gem::Exprs>> entries_;  // By site, then by terminal.
  std::map<int, std::vector<std::pair<gem::Expr, gem::Expr>>> atoms_;
  gem::ExprMap<gem::Expr> atom_of_, definition_of_;
  std::map<int, int> enclosing_sites_;  // Of the sites of averages.
  bool uses_minus_side_ = false;
};

}  // namespace gemcut::forms
