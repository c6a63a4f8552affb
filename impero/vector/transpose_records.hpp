// Moves a group of items' records between their array and a copy with an item in each lane.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// How many entries an array has for each value of its first subscript, if that is a constant.
std::optional<std::int64_t> record_size(const Expr& array);

struct Transposed {
  Expr copy;  ///< By field, then by lane.
  bool is_read = false;
  bool is_written = false;
};

/// By arrays of reals, with one axis for the items and at most one for their fields.
using Transposes = std::vector<std::pair<Expr, Transposed>>;

/// The items from `first` on, of `count` in all. The lanes past the last item repeat it.
struct Group {
  Expr first;
  Expr count;
  Lanes lanes;
};

/// `work`, between the statements that make and fill the copies and those that write them back.
/// They run along the rows of an array as if they were one, so the arrays must be flat in the end.
Block with_transposed_records(Block work, const Transposes& arrays, const Group& group,
                              Kernel& kernel);

}  // namespace gemcut::impero
