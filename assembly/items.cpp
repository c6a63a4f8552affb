// The cells or facets that one kernel runs over, in the order in which it does.
#include <algorithm>
#include <numeric>

#include <gemcut/assembly/colouring.hpp>
#include <gemcut/assembly/items.hpp>
#include <gemcut/assembly/orientation.hpp>

namespace gemcut::assembly {
namespace {

/// Enough for many threads, and few enough that a block's rows are mostly its own.
constexpr std::int64_t most_blocks = 512;
/// Every block but the last has a multiple of this many items, which fills any vector's lanes.
constexpr std::int64_t group = 16;
/// Each block starts with cold caches.
constexpr std::int64_t fewest_entries_per_block = 100'000;
/// Compact blocks need fewer, so more mean that the toolkit's order jumps about.
constexpr int most_colours = 16;

/// The bits of three coordinates in [0, 1], interleaved, so that near points have near keys.
std::uint64_t morton_key(const std::array<double, 3>& point) {
  constexpr int bits = 20;
  std::uint64_t key = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto cell = static_cast<std::uint64_t>(
        point[axis] > 0 ? std::min(point[axis], 1.0) * ((1 << bits) - 1) : 0);
    for (int bit = 0; bit < bits; ++bit) key |= (cell >> bit & 1) << (3 * bit + axis);
  }
  return key;
}

double coordinate(const Buffer& coordinates, std::int64_t node, int axis) {
  const std::int64_t at = node * coordinates.row_stride + axis * coordinates.column_stride;
  return coordinates.dtype == gem::DType::float32
             ? static_cast<const float*>(coordinates.data)[at]
             : static_cast<const double*>(coordinates.data)[at];
}

}  // namespace

Items::Items(IntegralType type, std::vector<std::int32_t> entities, const Domain& domain,
             const Dofs* rows, const Dofs* columns)
    : type_(type), entities_(std::move(entities)) {
  std::int64_t entries =
      sides() * (rows != nullptr ? rows->space().dof_count() : domain.mesh().node_count());
  if (columns != nullptr) entries *= sides() * columns->space().dof_count();
  block_size_ =
      (std::max(count() / most_blocks, fewest_entries_per_block / entries) / group + 1) * group;
  for (std::int64_t first = 0; first < count(); first += block_size_) {
    runs_.push_back({{first, std::min(block_size_, count() - first)}});
  }
  blocks_.resize(runs_.size());
  if (rows == nullptr || blocks_.size() < 2) return;

  // A toolkit numbers DoFs in the order of its cells, so that order streams through a vector. A
  // matrix's rows are long, and what counts is that each is soon used again.
  if (columns != nullptr) sort_by_position(domain);
  Colouring colouring = colour(*rows);
  if (columns == nullptr && std::ranges::max(colouring.colours) >= most_colours) {
    Items sorted = *this;
    sorted.sort_by_position(domain);
    if (Colouring other = sorted.colour(*rows);
        std::ranges::max(other.colours) < std::ranges::max(colouring.colours)) {
      *this = std::move(sorted);
      colouring = std::move(other);
    }
  }
  sort_by_colour(colouring);
}

Colouring Items::colour(const Dofs& rows) const {
  return colour_blocks(*rows_of(rows.cell_nodes(), rows.nodes_per_cell()),
                       block_size_ * sides() * rows.nodes_per_cell(), rows.node_count());
}

/// A kernel then reads its items' arrays from start to end, and prefetches across blocks.
void Items::sort_by_colour(const Colouring& colouring) {
  std::vector<int> order(blocks_.size());
  std::ranges::iota(order, 0);
  // The last block may be short, so it stays last.
  std::ranges::stable_sort(order, {}, [&](int block) {
    return std::pair{colouring.colours[block] == colouring.colours.back(),
                     colouring.colours[block]};
  });
  const std::vector<std::int32_t> unsorted = std::exchange(entities_, {});
  const std::int64_t length = block_size_ * width_of(type_);
  std::vector<std::optional<int>> places(order.size());
  for (int place = 0; place < std::ssize(order); ++place) {
    const auto first = unsorted.begin() + order[place] * length;
    entities_.insert(entities_.end(), first, first + std::min(length, unsorted.end() - first));
    for (const int other : colouring.neighbours[order[place]]) {
      if (places[other]) blocks_[place].push_back(*places[other]);
    }
    places[order[place]] = place;
  }
}

