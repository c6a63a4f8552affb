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
};

inline constexpr std::array support_function_names{
    "gemcut_floor_divide",       "gemcut_allocate",          "gemcut_release",
    "gemcut_allocate_on_device", "gemcut_release_on_device", "gemcut_team_size"};

inline const char* name_of(SupportFunction function) {
  return support_function_names.at(static_cast<std::size_t>(function));
}

/// With the headers that it needs.
coffee::Statement definition_of(SupportFunction function, const Dialect& dialect);

}  // namespace gemcut::backends
