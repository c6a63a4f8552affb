// Measures, integrals and forms.
#pragma once

#include <gemcut/forms/functions.hpp>

namespace gemcut::forms {

/// The values are those of UFCx.
enum class IntegralType : std::uint8_t { cell, exterior_facet, interior_facet, vertex, ridge };

std::string_view name_of(IntegralType type);

/// The id of the integrals over a whole mesh. They count in addition to the numbered ones.
constexpr int everywhere = -1;

/// How to integrate. With no degree and no rule, the degree is estimated as UFL does.
struct Quadrature {
  std::optional<int> degree{};
  Scheme scheme = Scheme::standard;
  std::optional<Rule> rule{};  ///< On the entity's reference cell. It overrides the other two.

  bool operator==(const Quadrature&) const = default;
};

/// `dx`, `ds(3)`, `dx(mesh)({.degree = 4})`.
struct Measure {
  IntegralType type;
  std::optional<Mesh> mesh{};  ///< Needed only if the integrand is not on exactly one mesh.
  std::vector<int> subdomains{everywhere};
  Quadrature quadrature{};

  Measure operator()(const Mesh& domain) const { return {type, domain, subdomains, quadrature}; }
  template <std::same_as<int>... Ids>
  Measure operator()(int id, Ids... ids) const {
    return {type, mesh, {id, ids...}, quadrature};
  }
  Measure operator()(Quadrature how) const { return {type, mesh, subdomains, std::move(how)}; }
};

inline const Measure dx{IntegralType::cell};
inline const Measure ds{IntegralType::exterior_facet};
inline const Measure dS{IntegralType::interior_facet};
inline const Measure dP{IntegralType::vertex};
inline const Measure dr{IntegralType::ridge};

struct Integral {
  Expr integrand;
  Measure measure;  ///< It has a mesh.
  /// The integral is differentiated with respect to the coordinates along each of these in turn.
  Exprs shape_directions{};
};

/// A sum of integrals, each linear in the form's arguments.
class Form {
 public:
  Form() = default;

  /// It has the arguments that occur in the integrals, and any `declared` ones besides, so that a
  /// form that vanishes keeps its rank. Integrals that are zero are dropped.
  explicit Form(std::vector<Integral> integrals, const std::vector<Argument>& declared = {});

  const std::vector<Integral>& integrals() const { return integrals_; }
  /// Those, and then the ones that are zero but still say where the form was integrated.
  std::vector<Integral> with_vanished() const;
  /// By number.
  const std::vector<Argument>& arguments() const { return arguments_; }
  int rank() const { return static_cast<int>(arguments_.size()); }

  /// The integrals of one type over one subdomain, which make one kernel.
  Form part(IntegralType type, int subdomain = everywhere) const;

  /// The types and subdomains that have integrals, in ascending order.
  std::vector<std::pair<IntegralType, int>> parts() const;

  /// Each integrand and each shape direction.
  gem::Exprs roots() const;

 private:
  std::vector<Integral> integrals_;
  std::vector<Integral> vanished_;
  std::vector<Argument> arguments_;
};

Form operator*(const Expr& integrand, const Measure& measure);
Form operator+(const Form& a, const Form& b);
Form operator*(const Expr& factor, const Form& form);
inline Form operator-(const Form& a) { return Expr{-1} * a; }
inline Form operator-(const Form& a, const Form& b) { return a + -b; }
inline Form& operator+=(Form& a, const Form& b) { return a = a + b; }
inline Form& operator-=(Form& a, const Form& b) { return a = a - b; }

/// The arguments in some expressions, by number. Throws if two differ but have one number.
std::vector<Argument> arguments_in(const gem::Exprs& roots);

/// In the order in which they were made.
Exprs coefficients_in(const gem::Exprs& roots);
Exprs constants_in(const gem::Exprs& roots);

}  // namespace gemcut::forms
