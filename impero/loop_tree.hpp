// The loop tree: a kernel as nested loops around stores to arrays.
//
// Its expressions are small gem scalars without sums, in which every array is a parameter, a
// temporary or a literal table. They are evaluated when their statement runs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <gemcut/gem/expr.hpp>

namespace gemcut::impero {

using gem::Expr;
using gem::Exprs;
using gem::Index;
using gem::Indices;

struct Statement;
using Block = std::vector<Statement>;

/// Makes a store run for all values of `index` at once, in vectors of `width` lanes.
struct Lanes {
  Index index;
  int width;  ///< The index's extent once `legalise_vectors` has run; perhaps more before.
};

struct Store {
  enum class Mode : std::uint8_t {
    assign,
    add,
    atomic_add,  ///< To global memory. Only the passes for devices meet it.
    stream,      ///< As `assign`, but it may go past the caches. Only the last pass sets it.
  };

  Expr target;  ///< A variable without axes, or an entry of one.
  Expr value;
  Mode mode = Mode::assign;
  std::optional<Lanes> lanes{};
};

/// Brings a temporary into being, up to the end of the enclosing block.
struct Allocate {
  enum class Space : std::uint8_t {
    stack,
    registers,  ///< One scalar, or the lanes of one vector.
    heap,       ///< Only at the start of a kernel, which does nothing if any allocation fails.
    device,     ///< The same, in the memory of an offload device.
    local,      ///< In the memory that the work-items of a group share.
    view,       ///< No memory of its own: its entries follow on from `home`.
  };

  Expr array;
  Space space = Space::stack;
  /// Whether vector stores fill the last axis to its end, so that loads may read whole vectors.
  bool padded = false;
  std::optional<Expr> home{};  ///< Of a view: an entry of a parameter or a buffer.
};

/// A hint that an entry will be needed. It may lie outside its array, but what its subscripts read
/// may not.
struct Prefetch {
  Expr entry;
};

struct Comment {
  std::string text;
};

/// What is written before it can be read after it, by any work-item in its scope.
struct Barrier {
  enum class Scope : std::uint8_t {
    local,   ///< A group. All of its work-items must reach the barrier.
    global,  ///< The device. It stands between two sub-kernels.
  };

  Scope scope = Scope::local;
};

/// On a device, each loop at the top of a kernel is a sub-kernel, and runs on groups or work-items.
/// Such loops that are perfectly nested, and have one role, count as one over their iterations in
/// row-major order.
struct Loop {
  enum class Role : std::uint8_t {
    serial,
    vector,  ///< To be run `lanes` iterations at a time; `unroll_and_jam` carries that out.
    thread,  ///< Each thread of the host takes a stretch of the iterations.
    /// Each iteration is one work-item of a device. In a group loop, they are dealt out to the
    /// group's work-items in turn.
    work_item,
    group,     ///< Each iteration is one group of work-items.
    unrolled,  ///< Serial, with a request that the device's compiler unroll it.
  };

  Index index;
  Block body;
  Role role = Role::serial;
  int lanes = 1;
  int jam = 1;  ///< How many iterations, or vectors of them, `unroll_and_jam` is to interleave.
  std::optional<Expr> threaded_if{};  ///< Of a thread loop: where this is false, it runs serially.
  Exprs slices{};                     ///< The buffers of which each thread needs its own copy.
  gem::DType counter = gem::DType::int64;
  int group_size = 1;  ///< Of a sub-kernel: the work-items in each group.
};

struct Statement : std::variant<Store, Allocate, Prefetch, Comment, Barrier, Loop> {
  using variant::variant;
};

inline bool is_loop(const Statement& statement) { return std::holds_alternative<Loop>(statement); }

/// The loop that is all of `outer`'s body, or null.
template <class LoopType>
LoopType* sole_loop_in(LoopType& outer) {
  return outer.body.size() == 1 ? std::get_if<Loop>(&outer.body.front()) : nullptr;
}

struct Parameter {
  enum class Intent : std::uint8_t {
    size,     ///< An int64, passed by value.
    in,       ///< Only read.
    out,      ///< Written in full before any of it is read.
    in_out,   ///< Read, or added to, and written.
    scratch,  ///< Working memory that the caller provides, with any contents.
    threads,  ///< A size: how many threads to use, or 0 for OpenMP's default. It comes last.
  };

