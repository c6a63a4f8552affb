// Quadrature rules on reference cells.
#pragma once

#include <string_view>

#include <gemcut/forms/cell.hpp>

namespace gemcut::forms {

struct Rule {
  Points points;
  std::vector<double> weights;

  bool operator==(const Rule&) const = default;
};

enum class Scheme : std::uint8_t {
  standard,  ///< Basix's choice for the cell and the degree.
  gauss_jacobi,
  gll,
  xiao_gimbutas,
  zienkiewicz_taylor,
  keast,
  strang_fix,
  vertex,  ///< Equal weights at the vertices, whatever the degree.
};

/// From the name in a UFL measure's metadata.
Scheme parse_scheme(std::string_view name);

constexpr int max_quadrature_points = 1 << 18;

/// A rule that is exact for polynomials of `degree`; if `macro`, on each part of the cell that
/// halving its edges gives.
Rule make_rule(Cell cell, int degree, Scheme scheme = Scheme::standard, bool macro = false);

}  // namespace gemcut::forms
