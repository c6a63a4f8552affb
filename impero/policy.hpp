// What a user may ask of the passes that come after scheduling. None changes a result, beyond
// round-off.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace gemcut::gem {
class Expr;
}

namespace gemcut::impero {

struct Threads {
  /// How many share a loop. With 0, as many as OpenMP would start.
  int count = 1;
  /// A loop of fewer operations than this stays on the calling thread.
  double least_work = 1e5;
};

struct Placement {
  enum class Memory : std::uint8_t {
    workspace,  ///< Scratch parameters, which the kernel's caller provides.
    heap,       ///< The kernel allocates it, and returns a status.
    device,     ///< The same, on an offload device only. The other two are mapped to it.
  };

  /// Where the temporaries go that have run-time sizes or do not fit the stack.
  Memory overflow = Memory::workspace;
  /// In place of the target's budget.
  std::optional<std::int64_t> stack_bytes{};
  /// Whether temporaries that are never live together share memory.
  bool reuse = true;
};

struct Linearisation {
  /// Says whether an array gets one subscript. If empty, parameters and arrays of run-time shape
  /// do, while tables and the other temporaries keep their axes.
  std::function<bool(const gem::Expr& array)> flatten{};
  /// Whether the offset into a flat variable is written once, in a macro, or at each access.
  bool macros = false;
  /// Whether loops count in 32 bits where that is proved safe. If empty, they do on devices.
  std::optional<bool> narrow{};

  static Linearisation on() {
    return {[](const gem::Expr&) { return true; }};
  }
  static Linearisation off() {
    return {[](const gem::Expr&) { return false; }};
  }
};

/// Overrides what the compiler chooses when it maps loops to a GPU.
struct WorkGroups {
  enum class Role : std::uint8_t {
    serial,
    work_item,  ///< Its iterations run on different work-items.
    group,      ///< On different groups. It must lie in group loops only.
  };

  /// By the name of a loop's index. A loop whose iterations would race is refused.
  std::map<std::string, Role> roles{};
  /// How many items, such as cells, a group takes, and how many work-items it has. With 0, the
  /// compiler chooses.
  int items = 0;
  int size = 0;
};

}  // namespace gemcut::impero
