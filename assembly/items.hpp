// The cells or facets that one kernel runs over, in the order in which it does.
#pragma once

#include <gemcut/assembly/colouring.hpp>
#include <gemcut/assembly/dofs.hpp>
#include <gemcut/assembly/threads.hpp>

namespace gemcut::assembly {

/// They are cut into blocks, and the blocks are coloured so that no two of one colour add to the
/// same row. Blocks are in the order of their colours, and each waits for the earlier ones that it
/// shares a row with. None of that depends on the number of threads, so neither does any sum.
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
  const TaskGraph& blocks() const { return blocks_; }

 private:
  Colouring colour(const Dofs& rows) const;
  void sort_by_colour(const Colouring& colouring);
  void sort_by_position(const Domain& domain);

  IntegralType type_;
  std::vector<std::int32_t> entities_;
  std::int64_t block_size_;
  TaskGraph blocks_;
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
