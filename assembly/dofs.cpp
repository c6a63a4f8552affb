// How a space's DoFs are numbered over a domain, and which of them are constrained.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/assembly/dofs.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::assembly {

using Indices = std::vector<std::int32_t>;

Dofs::Dofs(const Domain& domain, forms::Space space, const Buffer& cell_dofs, std::int64_t count)
    : space_(std::move(space)), constraints_(std::make_shared<Indices>()), owned_(count) {
  if (space_.mesh() != domain.mesh()) {
    throw UnsupportedError("a space is on another mesh than the domain's");
  }
  const auto& blocks = space_.layout().blocks;
  const auto copies = static_cast<int>(blocks.size());
  const bool is_blocked = std::ranges::all_of(blocks, [&](auto& b) { return b.stride == copies; });
  const std::int64_t entries = domain.cell_count() * space_.dof_count();
  if (is_blocked && cell_dofs.size() * copies == entries && entries > 0) block_size_ = copies;

  const bool is_matrix = cell_dofs.rows > 1 && cell_dofs.columns > 1;
  if (cell_dofs.size() * block_size_ != entries ||
      (is_matrix && cell_dofs.rows != domain.cell_count())) {
    throw InputError(
        fmt::format("the cells' DoFs are {} by {}, but there are {} cells with {} each",
                    cell_dofs.rows, cell_dofs.columns, domain.cell_count(), space_.dof_count()));
  }
  if (count < 0 || count % block_size_ != 0) {
    throw InputError(
        fmt::format("{} DoFs are no whole number of nodes with {} each", count, block_size_));
  }
  node_count_ = count / block_size_;
  require_countable(node_count_, block_size_ == 1 ? "DoFs" : "nodes");
  cell_nodes_ =
      std::make_shared<Indices>(checked_indices(cell_dofs, node_count_, "the cells' DoFs"));
}

Dofs Dofs::constrained(const Buffer& dofs, std::optional<std::int64_t> owned) const {
  Indices all = checked_indices(dofs, count(), "the constrained DoFs");
  all.append_range(*constraints_);
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  Dofs result = *this;
  result.constraints_ = std::make_shared<Indices>(std::move(all));
  result.owned_ = owned.value_or(owned_);
  return result;
}

}  // namespace gemcut::assembly
