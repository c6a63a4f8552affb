// When each temporary array is live, and which of them can share a buffer.
#include <algorithm>
#include <map>

#include <gemcut/gem/subscript.hpp>
#include <gemcut/impero/memory/liveness.hpp>

namespace gemcut::impero {
namespace {

class Tracer {
 public:
  void trace(Block& block, Loop* owner) {
    const std::size_t depth = touched_.size();
    touched_.emplace_back();
    for (Statement& statement : block) {
      const std::size_t start = ++clock_;
      const auto* allocate = std::get_if<Allocate>(&statement);
      if (allocate != nullptr && allocate->space == Allocate::Space::stack &&
          !allocate->array.is_scalar()) {
        known_.emplace(allocate->array, std::pair{lifetimes.size(), depth});
        lifetimes.push_back({allocate->array, 0, 0, owner});
      }
      const auto [reads, writes] = effects_of(statement);
      for (const Expr& access : reads) touch(access);
      for (const Expr& access : writes) touch(access);
      if (auto* loop = std::get_if<Loop>(&statement)) {
        const bool owns = loop->role == Loop::Role::thread || loop->role == Loop::Role::work_item;
        trace(loop->body, owns ? loop : owner);
      }
      for (const std::size_t k : std::exchange(touched_[depth], {})) {
        if (lifetimes[k].first == 0) lifetimes[k].first = start;
        lifetimes[k].last = clock_;
      }
    }
    touched_.pop_back();
  }

  Lifetimes lifetimes;

 private:
  void touch(const Expr& access) {
    const auto found = known_.find(gem::array_of(access));
    if (found != known_.end()) touched_[found->second.second].push_back(found->second.first);
  }

  std::size_t clock_ = 0;
  gem::ExprMap<std::pair<std::size_t, std::size_t>> known_;  // Its number, and its block's depth.
  /// For each open block, those of its arrays that its current statement uses.
  std::vector<std::vector<std::size_t>> touched_;
};

}  // namespace

Lifetimes lifetimes_in(Block& block) {
  Tracer tracer;
  tracer.trace(block, nullptr);
  return std::move(tracer.lifetimes);
}

double constant_factor(const Expr& array) {
  double factor = 1;
  for (const Expr& extent : array.shape()) factor *= double(extent.as_integer().value_or(1));
  return factor;
}

std::vector<Lifetimes> share_buffers(Lifetimes arrays) {
  std::ranges::stable_sort(arrays, std::greater{},
                           [](const Lifetime& each) { return constant_factor(each.array); });
  std::vector<Lifetimes> groups;
  std::vector<std::map<std::size_t, std::size_t>> busy;  // Each group's `first`s, by their `last`s.
  for (const Lifetime& lifetime : arrays) {
    const auto is_free = [&](const auto& stretches) {
      const auto next = stretches.lower_bound(lifetime.first);
      return next == stretches.end() || next->second > lifetime.last;
    };
    constexpr std::ptrdiff_t most_tried = 64;  // Which keeps the time linear.
    const auto chosen = static_cast<std::size_t>(
        std::find_if(busy.end() - std::min(most_tried, std::ssize(busy)), busy.end(), is_free) -
        busy.begin());
    groups.resize(std::max(groups.size(), chosen + 1));
    busy.resize(groups.size());
    groups[chosen].push_back(lifetime);
    busy[chosen].emplace(lifetime.last, lifetime.first);
  }
  return groups;
}

}  // namespace gemcut::impero
