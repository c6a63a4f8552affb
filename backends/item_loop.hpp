// A loop over many items, such as the cells of a mesh, that runs several programs for each.
#pragma once

#include <gemcut/gem/program.hpp>
#include <gemcut/impero/loops/batch.hpp>

namespace gemcut::backends {

constexpr std::int64_t item_padding = 128;

struct ItemLoop {
  std::string name;
  /// They run in turn. With several lanes, only the last may write a parameter that is not
  /// interleaved.
  std::vector<gem::Program> stages{};
  /// As one item sees them. The stages' other variables are private to an item.
  gem::Exprs parameters{};
  impero::Batch batch;
  /// How many items run together, one in each vector lane. With 1, each fills the lanes by itself.
  int lanes = 1;
  /// The names of the parameters that hold the items of a group side by side.
  std::vector<std::string> interleaved{};
  /// Whether the items' arrays go on for `item_padding` more. Those are read but not used, which
  /// makes room for idle lanes and for prefetching.
  bool padded = false;
  /// For a device. If not zero, consecutive runs of this many items never write the same entry.
  std::int64_t independent_run = 0;
};

}  // namespace gemcut::backends
