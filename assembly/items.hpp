// The cells or facets that one kernel runs over, in the order in which it does.
#pragma once

#include <gemcut/assembly/dofs.hpp>

namespace gemcut::assembly {

/// They are cut into blocks, and the blocks are coloured so that no two of one colour add to the
/// same row. Colours run in turn and a block's items in order. None of that depends on the number
/// of threads, so neither does any sum.
class Items {
 public:
  /// Every block but the last has a multiple of this many items, which fills any vector's lanes.
  static constexpr std::int64_t group = 16;

  /// `entities` is a list as a Domain has them. `rows` is null if the blocks share no result, and
  /// `columns` unless that is a matrix.
  Items(IntegralType type, std::vector<std::int32_t> entities, const Domain& domain,
        const Dofs* rows, const Dofs* columns);

  std::int64_t count() const { return std::ssize(entities_) / width_of(type_); }
  int sides() const { return sides_of(type_); }
  /// For each side of each item in turn: the cell, and the entity's number in it.
  std::int32_t cell(std::int64_t k) const {
    return entities_[type_ == IntegralType::cell ? k : 2 * k];
  }
  std::int32_t number(std::int64_t k) const { return entities_[2 * k + 1]; }

  /// The rows of a map with a row for each cell, for each side of each item in turn.
  IndexArray rows_of(const IndexArray& map, int width) const;

  std::int64_t block_size() const { return block_size_; }
  std::int64_t block_count() const { return (count() + block_size_ - 1) / block_size_; }
  /// The blocks of each colour.
  const std::vector<std::vector<int>>& colours() const { return colours_; }

 private:
  void colour(const Dofs* rows);
  void sort_by_colour();
  void sort_by_position(const Domain& domain);

  IntegralType type_;
  std::vector<std::int32_t> entities_;
  std::int64_t block_size_;
  std::vector<std::vector<int>> colours_;
};

/// The integrals of one type and subdomain, on the entities of one shape.
struct Part {
  forms::Form form;
  IntegralType type;
  forms::Cell entity_cell;
  Items items;
};

std::vector<Part> parts_of(const forms::Form& form, const Domain& domain, const Dofs* rows,
                           const Dofs* columns = nullptr);

}  // namespace gemcut::assembly
