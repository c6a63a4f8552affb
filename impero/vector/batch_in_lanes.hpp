// Runs a batch's items in groups, with an item in each vector lane.
//
//     for item < count: { t = 2 * x[map[item]];  y[map[item]] += t }
// ==> for group < ceil(count / 8):
//       t[l] = 2 * x[map[min(8 * group + l, count - 1)]]      in 8 lanes
//       for l < min(8, count - 8 * group): y[map[8 * group + l]] += t[l]
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// `kernel` is the result of `batch`, and has no lanes yet. The parameters that are named in
/// `interleaved` have their first axis split, into one for the groups and a last one for the lanes.
///
/// The lanes past the last item read on if the arrays are `padded`. Otherwise they repeat it, and
/// the items' own reals are transposed on their way in and out. From the first statement that
/// writes any other parameter on, the items take turns.
Kernel batch_in_lanes(Kernel kernel, int lanes, const std::vector<std::string>& interleaved,
                      bool padded);

}  // namespace gemcut::impero
