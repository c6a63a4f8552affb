// A kernel's schedule as a flat list, and the answers to questions about it.
#include <algorithm>

#include <gemcut/impero/device/listing.hpp>
#include <gemcut/impero/device/nest.hpp>

namespace gemcut::impero {

Listing::Listing(Kernel kernel) : kernel_(std::make_shared<const Kernel>(std::move(kernel))) {
  list(kernel_->body, {});
  for (const std::size_t call : calls_) {
    const std::string suffix = calls_.size() > 1 ? "_" + std::to_string(names_.size()) : "";
    names_.emplace(&std::get<Loop>(*entries_[call].statement), kernel_->name + suffix);
  }
}

std::size_t Listing::add(Kind kind, const Statement& statement, Facts around) {
  around.before = around.through = total_;
  entries_.push_back({kind, &statement});
  facts_.push_back(around);
  return entries_.size() - 1;
}

void Listing::list(const Block& block, Facts around) {
  for (const Statement& statement : block) {
    if (const auto* barrier = std::get_if<Barrier>(&statement)) {
      add(Kind::barrier, statement, around);
      ++total_.barriers.at(std::size_t(barrier->scope));
      continue;
    }
    const auto* loop = std::get_if<Loop>(&statement);
    if (loop == nullptr) {
      statements_.push_back(add(Kind::statement, statement, around));
      ++total_.statements;
      continue;
    }
    Facts own = around;
    const bool is_called = is_concurrent(*loop) && !around.call;
    if (is_called) {
      own.call = calls_.emplace_back(entries_.size());
      add(Kind::call_kernel, statement, own);
    }
    if (is_concurrent(*loop)) concurrent_[*own.call].push_back(loop);
    const std::size_t entry = add(Kind::enter_loop, statement, own);
    list(loop->body, {entry, own.call, {}, {}});
    facts_[entry].through = total_;
    add(Kind::leave_loop, statement, own);
    if (!is_called) continue;
    facts_[*own.call].through = total_;
    add(Kind::return_from_kernel, statement, own);
  }
}

std::vector<const Loop*> Listing::active_loops(std::size_t position) const {
  std::vector<const Loop*> loops;
  for (auto entry = facts_.at(position).loop; entry; entry = facts_[*entry].loop) {
    loops.push_back(&std::get<Loop>(*entries_[*entry].statement));
  }
  std::ranges::reverse(loops);
  return loops;
}

std::pair<Listing::Counts, Listing::Counts> Listing::ends_of(
    std::optional<std::size_t> block) const {
  if (!block) return {{}, total_};
  return {facts_.at(*block).before, facts_.at(*block).through};
}

std::span<const std::size_t> Listing::statements_in(std::optional<std::size_t> block) const {
  const auto [before, through] = ends_of(block);
  return std::span{statements_}.subspan(before.statements, through.statements - before.statements);
}

bool Listing::holds_barrier(Barrier::Scope scope, std::optional<std::size_t> block) const {
  const auto [before, through] = ends_of(block);
  return through.barriers.at(std::size_t(scope)) > before.barriers.at(std::size_t(scope));
}

}  // namespace gemcut::impero
