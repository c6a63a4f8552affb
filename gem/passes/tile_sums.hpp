// Cuts a long sum into tiles that are run one after another, so that what is stored for its terms
// is stored for one tile only.
//
//     sum{q < 100}(f[q])   ==>   sum{tile < 4}(sum{q < 25}(f[25 * tile + q]))
#pragma once

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// The summed index with the most work under it, if there is any.
std::optional<Index> busiest_sum(const Program& program);

/// At most `wanted`: a divisor of `extent` if there is one near, since a remainder doubles the
/// code and the temporaries, and otherwise whole vectors.
std::int64_t tile_size_for(std::int64_t extent, double wanted);

/// Tiles every sum over `index`, and enters the new index in `Program::tile`.
Program tile_sums(const Program& program, const Index& index, std::int64_t tile_size);

}  // namespace gemcut::gem
