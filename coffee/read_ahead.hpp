// Fetches a large tree into the cache ahead of the printer. Private.
#pragma once

#include <cstdint>

namespace gemcut::coffee {

/// Printing a module that outgrows the cache waits mostly on memory, one pointer after another. But
/// a generator builds its nodes in about the order they are printed, and an allocator hands out
/// rising addresses, so the next nodes are likely to lie past the current one. A wrong guess costs
/// little, and a prefetch cannot fault.
class ReadAhead {
 public:
  void past(const void* node) {
    constexpr std::uintptr_t line = 64, distance = 256 * line, most_lines = 32;
    const std::uintptr_t goal = reinterpret_cast<std::uintptr_t>(node) + distance;
    if (goal > next_ + 2 * distance || goal + 4 * distance < next_) next_ = goal;
    for (std::uintptr_t k = 0; k < most_lines && next_ < goal; ++k, next_ += line) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the address belongs to no known object.
      __builtin_prefetch(reinterpret_cast<const void*>(next_), 0, 2);
    }
  }

 private:
  std::uintptr_t next_ = 0;
};

}  // namespace gemcut::coffee
