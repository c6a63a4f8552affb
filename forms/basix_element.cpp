// The elements of Basix.
#include <algorithm>
#include <cmath>

#include <basix/finite-element.h>
#include <fmt/format.h>

#include <gemcut/forms/basix_element.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {
namespace {

using Definition = basix::FiniteElement<double>;
template <std::size_t rank>
using View = basix::element::mdspan_t<const double, rank>;

BasisTraits traits_of(const Definition& e) {
  using basix::sobolev::space;
  const space sobolev = e.sobolev_space();
  // Basix gives some different orderings one hash.
  return {.signature = fmt::format("basix {} {}", e.hash(), fmt::join(e.dof_ordering(), " ")),
          .cell = static_cast<Cell>(e.cell_type()),
          .dof_count = e.dim(),
          .degree = e.embedded_superdegree(),
          .value_shape = {e.value_shape().begin(), e.value_shape().end()},
          .map = static_cast<Map>(e.map_type()),
          .continuous = sobolev >= space::H1 && sobolev <= space::HInf,
          .shares_dofs = std::ssize(e.entity_dofs().back().front()) < e.dim(),
          .macro = e.polyset_type() == basix::polyset::type::macroedge,
          .transforms_dofs = !e.dof_transformations_are_permutations(),
          .hash = e.hash()};
}

class BasixBasis final : public Basis {
 public:
  explicit BasixBasis(Definition element)
      : Basis(traits_of(element)), definition(std::move(element)) {}

  bool is_fixed_by_its_values() const override { return true; }

  std::vector<double> tabulate(int order, const Points& points) const override {
    const std::array shape{std::size_t(points.count), std::size_t(points.dimension)};
    std::vector<double> values = definition.tabulate(order, points.coordinates, shape).first;
    // In Basix 0.11 they are about 1e19 on intervals, quadrilaterals and hexahedra.
    if (traits().macro &&
        std::ranges::any_of(values, [](double v) { return std::abs(v) > 1e15; })) {
      throw UnsupportedError("Basix tabulates wrong derivatives of macro elements on this cell");
    }
    return values;
  }

  std::vector<double> base_transformations() const override {
    return definition.base_transformations().first;
  }

  Definition definition;
};

/// `make(cell)` gives the definition. Basix's refusals become ours.
template <class Make>
Element from_recipe(Make make) {
  return Element{[make = std::move(make)](Cell cell, int dimension) {
    try {
      return Element{std::make_shared<BasixBasis>(make(cell))}.on(cell, dimension);
    } catch (const Error&) {
      throw;
    } catch (const std::runtime_error& error) {
      throw InputError(
          fmt::format("Basix has no such element on {}: {}", with_article(cell), error.what()));
    }
  }};
}

Definition create(Family family, Cell cell, int degree, const ElementOptions& options) {
  using basix::element::dpc_variant;
  constexpr double most_dofs = 10'000;
  if (degree < 0 || std::pow(degree + 1.0, dimension_of(cell)) > most_dofs) {
    throw UnsupportedError(fmt::format(
        "degree {} on {} is negative, or past the limit of (degree + 1)^dimension <= {}", degree,
        with_article(cell), most_dofs));
  }
  const bool has_dpc_moments = family == Family::serendipity ||
                               family == Family::brezzi_douglas_marini ||
                               family == Family::nedelec_second_kind;
  const bool has_moments =
      has_dpc_moments || family == Family::raviart_thomas || family == Family::nedelec_first_kind;
  Variant variant = options.variant;
  if (variant == Variant::standard && has_moments) variant = Variant::legendre;
  if (variant == Variant::standard && family == Family::lagrange) variant = Variant::gll_warped;
  const dpc_variant dpc = has_dpc_moments ? dpc_variant::legendre : dpc_variant::unset;
  return basix::create_element<double>(
      static_cast<basix::element::family>(family), static_cast<basix::cell::type>(cell), degree,
      static_cast<basix::element::lagrange_variant>(variant),
      family == Family::dpc ? dpc_variant::diagonal_gll : dpc,
      options.discontinuous || family == Family::dpc, options.dof_ordering);
}

/// The parts' basis functions, one to a row, in the orthonormal polynomials of `degree`.
std::vector<double> span_of(const std::vector<Definition>& parts, Cell cell, int degree,
                            basix::polyset::type polyset) {
  const Rule rule =
      make_rule(cell, 2 * degree, Scheme::standard, polyset == basix::polyset::type::macroedge);
  const View<2> points(rule.points.coordinates.data(), rule.points.count, rule.points.dimension);
  const auto [polynomials, extents] =
      basix::polyset::tabulate(static_cast<basix::cell::type>(cell), polyset, degree, 0, points);
  const std::size_t count = rule.weights.size();
  std::vector<double> coefficients;
  for (const Definition& part : parts) {
    const auto [values, shape] = part.tabulate(0, points);
    const std::size_t columns = shape[2] * shape[3];
    for (std::size_t k = 0; k < columns * extents[1]; ++k) {
      double& moment = coefficients.emplace_back(0);
      for (std::size_t q = 0; q < count; ++q) {
        moment += rule.weights[q] * values[q * columns + k / extents[1]] *
                  polynomials[k % extents[1] * count + q];
      }
    }
  }
  return coefficients;
}

/// The parts' functionals on one entity: their points in a row, and their matrices on a diagonal.
struct Functionals {
  Functionals(const std::vector<Definition>& parts, std::size_t dimension, std::size_t entity) {
    for (const Definition& part : parts) {
      const auto& own = part.M()[dimension][entity].second;
      shape = {shape[0] + own[0], own[1], shape[2] + own[2], 1};
      const std::vector<double>& x = part.x()[dimension][entity].first;
      points.append_range(x);
    }
    matrix.resize(shape[0] * shape[1] * shape[2]);
    std::size_t corner = 0;
    for (const Definition& part : parts) {
      const auto& [entries, own] = part.M()[dimension][entity];
      for (std::size_t k = 0; k < entries.size(); ++k) {
        matrix[corner + k / own[2] * shape[2] + k % own[2]] = entries[k];
      }
      corner += own[0] * shape[1] * shape[2] + own[2];
    }
  }