void Items::sort_by_position(const Domain& domain) {
  const OnHost x{domain.coordinates()};
  const int dimension = std::min(domain.mesh().geometric_dimension(), 3);
  std::array<double, 3> low{};
  double length = 0;
  for (int axis = 0; axis < dimension; ++axis) {
    double high = low[axis] = coordinate(x, 0, axis);
    for (std::int64_t node = 0; node < x.rows; ++node) {
      low[axis] = std::min(low[axis], coordinate(x, node, axis));
      high = std::max(high, coordinate(x, node, axis));
    }
    length = std::max(length, high - low[axis]);
  }

  std::vector<std::pair<std::uint64_t, std::int64_t>> order;
  for (std::int64_t item = 0; item < count(); ++item) {
    const std::int32_t node =
        (*domain.cell_nodes())[std::int64_t{cell(item * sides())} * domain.mesh().node_count()];
    std::array<double, 3> point{};
    for (int axis = 0; axis < dimension; ++axis) {
      point[axis] = (coordinate(x, node, axis) - low[axis]) / length;
    }
    order.emplace_back(morton_key(point), item);
  }
  std::ranges::sort(order);
  const std::vector<std::int32_t> unsorted = std::exchange(entities_, {});
  for (const auto& [key, item] : order) {
    const auto first = unsorted.begin() + item * width_of(type_);
    entities_.insert(entities_.end(), first, first + width_of(type_));
  }
}

bool Items::group_by_placement(const Domain& domain, int lanes) {
  const auto placement = [&](std::int64_t item) {
    if (sides() == 1) return std::array{number(item), 0, 0, 0};
    const auto permutation = [&](std::int64_t k) {
      const int dimension = domain.mesh().dimension();
      return dimension > 1 ? facet_permutation(dimension, domain.orientations()[cell(k)], number(k))
                           : 0;
    };
    return std::array{number(2 * item), permutation(2 * item), number(2 * item + 1),
                      permutation(2 * item + 1)};
  };
  const int width = width_of(type_);
  std::vector<std::int32_t> grouped;
  std::vector<std::vector<Run>> runs;
  for (const std::vector<Run>& block : runs_) {
    std::map<std::array<int, 4>, std::vector<std::int64_t>> alike;
    for (std::int64_t k = 0; k < block[0].count; ++k) {
      alike[placement(block[0].first + k)].push_back(block[0].first + k);
    }
    runs.emplace_back();
    for (auto& [key, items] : alike) {
      runs.back().push_back({std::ssize(grouped) / width, std::ssize(items)});
      items.resize(gem::ceil_divide(std::ssize(items), lanes) * lanes, items.back());
      for (const std::int64_t item : items) {
        std::copy_n(&entities_[item * width], width, std::back_inserter(grouped));
      }
    }
  }
  if (grouped.size() > 2 * entities_.size()) return false;
  entities_ = std::move(grouped);
  runs_ = std::move(runs);
  return is_grouped_ = true;
}

IndexArray Items::rows_of(const IndexArray& map, int width) const {
  const std::int64_t cells = count() * sides();
  std::int64_t in_order = 0;
  while (in_order < cells && cell(in_order) == in_order) ++in_order;
  if (in_order == cells && cells * width == std::ssize(*map)) return map;

  auto rows = std::make_shared<std::vector<std::int32_t>>(cells * width);
  for (std::int64_t k = 0; k < cells; ++k) {
    std::copy_n(map->begin() + std::int64_t{cell(k)} * width, width, rows->begin() + k * width);
  }
  return rows;
}

}  // namespace gemcut::assembly
