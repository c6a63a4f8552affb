// Meshes and function spaces.
#include <atomic>

#include <fmt/core.h>

#include <gemcut/forms/basix_element.hpp>
#include <gemcut/forms/space.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {

Mesh::Mesh(Cell cell, int degree, std::optional<int> geometric_dimension)
    : Mesh(cell, lagrange(degree), geometric_dimension) {}

Mesh::Mesh(Cell cell, const Element& scalar, std::optional<int> geometric_dimension) {
  static std::atomic<std::uint64_t> count = 0;
  const int dimension = geometric_dimension.value_or(dimension_of(cell));
  if (dimension < dimension_of(cell) || dimension < 1 || dimension > 3) {
    throw InputError(fmt::format("a mesh whose cell is {} cannot lie in {} dimensions",
                                 with_article(cell), dimension));
  }
  data_ = std::make_shared<const Data>(
      Data{cell, dimension, vector(scalar).on(cell, dimension), count++});
}

bool Mesh::is_affine() const {
  const BasisTraits& traits = coordinates().blocks.front().basis->traits();
  return is_simplex(cell()) && traits.degree <= 1 && !traits.macro;
}

Space::Space(Mesh mesh, const Element& element)
    : mesh_(std::move(mesh)),
      layout_(
          std::make_shared<const Layout>(element.on(mesh_.cell(), mesh_.geometric_dimension()))) {}

std::strong_ordering Space::operator<=>(const Space& other) const {
  if (mesh_ != other.mesh_) return mesh_ <=> other.mesh_;
  return layout_->signature.compare(other.layout_->signature) <=> 0;
}

}  // namespace gemcut::forms
