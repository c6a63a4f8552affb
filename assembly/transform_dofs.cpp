// DOF transformations as tensor algebra.
#include <algorithm>

#include <gemcut/assembly/orientation.hpp>
#include <gemcut/assembly/transform_dofs.hpp>
#include <gemcut/forms/site.hpp>
#include <gemcut/gem.hpp>

namespace gemcut::assembly {
namespace {

/// A square matrix that applies `power` times if a bit is set.
struct Factor {
  int bit;
  int power;
  std::span<const double> matrix;
};

/// In the order in which they act on a vector: a face is reflected, and then rotated.
std::vector<Factor> factors_of(const forms::BasisTraits& traits, const std::vector<double>& all) {
  const int edges = static_cast<int>(entities_of(traits.cell, 1).size());
  const int faces = (orientation_bit_count(traits.cell) - edges) / 3;
  const std::size_t size = std::size_t(traits.dof_count) * traits.dof_count;
  if (all.size() != size * (edges + 2 * faces)) {
    throw InputError("a basis whose DoFs are transformed must give its base_transformations()");
  }
  const auto matrix = [&](int number) { return std::span{all}.subspan(size * number, size); };
  std::vector<Factor> factors;
  for (int e = 0; e < edges; ++e) factors.push_back({3 * faces + e, 1, matrix(e)});
  for (int f = 0; f < faces; ++f) {
    factors.push_back({3 * f, 1, matrix(edges + 2 * f + 1)});
    factors.push_back({3 * f + 1, 1, matrix(edges + 2 * f)});
    factors.push_back({3 * f + 2, 2, matrix(edges + 2 * f)});
  }
  return factors;
}

gem::Exprs product(std::span<const double> matrix, bool transposed, const gem::Exprs& vector) {
  const std::size_t n = vector.size();
  gem::Exprs result(n, gem::zeros({}, vector.front().dtype()));
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    if (matrix[k] == 0) continue;
    gem::Expr& sum = result[transposed ? k % n : k / n];
    sum = sum + gem::Expr{matrix[k]} * vector[transposed ? k / n : k % n];
  }
  return result;
}

}  // namespace

bool transforms_dofs(const forms::Space& space) {
  return space.mesh().dimension() > 1 &&
         std::ranges::any_of(space.layout().blocks,
                             [](auto& block) { return block.basis->traits().transforms_dofs; });
}

gem::Exprs transformed(gem::Exprs entries, const forms::Space& space, const gem::Expr& bits,
                       bool transposed) {
  for (const auto& [basis, offset, stride] : space.layout().blocks) {
    if (!basis->traits().transforms_dofs) continue;
    std::vector<double> matrices = basis->base_transformations();
    forms::snap(matrices);
    std::vector<Factor> factors = factors_of(basis->traits(), matrices);
    if (transposed) std::ranges::reverse(factors);

    for (int side = 0; side * space.dof_count() < std::ssize(entries); ++side) {
      const int first = side * space.dof_count() + offset;
      gem::Exprs own;
      for (int k = 0; k < basis->traits().dof_count; ++k) {
        own.push_back(entries[first + stride * k]);
      }
      for (const auto& [bit, power, matrix] : factors) {
        gem::Exprs turned = own;
        for (int n = 0; n < power; ++n) turned = product(matrix, transposed, turned);
        const gem::Expr is_set = bits(side, bit);
        for (std::size_t k = 0; k < own.size(); ++k) {
          if (turned[k] != own[k]) own[k] = is_set * turned[k] + (1.0 - is_set) * own[k];
        }
      }
      for (int k = 0; k < std::ssize(own); ++k) entries[first + stride * k] = own[k];
    }
  }
  return entries;
}

}  // namespace gemcut::assembly
