// Finite elements: a basis, or several put together.
#pragma once

#include <functional>
#include <memory>

#include <gemcut/forms/basis.hpp>

namespace gemcut::forms {

/// An element on a given cell, flattened.
struct Layout {
  /// One copy of a basis. Its DoF k is the element's DoF `offset + stride * k`.
  struct Block {
    std::shared_ptr<const Basis> basis;
    int offset = 0;
    int stride = 1;
  };
  /// Which entry, of which block's physical value, an entry of the element's value is.
  struct Component {
    int block;
    int entry;
  };

  std::string signature;
  int dof_count;
  std::vector<int> shape;  ///< Of the physical value.
  std::vector<Block> blocks;
  std::vector<Component> components;            ///< In row-major order.
  std::vector<std::vector<int>> part_shapes{};  ///< Of a mixed element's parts.
  std::uint64_t hash = 0;

  int degree() const;
};

/// An element, for whichever cell it is put on.
class Element {
 public:
  using Recipe = std::function<Layout(Cell cell, int geometric_dimension)>;

  explicit Element(Recipe recipe) : recipe_(std::move(recipe)) {}
  Element(std::shared_ptr<const Basis> basis);

  Layout on(Cell cell, int geometric_dimension) const { return recipe_(cell, geometric_dimension); }

 private:
  Recipe recipe_;
};

/// A copy of a scalar element for each entry of `shape`. DoFs go by node, then by entry.
Element blocked(Element scalar, std::vector<int> shape);

/// A copy for each axis of space.
Element vector(Element scalar);

/// A symmetric matrix, with a copy for each entry of its lower triangle, row by row.
Element symmetric(Element scalar, int size);

/// The parts' DoFs, and the entries of their values, follow each other.
Element mixed(std::vector<Element> parts);

/// One DoF for each point of a rule. An integral with such a function uses that rule.
Element quadrature_element(int degree, Scheme scheme = Scheme::standard);
Element quadrature_element(Rule rule, Map map = Map::identity);

/// One DoF, whose basis function is 1.
Element real_element();

}  // namespace gemcut::forms
