// A toolkit's mesh, as plain arrays.
#include <numeric>

#include <fmt/core.h>

#include <gemcut/assembly/domain.hpp>
#include <gemcut/backends/device_array.hpp>
#include <gemcut/forms/element_program.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::assembly {
namespace {

using Indices = std::vector<std::int32_t>;

void require_rows_of(const Buffer& array, std::int64_t width, std::string_view what) {
  const bool is_matrix = array.rows > 1 && array.columns > 1;
  if (is_matrix ? array.columns != width : array.size() % width != 0) {
    throw InputError(fmt::format("{} must have rows of {} entries, but have {}", what, width,
                                 is_matrix ? fmt::format("rows of {}", array.columns)
                                           : fmt::format("{} in all", array.size())));
  }
}

}  // namespace

Domain::Domain(forms::Mesh mesh, const BoundBuffer& coordinates, const Buffer& cell_nodes)
    : mesh_(std::move(mesh)), coordinates_(as_rows(coordinates)) {
  require_rows_of(cell_nodes, mesh_.node_count(), "the cells' nodes");
  require_countable(coordinates_.rows, "nodes");
  require_countable(cell_nodes.size() / mesh_.node_count(), "cells");
  cell_nodes_ =
      std::make_shared<Indices>(checked_indices(cell_nodes, coordinates_.rows, "the cells' nodes"));
}

Buffer Domain::as_rows(Buffer coordinates) const {
  if (coordinates.on_device) {
    const backends::DeviceArray& array = backends::DeviceArray::of(coordinates);
    coordinates.columns = coordinates.row_stride = array.columns();
    coordinates.rows = array.size() / array.columns();
  }
  if (!is_real(coordinates.dtype)) {
    throw InputError(
        fmt::format("the coordinates must be reals, not {}", name_of(coordinates.dtype)));
  }
  const int dimension = mesh_.geometric_dimension();
  Buffer rows = coordinates;
  if (coordinates.columns <= dimension || coordinates.rows == 1) {
    require_rows_of(coordinates, dimension, "the coordinates");
    if (coordinates.is_row_major()) {
      rows.rows = coordinates.size() / dimension;
      rows.columns = rows.row_stride = dimension;
      rows.column_stride = 1;
    }
  }
  const bool is_column_major = rows.row_stride == 1 && rows.column_stride == rows.rows;
  if (rows.columns < dimension || rows.columns > std::max(dimension, 3) ||
      (!rows.is_row_major() && !is_column_major)) {
    throw InputError(fmt::format(
        "the coordinates must be contiguous, with a row for each node; they are {} by {}",
        coordinates.rows, coordinates.columns));
  }
  return rows;
}

Domain& Domain::set_coordinates(const BoundBuffer& coordinates) {
  const auto layout = [](const Buffer& b) {
    return std::tuple{b.rows, b.columns, b.is_row_major(), b.dtype};
  };
  const Buffer rows = as_rows(coordinates);
  if (layout(rows) != layout(coordinates_)) {
    throw InputError("the new coordinates differ from the old in their shape, order or type");
  }
  coordinates_ = rows;
  return *this;
}

Domain& Domain::set_entities(IntegralType type, const Buffer& entities, int subdomain) {
  const std::string what = fmt::format("the entities of the {} integrals", name_of(type));
  require_rows_of(entities, width_of(type), what);
  require_countable(entities.size() / width_of(type), "entities");
  const auto per_cell = std::ssize(forms::entities_of(mesh_.cell(), entity_dimension(type, mesh_)));
  const bool are_cells = type == IntegralType::cell;
  Indices list = checked_indices(entities, are_cells ? cell_count() : max_count, what);
  for (std::size_t k = 0; !are_cells && k < list.size(); k += 2) {
    if (list[k] >= cell_count() || list[k + 1] >= per_cell) {
      throw InputError(fmt::format("{} have ({}, {}) at position {}, outside [0, {}) by [0, {})",
                                   what, list[k], list[k + 1], k, cell_count(), per_cell));
    }
  }
  entities_[{type, subdomain}] = std::make_shared<Indices>(std::move(list));
  return *this;
}

Domain& Domain::set_markers(IntegralType type, std::span<const int> markers) {
  const IndexArray all = entities(type, forms::everywhere);
  const int width = width_of(type);
  if (markers.size() * width != all->size()) {
    throw InputError(fmt::format("there are {} markers for the {} entities of the {} integrals",
                                 markers.size(), all->size() / width, name_of(type)));
  }
  std::map<int, Indices> lists;
  auto entity = all->begin();
  for (const int marker : markers) {
    if (marker != forms::everywhere) {
      lists[marker].insert(lists[marker].end(), entity, entity + width);
    }
    entity += width;
  }
  std::erase_if(entities_, [&](const auto& entry) {
    return entry.first.first == type && entry.first.second != forms::everywhere;
  });
  for (auto& [marker, list] : lists) {
    entities_[{type, marker}] = std::make_shared<Indices>(std::move(list));
  }
  marked_.insert(type);
  return *this;
}

Domain& Domain::set_orientations(std::span<const std::uint32_t> orientations) {
  if (std::ssize(orientations) != cell_count()) {
    throw InputError(
        fmt::format("there are {} orientations for {} cells", orientations.size(), cell_count()));
  }
  // A triangle turns in three ways, but its two bits could say four.
  const auto faces =
      mesh_.dimension() == 3 ? entity_cells(mesh_.cell(), 2) : std::vector<forms::Cell>{};
  for (std::size_t cell = 0; cell < orientations.size(); ++cell) {
    for (std::size_t f = 0; f < faces.size(); ++f) {
      if (int(orientations[cell] >> (3 * f) & 7) >= permutation_count(faces[f])) {
        throw InputError(
            fmt::format("the orientation of cell {} turns a triangle three times", cell));
      }
    }
  }
  orientations_ =
      std::make_shared<std::vector<std::uint32_t>>(orientations.begin(), orientations.end());
  return *this;
}

IndexArray Domain::entities(IntegralType type, int subdomain) const {
  if (const auto found = entities_.find({type, subdomain}); found != entities_.end()) {
    return found->second;
  }
  if (subdomain != forms::everywhere) {
    if (marked_.contains(type)) return std::make_shared<Indices>();
    throw InputError(
        fmt::format("the form has {} integrals over subdomain {}, but the domain has no markers "
                    "or list for them",
                    name_of(type), subdomain));
  }
  if (type != IntegralType::cell) {
    throw InputError(fmt::format(
        "the form has {} integrals, but the domain has no list of such entities", name_of(type)));
  }
  auto cells = std::make_shared<Indices>(cell_count());
  std::ranges::iota(*cells, 0);
  return cells;
}

std::span<const std::uint32_t> Domain::orientations() const {
  if (!orientations_) {
    throw InputError(
        "the form needs the cells' orientations; give the domain those of orientations_of()");
  }
  return *orientations_;
}

}  // namespace gemcut::assembly
