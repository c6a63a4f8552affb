// Colours blocks of cells, so that those of one colour can be assembled at once.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gemcut::assembly {

/// Each block is `block_length` entries of `rows`, which are below `row_count`. The result lists
/// the blocks of each colour, no two of which have a row in common.
std::vector<std::vector<int>> colour_blocks(std::span<const std::int32_t> rows,
                                            std::int64_t block_length, std::int64_t row_count);

}  // namespace gemcut::assembly