  std::array<std::size_t, 4> shape{};
  std::vector<double> points, matrix;
};

Definition enrich(const std::vector<Definition>& parts, Cell cell) {
  const Definition& first = parts.front();
  int subdegree = first.embedded_subdegree();
  int degree = 0;
  std::size_t dofs = 0;
  auto polyset = basix::polyset::type::standard;
  bool discontinuous = true;
  auto sobolev = first.sobolev_space();
  for (const Definition& part : parts) {
    if (part.map_type() != first.map_type() || part.value_shape() != first.value_shape() ||
        part.interpolation_nderivs() > 0) {
      throw UnsupportedError(
          "enriched(): the parts must have one map and one shape, and no derivative DoFs");
    }
    subdegree = std::min(subdegree, part.embedded_subdegree());
    degree = std::max(degree, part.embedded_superdegree());
    dofs += part.dim();
    polyset = basix::polyset::superset(first.cell_type(), polyset, part.polyset_type());
    discontinuous = discontinuous && part.discontinuous();
    sobolev = basix::sobolev::space_intersection(sobolev, part.sobolev_space());
  }
  std::array<std::vector<Functionals>, 4> functionals;
  std::array<std::vector<View<2>>, 4> x;
  std::array<std::vector<View<4>>, 4> matrices;
  for (std::size_t dimension = 0; dimension < 4; ++dimension) {
    auto& here = functionals.at(dimension);
    for (std::size_t entity = 0; entity < first.x()[dimension].size(); ++entity) {
      here.emplace_back(parts, dimension, entity);
    }
    for (const Functionals& f : here) {
      x.at(dimension).emplace_back(f.points.data(), f.shape[2], dimension_of(cell));
      matrices.at(dimension).emplace_back(f.matrix.data(), f.shape);
    }
  }
  const std::vector<double> span = span_of(parts, cell, degree, polyset);
  return basix::create_custom_element<double>(
      first.cell_type(), first.value_shape(), View<2>(span.data(), dofs, span.size() / dofs), x,
      matrices, 0, first.map_type(), sobolev, discontinuous, subdegree, degree, polyset);
}

}  // namespace

Element element(Family family, int degree, ElementOptions options) {
  return from_recipe([=, options = std::move(options)](Cell cell) {
    return create(family, cell, degree, options);
  });
}

Element element(const basix::FiniteElement<double>& definition) {
  return {std::make_shared<BasixBasis>(definition)};
}

Element enriched(std::vector<Element> parts) {
  if (parts.empty()) throw InputError("enriched(): expected at least one element");
  return from_recipe([parts = std::move(parts)](Cell cell) {
    std::vector<Definition> definitions;
    for (const Element& part : parts) {
      const Layout layout = part.on(cell, dimension_of(cell));
      const auto* basis = dynamic_cast<const BasixBasis*>(layout.blocks.front().basis.get());
      if (basis == nullptr || layout.blocks.size() > 1) {
        throw InputError(
            "enriched(): each part must be one Basix element; block or mix the result instead");
      }
      definitions.push_back(basis->definition);
    }
    return enrich(definitions, cell);
  });
}

}  // namespace gemcut::forms
