// Finite elements: a basis, or several put together.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <gemcut/forms/element.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {
namespace {

constexpr int max_block_size = 1024;

class RealBasis final : public Basis {
 public:
  explicit RealBasis(Cell cell)
      : Basis({.signature = "real", .cell = cell, .dof_count = 1, .degree = 0}) {}

  bool is_fixed_by_its_values() const override { return true; }

  std::vector<double> tabulate(int order, const Points& points) const override {
    std::vector<double> values(points.count, 1.0);
    values.resize(values.size() * position_of({order + 1, 0, 0}, points.dimension));
    return values;
  }
};

class QuadratureBasis final : public Basis {
 public:
  QuadratureBasis(Cell cell, const Rule& rule, Map map)
      : Basis({.signature = fmt::format("quadrature {} {} {}", int(map),
                                        fmt::join(rule.points.coordinates, " "),
                                        fmt::join(rule.weights, " ")),
               .cell = cell,
               .dof_count = rule.points.count,
               .degree = 0,
               .map = map,
               .continuous = false,
               .shares_dofs = false,
               .rule = rule}) {}

  bool is_fixed_by_its_values() const override { return true; }

  std::vector<double> tabulate(int order, const Points& points) const override {
    const auto close = [](double a, double b) { return std::abs(a - b) < 1e-6; };
    if (order > 0) throw UnsupportedError("a function in a quadrature element has no derivative");
    if (!std::ranges::equal(points.coordinates, traits().rule->points.coordinates, close)) {
      throw InputError("a function in a quadrature element is needed at points other than its own");
    }
    std::vector<double> identity(std::size_t(points.count) * points.count);
    for (std::size_t i = 0; i < identity.size(); i += points.count + 1) identity[i] = 1;
    return identity;
  }
};

Layout layout_of(const std::shared_ptr<const Basis>& basis, Cell cell, int geometric_dimension) {
  const BasisTraits& traits = basis->traits();
  if (traits.cell != cell) {
    throw InputError(fmt::format("an element on {} is put on a mesh whose cell is {}",
                                 with_article(traits.cell), with_article(cell)));
  }
  Layout layout{traits.signature, traits.dof_count, traits.value_shape, {{basis}}, {}};
  layout.hash = traits.hash;
  // A Piola map turns the last one or two axes from reference into physical ones.
  const std::size_t mapped = traits.map >= Map::double_covariant_piola ? 2
                             : traits.map >= Map::covariant_piola      ? 1
                                                                       : 0;
  if (mapped > 0 && layout.shape != std::vector<int>(mapped, dimension_of(cell))) {
    throw UnsupportedError(
        "a Piola-mapped element's value is not a vector or a matrix of its cell's dimension");
  }
  if (mapped > 0) layout.shape.assign(mapped, geometric_dimension);
  int size = 1;
  for (const int extent : layout.shape) size *= extent;
  for (int entry = 0; entry < size; ++entry) layout.components.push_back({0, entry});
  return layout;
}

/// `copy_of[k]` is the copy that gives entry k of the value.
Layout copies(const Layout& scalar, const std::vector<int>& shape,
              const std::vector<int>& copy_of) {
  if (!scalar.shape.empty()) throw InputError("only a scalar element can be blocked");
  const int count = std::ranges::max(copy_of) + 1;
  Layout layout{fmt::format("{} of ({}) in {}", count, scalar.signature, fmt::join(shape, "x")),
                count * scalar.dof_count,
                shape,
                {},
                {}};
  layout.hash = scalar.hash;
  for (int copy = 0; copy < count; ++copy) {
    layout.blocks.push_back({scalar.blocks.front().basis, copy, count});
  }
  for (const int copy : copy_of) layout.components.push_back({copy, 0});
  return layout;
}

int checked_size(const std::vector<int>& shape) {
  double size = 1;
  for (const int extent : shape) size *= std::max(extent, 0);
  if (size < 1 || size > max_block_size) {
    throw InputError(fmt::format("an element's shape ({}) must have from 1 to {} entries",
                                 fmt::join(shape, ", "), max_block_size));
  }
  return static_cast<int>(size);
}

}  // namespace

int Layout::degree() const {
  int degree = 0;
  for (const Block& block : blocks) degree = std::max(degree, block.basis->traits().degree);
  return degree;
}

Element::Element(std::shared_ptr<const Basis> basis)
    : recipe_([basis = std::move(basis)](Cell cell, int dimension) {
        return layout_of(basis, cell, dimension);
      }) {}

Element blocked(Element scalar, std::vector<int> shape) {
  std::vector<int> copy_of;
  for (int k = 0, size = checked_size(shape); k < size; ++k) copy_of.push_back(k);
  return Element{
      [scalar = std::move(scalar), shape = std::move(shape), copy_of](Cell cell, int dimension) {
        return copies(scalar.on(cell, dimension), shape, copy_of);
      }};
}

Element vector(Element scalar) {
  return Element{[scalar = std::move(scalar)](Cell cell, int dimension) {
    return blocked(scalar, {dimension}).on(cell, dimension);
  }};
}

Element symmetric(Element scalar, int size) {
  std::vector<int> copy_of;
  for (int k = 0, count = checked_size({size, size}); k < count; ++k) {
    const int row = std::max(k / size, k % size);
    copy_of.push_back(row * (row + 1) / 2 + std::min(k / size, k % size));
  }
  return Element{[scalar = std::move(scalar), size, copy_of](Cell cell, int dimension) {
    return copies(scalar.on(cell, dimension), {size, size}, copy_of);
  }};
}

Element mixed(std::vector<Element> parts) {
  if (parts.empty()) throw InputError("mixed(): expected at least one element");
  return Element{[parts = std::move(parts)](Cell cell, int dimension) {
    Layout whole{"mixed", 0, {}, {}, {}};
    for (const Element& element : parts) {
      const Layout part = element.on(cell, dimension);
      for (const auto [block, entry] : part.components) {
        whole.components.push_back({block + static_cast<int>(whole.blocks.size()), entry});
      }
      for (const auto& [basis, offset, stride] : part.blocks) {
        whole.blocks.push_back({basis, whole.dof_count + offset, stride});
      }
      whole.signature += " (" + part.signature + ")";
      whole.dof_count += part.dof_count;
      whole.part_shapes.push_back(part.shape);
    }
    whole.shape = {static_cast<int>(whole.components.size())};
    return whole;
  }};
}

Element quadrature_element(int degree, Scheme scheme) {
  return Element{[=](Cell cell, int dimension) {
    return quadrature_element(make_rule(cell, degree, scheme)).on(cell, dimension);
  }};
}

Element quadrature_element(Rule rule, Map map) {
  return Element{[rule = std::move(rule), map](Cell cell, int dimension) {
    return layout_of(std::make_shared<QuadratureBasis>(cell, rule, map), cell, dimension);
  }};
}

Element real_element() {
  return Element{[](Cell cell, int dimension) {
    return layout_of(std::make_shared<RealBasis>(cell), cell, dimension);
  }};
}

}  // namespace gemcut::forms
