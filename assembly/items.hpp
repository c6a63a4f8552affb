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
  /// Some items that follow each other, and that one call of a kernel takes.
  struct Run {
    std::int64_t first, count;
  };

  /// `entities` is a list as a Domain has them. `rows` is null if the blocks share no result, and
  /// `columns` unless that is a matrix.
  Items(IntegralType type, std::vector<std::int32_t> entities, const Domain& domain,
        const Dofs* rows, const Dofs* columns);

  /// Makes runs of the entities in each block that lie alike in their cells, and so use the same
  /// tables. Each is padded to a multiple of `lanes` with items that are in no run. It does
  /// nothing, and says so, if that would leave too many lanes idle.
  bool group_by_placement(const Domain& domain, int lanes);
  bool is_grouped() const { return is_grouped_; }

  /// Any padding included.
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
  /// Of each block.
  const std::vector<std::vector<Run>>& runs() const { return runs_; }
  const TaskGraph& blocks() const { return blocks_; }

 private:
  Colouring colour(const Dofs& rows) const;
  void sort_by_colour(const Colouring& colouring);
  void sort_by_position(const Domain& domain);

  IntegralType type_;
  std::vector<std::int32_t> entities_;
  std::int64_t block_size_;
  TaskGraph blocks_;
  std::vector<std::vector<Run>> runs_;
  bool is_grouped_ = false;
};

}  // namespace gemcut::assembly
