// How a cell's edges and faces lie on those of its neighbours, in the bits that Basix reads.
//
// In 3-D, face f has bit 3f for a reflection and the next two for a number of rotations. A bit for
// reversing each edge follows those, or in 2-D stands alone.
#pragma once

#include <gemcut/assembly/buffers.hpp>
#include <gemcut/forms/cell.hpp>

namespace gemcut::assembly {

/// From each cell's vertices, in the reference cell's order, by numbers that neighbours share.
std::vector<std::uint32_t> orientations_of(forms::Cell cell, const Buffer& cell_vertices);

int orientation_bit_count(forms::Cell cell);

/// The permutation of a facet, as UFCx has it.
inline int facet_permutation(int cell_dimension, std::uint32_t orientation, int facet) {
  return static_cast<int>(cell_dimension == 3 ? orientation >> (3 * facet) & 7
                                              : orientation >> facet & 1);
}

}  // namespace gemcut::assembly
