// How large a kernel may be. Past this, the C compiler would take minutes and gigabytes.
#pragma once

#include <gemcut/gem/program.hpp>

namespace gemcut::backends {

/// Of all of a kernel's constant tables. Their C is about three times as long.
constexpr std::int64_t max_table_bytes = 16 << 20;

/// Distinct nodes of the graph, each of which becomes about one operation in the C.
constexpr std::int64_t max_operations = 200'000;

/// Each takes time linear in the program's nodes.
bool is_within_limits(const gem::Program& program);
/// Throws an UnsupportedError if the program is past either.
void require_within_limits(const gem::Program& program);

}  // namespace gemcut::backends
