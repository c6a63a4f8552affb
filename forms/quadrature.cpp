// Quadrature rules on reference cells, from Basix.
#include <algorithm>
#include <cmath>

#include <basix/quadrature.h>
#include <fmt/core.h>

#include <gemcut/forms/quadrature.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {

Scheme parse_scheme(std::string_view name) {
  constexpr std::array names{
      "default", "gauss_jacobi", "gll",   "xiao_gimbutas", "zienkiewicz_taylor",
      "keast",   "strang_fix",   "vertex"};
  std::string plain{name};
  for (char& c : plain) c = c == '-' ? '_' : (c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c);
  if (plain == "gauss_legendre" || plain == "gl") return Scheme::gauss_jacobi;
  if (plain == "gauss_lobatto_legendre") return Scheme::gll;
  const auto* found = std::ranges::find(names, plain);
  if (found == names.end()) throw InputError(fmt::format("unknown quadrature rule '{}'", name));
  return static_cast<Scheme>(found - names.begin());
}

Rule make_rule(Cell cell, int degree, Scheme scheme, bool macro) {
  const int dimension = dimension_of(cell);
  if (scheme == Scheme::vertex || cell == Cell::point) {
    const Points vertices = vertices_of(cell);
    return {vertices, std::vector<double>(vertices.count, volume_of(cell) / vertices.count)};
  }
  const double per_axis = (macro ? 2 : 1) * (std::floor(degree / 2.0) + 1);
  constexpr double most_per_axis = 512;
  if (degree < 0 || per_axis > most_per_axis ||
      std::pow(per_axis, dimension) > max_quadrature_points) {
    throw UnsupportedError(
        fmt::format("quadrature degree {} or more on the {} is past the limit of {} points, or {} "
                    "along an edge; give the measure a lower degree",
                    degree, name_of(cell), max_quadrature_points, most_per_axis));
  }
  using basix::quadrature::type;
  constexpr std::array types{type::Default,       type::gauss_jacobi,       type::gll,
                             type::xiao_gimbutas, type::zienkiewicz_taylor, type::keast,
                             type::strang_fix};
  try {
    auto [points, weights] = basix::quadrature::make_quadrature<double>(
        types.at(static_cast<std::size_t>(scheme)), static_cast<basix::cell::type>(cell),
        macro ? basix::polyset::type::macroedge : basix::polyset::type::standard, degree);
    return {{dimension, static_cast<int>(weights.size()), std::move(points)}, std::move(weights)};
  } catch (const std::runtime_error& error) {
    throw UnsupportedError(fmt::format("no such quadrature rule of degree {} on the {}: {}", degree,
                                       name_of(cell), error.what()));
  }
}

}  // namespace gemcut::forms
