// Gives each temporary array its memory.
#include <algorithm>
#include <map>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/memory/liveness.hpp>
#include <gemcut/impero/memory/placement.hpp>

namespace gemcut::impero {
namespace {

using Space = Allocate::Space;

/// Of an array of constant shape, with room to align it.
double aligned_bytes(const Expr& array) {
  return constant_factor(array) * double(size_of(array.dtype())) + cache_line_bytes;
}

bool has_role(const Loop* loop, Loop::Role role) { return loop != nullptr && loop->role == role; }

/// What arrays must have in common to share a buffer.
struct Family {
  explicit Family(const Lifetime& lifetime) : dtype(lifetime.array.dtype()) {
    for (const Expr& extent : lifetime.array.shape()) {
      if (!extent.as_integer()) extents.push_back(gem::Affine{extent}.to_expr());
    }
    std::ranges::sort(extents, gem::precedes);
    const bool has_rows = has_role(lifetime.owner, Loop::Role::work_item);
    extents.insert(extents.begin(), has_rows ? lifetime.owner->index.extent() : 1);
  }

  bool operator<(const Family& other) const {
    return dtype != other.dtype
               ? dtype < other.dtype
               : std::ranges::lexicographical_compare(extents, other.extents, gem::precedes);
  }

  gem::DType dtype;
  Exprs extents;  ///< The number of work-items, then those that are given at run time.
};

class Placer {
 public:
  Placer(Kernel& kernel, const Target& target, const Placement& placement)
      : kernel_(kernel), target_(target), placement_(placement) {}

  void run() {
    std::vector<Lifetimes> by_owner(1);  // First the kernel's own.
    for (const Lifetime& lifetime : lifetimes_in(kernel_.body)) {
      const bool crosses_regions =
          (target_.offloads || !target_.is_full_c) && lifetime.owner == nullptr;
      if (crosses_regions || !gem::constant_size(lifetime.array.shape())) {
        overflow_.push_back(lifetime);
        continue;
      }
      if (lifetime.owner != nullptr &&
          (by_owner.size() == 1 || by_owner.back().front().owner != lifetime.owner)) {
        by_owner.emplace_back();
      }
      (lifetime.owner != nullptr ? by_owner.back() : by_owner.front()).push_back(lifetime);
    }
    // The owners run one after another, each on top of the kernel's own frame.
    const double left =
        fill_stack(by_owner.front(), double(placement_.stack_bytes.value_or(target_.stack_bytes)));
    for (std::size_t k = 1; k < by_owner.size(); ++k) fill_stack(by_owner[k], left);
    for (const Lifetimes& group : groups_of(overflow_)) place_off_stack(group);

    for_each<Allocate>(kernel_.body, [&](Allocate& allocate) {
      const auto found = homes_.find(allocate.array);
      if (found == homes_.end()) return;
      allocate.space = Space::view;
      allocate.home = found->second;
    });
    // The kernel's block comes last, because inserting into it moves the loops.
    for (auto entry = buffers_.rbegin(); entry != buffers_.rend(); ++entry) {
      Block& block = entry->first != nullptr ? entry->first->body : kernel_.body;
      block.insert(block.begin(), entry->second.begin(), entry->second.end());
    }
  }

 private:
  std::vector<Lifetimes> groups_of(const Lifetimes& arrays) const {
    std::vector<Lifetimes> groups;
    std::map<Family, Lifetimes> families;
    for (const Lifetime& lifetime : arrays) {
      (placement_.reuse ? families[Family{lifetime}] : groups.emplace_back()).push_back(lifetime);
    }
    for (const auto& family : families) {
      std::ranges::move(share_buffers(family.second), std::back_inserter(groups));
    }
    return groups;
  }

  /// Takes the arrays of one owner, and returns what is left of the budget.
  double fill_stack(const Lifetimes& arrays, double budget) {
    double total = 0;
    for (const Lifetime& lifetime : arrays) total += aligned_bytes(lifetime.array);
    if (total <= std::min(budget, double(target_.level1_bytes) / 4)) return budget - total;
    // A C compiler may keep a small array in registers, if that has its memory to itself.
    constexpr double smallest_shared = 512;
    std::vector<Lifetimes> groups;
    Lifetimes large;
    for (const Lifetime& lifetime : arrays) {
      (aligned_bytes(lifetime.array) > smallest_shared ? large : groups.emplace_back())
          .push_back(lifetime);
    }
    std::ranges::move(groups_of(large), std::back_inserter(groups));
    const auto bytes = [](const Lifetimes& group) { return aligned_bytes(group.front().array); };
    std::ranges::stable_sort(groups, {}, bytes);
    for (const Lifetimes& group : groups) {
      if (bytes(group) > budget) {
        overflow_.append_range(group);
        continue;
      }
      budget -= bytes(group);
      if (group.size() == 1) continue;
      const Expr& largest = group.front().array;
      const Expr buffer =
          kernel_.new_temporary("buffer", {*gem::constant_size(largest.shape())}, largest.dtype());
      buffers_[group.front().owner].emplace_back(Allocate{buffer});
      for (const Lifetime& lifetime : group) homes_.emplace(lifetime.array, buffer(0));
    }
    return budget;
  }

  void place_off_stack(const Lifetimes& group) {
    const Expr& largest = group.front().array;
    gem::Shape shape = largest.shape();
    shape.insert(shape.begin(), Family{group.front()}.extents.front());
    const Expr buffer = kernel_.new_temporary("buffer", shape, largest.dtype());
    if (placement_.overflow == Placement::Memory::workspace) {
      auto& parameters = kernel_.parameters;
      parameters.insert(
          std::ranges::find(parameters, Parameter::Intent::threads, &Parameter::intent),
          {buffer, Parameter::Intent::scratch});
    } else {
      const bool on_heap = placement_.overflow == Placement::Memory::heap;
      buffers_[nullptr].emplace_back(Allocate{buffer, on_heap ? Space::heap : Space::device});
    }
    for (const auto& [array, first, last, owner] : group) {
      Exprs origin(shape.size(), 0);
      if (has_role(owner, Loop::Role::work_item)) origin.front() = owner->index;
      homes_.emplace(array, gem::indexed(buffer, origin));
      if (has_role(owner, Loop::Role::thread) && !std::ranges::contains(owner->slices, buffer)) {
        owner->slices.push_back(buffer);
      }
    }
  }

  Kernel& kernel_;
  const Target& target_;
  const Placement& placement_;
  Lifetimes overflow_;
  gem::ExprMap<Expr> homes_;
  std::map<Loop*, Block> buffers_;  // By their owners, of which null is the least.
};

}  // namespace

double stack_bytes(const Block& block) {
  double total = 0;
  for_each<Allocate>(block, [&](const Allocate& allocate) {
    if (allocate.space == Space::stack && gem::constant_size(allocate.array.shape())) {
      total += aligned_bytes(allocate.array);
    }
  });
  return total;
}

Kernel place_temporaries(Kernel kernel, const Target& target, const Placement& placement) {
  if (placement.overflow == Placement::Memory::device && !target.offloads) {
    throw UnsupportedError("only OpenMP target and OpenACC can place temporaries on a device");
  }
  if (placement.overflow == Placement::Memory::heap && !target.is_full_c) {
    throw UnsupportedError("temporaries cannot be placed on the heap: OpenCL C has none");
  }
  Placer{kernel, target, placement}.run();
  return kernel;
}

}  // namespace gemcut::impero
