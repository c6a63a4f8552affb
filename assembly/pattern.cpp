// Works node by node: the items that have a row's node give that row's columns.
#include <algorithm>
#include <numeric>

#include <gemcut/assembly/pattern.hpp>

namespace gemcut::assembly {
namespace {

/// A part's nodes. A use is a position in `rows`, counted on from the parts before.
struct Coupling {
  IndexArray rows, columns;
  std::int64_t height, width;
  std::int64_t first_use;
};

class Planner {
 public:
  Planner(const std::vector<Part>& parts, const Dofs& rows, const Dofs& columns)
      : rows_(rows),
        columns_(columns),
        first_use_(rows.node_count() + 2),
        slots_(columns.node_count(), -1) {
    std::int64_t uses = 0;
    for (const Part& part : parts) {
      const Items& items = part.items;
      couplings_.push_back({items.rows_of(rows.cell_nodes(), rows.nodes_per_cell()),
                            items.rows_of(columns.cell_nodes(), columns.nodes_per_cell()),
                            items.sides() * rows.nodes_per_cell(),
                            items.sides() * columns.nodes_per_cell(), uses});
      uses += std::ssize(*couplings_.back().rows);
      for (const std::int32_t node : *couplings_.back().rows) ++first_use_[node + 2L];
    }
    std::partial_sum(first_use_.begin(), first_use_.end(), first_use_.begin());
    uses_.resize(uses);
    uses = 0;
    for (const Coupling& coupling : couplings_) {
      for (const std::int32_t node : *coupling.rows) uses_[first_use_[node + 1L]++] = uses++;
    }
  }

  Insertion run() {
    const int height = rows_.block_size();
    const int width = columns_.block_size();
    std::int64_t entries = 0;
    for (std::int64_t node = 0; node < rows_.node_count(); ++node) {
      entries += std::ssize(neighbours_of(node)) * height * width;
      require_countable(entries, "or more entries in a sparse matrix");
    }
    require_countable(std::max(rows_.count(), columns_.count()),
                      "rows or columns in a sparse matrix");

    std::vector<std::shared_ptr<std::vector<std::int32_t>>> positions;
    for (const Coupling& c : couplings_) {
      positions.push_back(
          std::make_shared<std::vector<std::int32_t>>(c.rows->size() * height * c.width));
    }
    Pattern pattern{{0}, {}};
    pattern.row_starts.reserve(rows_.count() + 1);
    pattern.columns.reserve(entries);
    for (std::int64_t node = 0; node < rows_.node_count(); ++node) {
      std::ranges::sort(neighbours_of(node));
      for (std::size_t k = 0; k < neighbours_.size(); ++k) {
        slots_[neighbours_[k]] = static_cast<std::int32_t>(k);
      }
      for (int copy = 0; copy < height; ++copy) {
        const std::int32_t start = pattern.row_starts.back();
        for_each_use(node,
                     [&](std::size_t part, std::int64_t row, std::span<const std::int32_t> others) {
                       std::int32_t* place =
                           positions[part]->data() + (row * height + copy) * std::ssize(others);
                       for (const std::int32_t other : others) {
                         *place++ = start + slots_[other] * width;
                       }
                     });
        for (const std::int32_t other : neighbours_) {
          for (int c = 0; c < width; ++c) pattern.columns.push_back(other * width + c);
        }
        pattern.row_starts.push_back(static_cast<std::int32_t>(pattern.columns.size()));
      }
    }
    return {std::move(pattern), {positions.begin(), positions.end()}};
  }

 private:
  /// Calls `visit` with the part, the position in its `rows` and the item's column nodes.
  template <class Visit>
  void for_each_use(std::int64_t node, Visit visit) const {
    std::size_t part = 0;
    for (std::int64_t k = first_use_[node]; k < first_use_[node + 1]; ++k) {
      while (uses_[k] >= couplings_[part].first_use + std::ssize(*couplings_[part].rows)) ++part;
      const Coupling& c = couplings_[part];
      const std::int64_t row = uses_[k] - c.first_use;
      visit(part, row, std::span{*c.columns}.subspan(row / c.height * c.width, c.width));
    }
  }

  /// The nodes of a row's columns, which are marked in `slots_` until the next call.
  std::vector<std::int32_t>& neighbours_of(std::int64_t node) {
    for (const std::int32_t other : neighbours_) slots_[other] = -1;
    neighbours_.clear();
    const auto add = [&](std::int32_t other) {
      if (std::exchange(slots_[other], 0) < 0) neighbours_.push_back(other);
    };
    for_each_use(
        node, [&](std::size_t, std::int64_t, auto others) { std::ranges::for_each(others, add); });
    if (has_identity_) {
      const std::span constrained = rows_.constraints();
      const auto next = std::ranges::lower_bound(constrained, node * rows_.block_size());
      if (next != constrained.end() && *next / rows_.block_size() == node) {
        add(static_cast<std::int32_t>(node));
      }
    }
    return neighbours_;
  }

  const Dofs& rows_;
  const Dofs& columns_;
  bool has_identity_ = rows_ == columns_;
  std::vector<Coupling> couplings_;
  std::vector<std::int64_t> first_use_, uses_;  // The uses of each node, as compressed rows.
  std::vector<std::int32_t> slots_, neighbours_;
};

}  // namespace

Insertion plan_insertion(const std::vector<Part>& parts, const Dofs& rows, const Dofs& columns) {
  return Planner{parts, rows, columns}.run();
}

}  // namespace gemcut::assembly
