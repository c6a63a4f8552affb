// The interface to a set of basis functions. Basix's elements implement it, and so can a toolkit's.
#pragma once

#include <array>
#include <optional>
#include <string>

#include <gemcut/forms/quadrature.hpp>

namespace gemcut::forms {

/// How a value on the reference cell becomes one on the physical cell. The values are Basix's.
enum class Map : std::uint8_t {
  identity,
  l2_piola,
  covariant_piola,
  contravariant_piola,
  double_covariant_piola,
  double_contravariant_piola,
};

struct BasisTraits {
  /// It differs between any two bases that differ.
  std::string signature;
  Cell cell;
  int dof_count;
  int degree;                      ///< Of the least Lagrange space that holds the basis.
  std::vector<int> value_shape{};  ///< On the reference cell.
  Map map = Map::identity;
  bool continuous = true;   ///< Whether values agree across facets.
  bool shares_dofs = true;  ///< With neighbouring cells.
  bool macro = false;       ///< Whether it is a polynomial only on each part of the cell.
  /// Whether a cell's orientation does more to the DoFs than permute them.
  bool transforms_dofs = false;
  std::uint64_t hash = 0;  ///< For UFCx. Zero is never checked.
  /// Of a quadrature element, which has values at these points alone.
  std::optional<Rule> rule{};

  int value_size() const {
    int size = 1;
    for (const int extent : value_shape) size *= extent;
    return size;
  }
};

/// How often to differentiate along each reference axis.
using Derivative = std::array<int, 3>;

/// Where a derivative is in a tabulation: by total order, and within one order with the earlier
/// axes first, as in x, y, z, xx, xy, xz, yy, yz, zz.
constexpr int position_of(const Derivative& derivative, int dimension) {
  const auto [x, y, z] = derivative;
  const int n = x + y + z;
  if (dimension < 2) return x;
  if (dimension == 2) return n * (n + 1) / 2 + y;
  return n * (n + 1) * (n + 2) / 6 + (y + z) * (y + z + 1) / 2 + z;
}

class Basis {
 public:
  explicit Basis(BasisTraits traits) : traits_(std::move(traits)) {}
  virtual ~Basis() = default;

  const BasisTraits& traits() const { return traits_; }

  /// The values and the derivatives up to `order`, with shape (derivatives, points, DoFs, value
  /// size).
  virtual std::vector<double> tabulate(int order, const Points& points) const = 0;

  /// What a cell's orientation does to the DoFs, as Basix's function of this name gives it: a
  /// square matrix for reversing each edge, then two for rotating and reflecting each face. It is
  /// asked for only if the traits say `transforms_dofs`.
  virtual std::vector<double> base_transformations() const { return {}; }

  /// Whether its traits and its values at one point fix all that `tabulate` can give, in any
  /// process. That holds for the elements that come with gemcut, and lets the cache skip tabulating
  /// them.
  virtual bool is_fixed_by_its_values() const { return false; }

 private:
  BasisTraits traits_;
};

}  // namespace gemcut::forms
