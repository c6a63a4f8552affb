// Colours blocks of cells, so that those of one colour can be assembled at once.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gemcut::assembly {

struct Colouring {
  std::vector<int> colours;                  ///< Of each block.
  std::vector<std::vector<int>> neighbours;  ///< The blocks with which each has a row in common.
};

/// Each block is `block_length` entries of `rows`, which are below `row_count`. Neighbours get
/// different colours.
Colouring colour_blocks(std::span<const std::int32_t> rows, std::int64_t block_length,
                        std::int64_t row_count);

}  // namespace gemcut::assembly
