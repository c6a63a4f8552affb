// Fetches the data of a batch's later items into the cache, in small parts that are spread through
// the work on the present one, so that memory is busy all the time and is never waited for.
//
//     for item: for q < 8: y[map[item,q]] += g[item,q]
// ==> for item: for q < 8: { y[map[item,q]] += g[item,q];
//                            prefetch g[item + 1,q], y[map[item + 1,q]] }
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// How many items past a batch's last it may read index arrays for.
constexpr std::int64_t prefetch_reach = 128;

/// `kernel` is a batch whose loop takes `lanes` items at a time, with its items' arrays flattened.
/// Those that are named in `shared` do not have an axis for the items.
Kernel prefetch_items(Kernel kernel, int lanes, const std::vector<std::string>& shared);

/// The same for each loop of run-time extent that steps through the records of parameters, which
/// `merge_item_axes` has given one axis.
Kernel prefetch_records(Kernel kernel);

}  // namespace gemcut::impero
