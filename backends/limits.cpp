// How large a kernel may be.
#include <fmt/core.h>

#include <gemcut/backends/limits.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::backends {
namespace {

/// The bytes of its tables, and the number of its operations.
std::pair<std::int64_t, std::int64_t> size_of_code(const gem::Program& program) {
  std::int64_t bytes = 0;
  std::int64_t operations = 0;
  for (const gem::Expr& node : gem::post_order(roots_of(program))) {
    if (node.op() != gem::Op::literal) {
      ++operations;
    } else if (!node.is_scalar()) {
      bytes += static_cast<std::int64_t>(node.values().size() * size_of(node.dtype()));
    }
  }
  return {bytes, operations};
}

}  // namespace

bool is_within_limits(const gem::Program& program) {
  const auto [bytes, operations] = size_of_code(program);
  return bytes <= max_table_bytes && operations <= max_operations;
}

void require_within_limits(const gem::Program& program) {
  const auto [bytes, operations] = size_of_code(program);
  if (bytes > max_table_bytes) {
    throw UnsupportedError(fmt::format(
        "the tables of '{}' take {:.1f} MiB, past the limit of {} MiB; lower the degree of an "
        "element or a rule, or pass a large table as an argument",
        program.name, double(bytes) / (1 << 20), max_table_bytes >> 20));
  }
  if (operations > max_operations) {
    throw UnsupportedError(fmt::format(
        "the code of '{}' has {} operations, past the limit of {}; split it, or write repeated "
        "terms as a sum over an index",
        program.name, operations, max_operations));
  }
}

}  // namespace gemcut::backends
