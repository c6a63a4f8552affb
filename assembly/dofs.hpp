// How a space's DoFs are numbered over a domain, and which of them are constrained.
#pragma once

#include <gemcut/assembly/domain.hpp>

namespace gemcut::assembly {

/// It keeps a copy of its arrays, which its own copies share.
class Dofs {
 public:
  /// `cell_dofs` has a row for each cell, in the element's order, and there are `count` DoFs in
  /// all. For a blocked space the rows may list nodes instead: node `n` of a space with `b` copies
  /// has the DoFs from `b * n`. Where orientations only permute a cell's DoFs, as they do
  /// Lagrange's, the rows must have been permuted.
  Dofs(const Domain& domain, forms::Space space, const Buffer& cell_dofs, std::int64_t count);

  /// The same numbering under Dirichlet conditions on these DoFs. Their rows and columns are zero,
  /// but for a 1 on the diagonal of a matrix whose rows and columns have the same `Dofs`. A DoF
  /// from `owned` on is another process's, which puts that 1 there.
  Dofs constrained(const Buffer& dofs, std::optional<std::int64_t> owned = std::nullopt) const;

  const forms::Space& space() const { return space_; }
  std::int64_t count() const { return node_count_ * block_size_; }
  int block_size() const { return block_size_; }
  std::int64_t node_count() const { return node_count_; }
  const IndexArray& cell_nodes() const { return cell_nodes_; }
  int nodes_per_cell() const { return space_.dof_count() / block_size_; }
  /// In ascending order.
  std::span<const std::int32_t> constraints() const { return *constraints_; }
  bool owns(std::int64_t dof) const { return dof < owned_; }

  bool operator==(const Dofs& other) const {
    return cell_nodes_ == other.cell_nodes_ && *constraints_ == *other.constraints_;
  }

 private:
  forms::Space space_;
  int block_size_ = 1;
  std::int64_t node_count_;
  IndexArray cell_nodes_;
  IndexArray constraints_;
  std::int64_t owned_;
};

}  // namespace gemcut::assembly
