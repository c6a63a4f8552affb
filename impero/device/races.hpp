// Whether different work-items reach one entry, of which one writes it. isl has the last word.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

struct Reference {
  Expr access;
  bool writes = false;
  bool is_atomic = false;

  bool operator==(const Reference&) const = default;
};

struct References {
  Expr array;
  std::vector<Reference> all;

  bool is_written() const;
};

/// To each array that is not allocated in `block` and is no table, in order of first use.
std::vector<References> references_in(const Block& block);

/// Some accesses to one array, with an integer that says who makes each.
struct Party {
  const std::vector<Reference>& references;
  Expr who;
};

/// Describes two accesses, one of each party, that may reach one entry although their makers
/// differ. Two reads do not count, and nor do two atomic additions. The two have their own values
/// of the indices `apart`, and share the rest. After `most_tried` pairs it assumes the worst.
std::optional<std::string> find_conflict(const Party& first, const Party& second,
                                         const Indices& apart, int most_tried);

/// The arrays on which different iterations of a loop may conflict.
Exprs contested_in(const Loop& loop);

/// Throws InputError, with an example, if there is one.
void require_no_race(const Loop& loop);

/// The same for each loop of groups or work-items. It also refuses a store that every work-item
/// would run, and a barrier that only some would reach.
void check_races(const Kernel& kernel);

}  // namespace gemcut::impero
