// The small C functions that kernels call.
#pragma once

#include <array>

#include <gemcut/backends/dialect.hpp>

namespace gemcut::backends {

enum class SupportFunction : std::uint8_t {
  floor_divide,  ///< Of two int64s. It never traps.
  /// Gives aligned memory, or null. The bytes are a double, so that their count cannot wrap.
  allocate,
  release,
  allocate_on_device,
  release_on_device,
  /// How many threads to start, given how many are asked for: 1 without OpenMP, or on one of its
  /// threads.
  team_size,
  /// Whether stores to an array of so many bytes should go past the caches, and can.
  streams,
  stream,  ///< A macro that stores a vector, past the caches if its first argument says so.
  fence,   ///< Puts such stores before all later ones.
  // Each adds a term, atomically, to the entry of global memory that it is given a pointer to.
  add_int32,
  add_int64,
  add_float32,
  add_float64,
};

inline constexpr std::array support_function_names{"gemcut_floor_divide",
                                                   "gemcut_allocate",
                                                   "gemcut_release",
                                                   "gemcut_allocate_on_device",
                                                   "gemcut_release_on_device",
                                                   "gemcut_team_size",
                                                   "gemcut_streams",
                                                   "GEMCUT_STREAM",
                                                   "GEMCUT_FENCE",
                                                   "gemcut_atomic_add_int",
                                                   "gemcut_atomic_add_long",
                                                   "gemcut_atomic_add_float",
                                                   "gemcut_atomic_add_double"};

inline const char* name_of(SupportFunction function) {
  return support_function_names.at(static_cast<std::size_t>(function));
}

inline SupportFunction atomic_add_of(gem::DType dtype) {
  return SupportFunction(int(SupportFunction::add_int32) + int(dtype) - int(gem::DType::int32));
}

/// With the headers that it needs.
coffee::Statement definition_of(SupportFunction function, const Dialect& dialect);

}  // namespace gemcut::backends