  Expr variable;
  Intent intent;
};

/// A size that is computed once, from the parameters and those before it.
struct DerivedSize {
  Expr size;
  Expr value;
};

/// Stands for `flat[i * strides[0] + j * strides[1] + ...]` wherever `array[i, j, ...]` is written.
struct AccessMacro {
  Expr array;
  Expr flat;
  Exprs strides;
};

/// The rows of a host array that exist on an offload device while a kernel runs.
struct Transfer {
  Expr array;
  Expr first;
  Expr count;
  bool to_device = false;
  bool to_host = false;
};

/// No array that a kernel writes may overlap another of its parameters.
struct Kernel {
  std::string name;
  std::vector<Parameter> parameters;
  Block body;
  std::int64_t temporary_count = 0;
  std::vector<DerivedSize> derived_sizes{};
  std::vector<AccessMacro> macros{};
  std::vector<Transfer> transfers{};

  /// A variable that differs from every other in this kernel.
  Expr new_temporary(std::string stem, gem::Shape shape, gem::DType dtype);
  Expr new_size(const std::string& stem);
};

/// Calls `visit` on each statement of type T in `block`, at any depth; on a loop before its body.
template <class T, class Statements, class Visit>
void for_each(Statements& block, Visit&& visit) {
  for (auto& statement : block) {
    if (auto* found = std::get_if<T>(&statement)) visit(*found);
    if (auto* loop = std::get_if<Loop>(&statement)) for_each<T>(loop->body, visit);
  }
}

/// The same for the statements of every type.
template <class Statements, class Visit>
void for_each_statement(Statements& block, Visit&& visit) {
  for (auto& statement : block) {
    visit(statement);
    if (auto* loop = std::get_if<Loop>(&statement)) for_each_statement(loop->body, visit);
  }
}

/// Accesses, or whole arrays. The target of an addition is among both.
struct Effects {
  Exprs reads;
  Exprs writes;
};

/// Of the statement itself, without a loop's body. Liveness, threads and transfers rest on it.
Effects effects_of(const Statement& statement);

/// The distinct arrays that `block` reads or writes, at any depth, in order of first use.
Exprs arrays_used_in(const Block& block);

/// Whether an expression has one value throughout a call, and reads no array.
bool depends_only_on_sizes(const Expr& expr);

/// Whether a node is an entry of an array or a table, or a variable without axes other than a size.
bool is_access(const Expr& node);

bool is_temporary(const Expr& array);

/// The distinct accesses that a store reads, those in its target's subscripts included.
Exprs loads_of(const Store& store);

/// The loads, then the target.
Exprs accesses_of(const Store& store);

/// The arithmetic that a store does on reals, with a product and its addition counted as one.
double operations_of(const Store& store);

/// Maps every access in `block`, targets included.
void map_accesses(Block& block, const std::function<Expr(const Expr&)>& map);

/// The indices of all the loops in `block`, each before those inside it.
Indices indices_in(const Block& block);

/// The same, of a loop and those inside it.
Indices indices_from(const Loop& loop);

/// The temporaries that are allocated in `block`, at any depth.
gem::ExprSet allocated_in(const Block& block);

/// An access like `access`, to `array`, with `before` and `after` around its subscripts.
Expr redirect(const Expr& access, const Expr& array, Exprs before = {}, const Exprs& after = {});

/// The same variable with another shape.
Expr reshaped(const Expr& variable, gem::Shape shape);

void append(Block& block, Block more);

}  // namespace gemcut::impero
