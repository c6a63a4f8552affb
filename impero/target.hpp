// What the passes need to know about a processor.
#pragma once

#include <cstdint>

namespace gemcut::impero {

/// A line of the caches, which is also the widest vector.
constexpr int cache_line_bytes = 64;

/// The work-items of a GPU that run in step, and whose accesses are merged.
constexpr int warp_size = 32;

struct Target {
  int vector_bytes = 0;                  ///< Zero for scalar code.
  int registers = 16;                    ///< Floating-point or vector ones.
  std::int64_t stack_bytes = 256 << 10;  ///< For the temporary arrays of one call or work-item.
  std::int64_t level1_bytes = 32 << 10;  ///< Of the data cache.
  std::int64_t level2_bytes = 512 << 10;
  bool is_full_c = true;  ///< Whether it has a heap and variable-length arrays, unlike OpenCL C.
  bool offloads = false;  ///< Whether a kernel runs on the host, and starts its loops on a device.
};

/// What one group of a GPU may have.
struct GroupLimits {
  int size = 256;  ///< Work-items.
  std::int64_t local_bytes = 32 << 10;
  std::int64_t private_bytes = 4 << 10;  ///< For each work-item.
};

}  // namespace gemcut::impero
