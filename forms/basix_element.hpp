// The elements of Basix.
#pragma once

#include <concepts>

#include <gemcut/forms/element.hpp>

namespace basix {
template <std::floating_point F>
class FiniteElement;
}

namespace gemcut::forms {

/// The values of these two are Basix's.
enum class Family : std::uint8_t {
  lagrange = 1,
  raviart_thomas,
  nedelec_first_kind,
  brezzi_douglas_marini,
  nedelec_second_kind,
  crouzeix_raviart,
  regge,
  dpc,
  bubble,
  serendipity,
  hellan_herrmann_johnson,
  hermite,
  iso,
};

enum class Variant : std::uint8_t {
  standard,  ///< What `basix.ufl.element` picks for the family.
  equispaced,
  gll_warped,
  gll_isaac,
  gll_centroid,
  chebyshev_warped,
  chebyshev_isaac,
  chebyshev_centroid,
  gl_warped,
  gl_isaac,
  gl_centroid,
  legendre,
  bernstein,
};

struct ElementOptions {
  Variant variant = Variant::standard;
  bool discontinuous = false;
  /// The new number of each of Basix's DoFs.
  std::vector<int> dof_ordering{};
};

Element element(Family family, int degree, ElementOptions options = {});

inline Element lagrange(int degree, ElementOptions options = {}) {
  return element(Family::lagrange, degree, std::move(options));
}
inline Element discontinuous_lagrange(int degree) {
  return lagrange(degree, {.discontinuous = true});
}
inline Element raviart_thomas(int degree) { return element(Family::raviart_thomas, degree); }
inline Element nedelec(int degree) { return element(Family::nedelec_first_kind, degree); }

/// Any element that Basix can make, a custom one included.
Element element(const basix::FiniteElement<double>& definition);

/// The sum of some of the above, with all of their DoFs, as `basix.ufl.enriched_element` makes it.
Element enriched(std::vector<Element> parts);

}  // namespace gemcut::forms
