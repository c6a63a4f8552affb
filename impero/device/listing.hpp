// A kernel's schedule as a flat list, and the answers to questions about it.
//
//     call scale
//       enter i < n as work-items
//         y[i] = 2 * x[i]
//       leave i
//     return from scale
#pragma once

#include <array>
#include <memory>
#include <span>

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// It keeps the kernel, which therefore cannot change. It is made in linear time, and each answer
/// then takes time in proportion to its length. Positions count the entries from 0.
class Listing {
 public:
  enum class Kind : std::uint8_t {
    enter_loop,
    leave_loop,
    call_kernel,
    return_from_kernel,
    barrier,
    statement,
  };

  struct Entry {
    Kind kind;
    const Statement* statement;  ///< For a call and a return, the sub-kernel's outermost loop.
  };

  explicit Listing(Kernel kernel);

  const Kernel& kernel() const { return *kernel_; }
  std::span<const Entry> entries() const { return entries_; }
  /// The positions of the calls, in the order in which they run.
  const std::vector<std::size_t>& sub_kernels() const { return calls_; }
  /// Of the sub-kernel with this outermost loop.
  const std::string& name_of(const Loop& outermost) const { return names_.at(&outermost); }

  /// The loops around a position, outermost first. A loop is not around its own two entries.
  std::vector<const Loop*> active_loops(std::size_t position) const;
  /// The position of the call that is around a position, or is it.
  std::optional<std::size_t> sub_kernel_of(std::size_t position) const {
    return facts_.at(position).call;
  }

  // A block is named by the position of the entry that opens it, or else is the whole kernel.

  /// The positions of its statements other than loops and barriers, at any depth.
  std::span<const std::size_t> statements_in(std::optional<std::size_t> block = {}) const;
  bool holds_barrier(Barrier::Scope scope, std::optional<std::size_t> block = {}) const;

  /// The loops of groups and of work-items in the sub-kernel that is called at this position.
  const std::vector<const Loop*>& concurrent_loops(std::size_t call) const {
    return concurrent_.at(call);
  }

 private:
  /// Of what comes before an entry.
  struct Counts {
    std::size_t statements = 0;
    std::array<std::size_t, 2> barriers{};
  };
  struct Facts {
    std::optional<std::size_t> loop;  ///< The entry of the nearest loop around it.
    std::optional<std::size_t> call;
    Counts before;
    Counts through;  ///< Up to the end of the block that it opens, if it opens one.
  };

  void list(const Block& block, Facts around);
  std::size_t add(Kind kind, const Statement& statement, Facts around);
  std::pair<Counts, Counts> ends_of(std::optional<std::size_t> block) const;

  std::shared_ptr<const Kernel> kernel_;
  std::vector<Entry> entries_;
  std::vector<Facts> facts_;
  Counts total_;
  std::vector<std::size_t> statements_;
  std::vector<std::size_t> calls_;
  std::unordered_map<const Loop*, std::string> names_;
  std::unordered_map<std::size_t, std::vector<const Loop*>> concurrent_;
};

/// A line for each entry, but for the allocations of scalars.
std::string to_string(const Listing& listing);

}  // namespace gemcut::impero
