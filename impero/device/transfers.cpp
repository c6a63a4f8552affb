// Decides what is copied between the host and an offload device, and checks that.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/passes/contraction.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/device/transfers.hpp>
#include <gemcut/impero/domain.hpp>

namespace gemcut::impero {
namespace {

using Intent = Parameter::Intent;

Expr rows_of(const Expr& array) { return array.is_scalar() ? 1 : array.shape().front(); }
Expr row_of(const Expr& access) { return access.op() == gem::Op::indexed ? access.operand(1) : 0; }

/// The lesser or the greater, with no test at run time if one of them always is.
Expr extreme(const Expr& a, const Expr& b, bool greater) {
  const Domain sizes{Indices{}};
  if (!sizes.where(b < a, true).example()) return greater ? b : a;
  if (!sizes.where(a < b, true).example()) return greater ? a : b;
  return greater ? gem::conditional(a < b, b, a) : gem::conditional(a < b, a, b);
}

/// The least value of a subscript, or one past its greatest, in terms of sizes.
std::optional<gem::Affine> bound_of(const Expr& subscript, bool upper) {
  const gem::Affine affine{subscript};
  Expr bound = affine.constant + (upper ? 1 : 0);
  for (const auto& [atom, coefficient] : affine.terms) {
    if (atom.op() == gem::Op::index && depends_only_on_sizes(atom.index().extent())) {
      if ((coefficient > 0) == upper) bound = bound + coefficient * (atom.index().extent() - 1);
    } else if (depends_only_on_sizes(atom)) {
      bound = bound + coefficient * atom;
    } else {
      return std::nullopt;
    }
  }
  return gem::Affine{bound};
}

/// The first row that the accesses reach, or one past the last.
Expr edge_of(const Exprs& accesses, bool upper) {
  const Expr limit = upper ? rows_of(gem::array_of(accesses.front())) : 0;
  std::vector<std::pair<Expr, std::optional<std::int64_t>>> bounds;  // Constants, by the rest.
  for (const Expr& access : accesses) {
    auto bound = bound_of(row_of(access), upper);
    // Each further bound would double the size of the result.
    constexpr std::size_t most_bounds = 3;
    if (!bound) return limit;
    const std::int64_t constant = std::exchange(bound->constant, 0);
    auto& best = gem::find_or_add(bounds, bound->to_expr());
    if (!best || (constant > *best) == upper) best = constant;
    if (bounds.size() > most_bounds) return limit;
  }
  std::optional<Expr> edge;
  for (const auto& [rest, constant] : bounds) {
    edge = edge ? extreme(*edge, rest + *constant, upper) : rest + *constant;
  }
  return extreme(*edge, limit, !upper);
}

class TransferCheck {
 public:
  explicit TransferCheck(const Kernel& kernel) {
    for (const auto& [variable, intent] : kernel.parameters) intents_.emplace(variable, intent);
    for (const Transfer& transfer : kernel.transfers) {
      const auto& [array, first, count, to_device, to_host] = transfer;
      transfers_.emplace(array, &transfer);
      const Domain sizes{Indices{}};
      const Domain copies = sizes.where(Expr{0} < count, true);
      forbid(sizes.where(count < 0, true).example(), array, "has a negative length");
      forbid(copies.escape(first, rows_of(array)), array, "starts outside it");
      forbid(copies.escape(first + count - 1, rows_of(array)), array, "ends outside it");
      // Only an `out` parameter is sure to be written in full.
      if (to_host && !to_device && intents_.at(array) != Intent::out) {
        forbid(copies.example(), array, "may bring back entries that were never set");
      }
    }
    check(kernel.body, {});
  }

 private:
  static void forbid(const std::optional<std::string>& point, const Expr& array,
                     const char* fault) {
    if (!point) return;
    throw InternalError(fmt::format("the transfer of {} {}{}{}", gem::describe(array), fault,
                                    point->empty() ? "" : ": for example where ", *point));
  }

  void check(const Block& block, const Indices& loops) {
    for (const Statement& statement : block) {
      const auto [reads, writes] = effects_of(statement);
      for (const Expr& access : reads) check(access, false, loops);
      for (const Expr& access : writes) check(access, true, loops);
      if (const auto* loop = std::get_if<Loop>(&statement)) {
        check(loop->body, gem::concatenate(loops, {loop->index}));
      }
    }
  }

  void check(const Expr& access, bool writes, const Indices& loops) {
    const Expr& array = gem::array_of(access);
    const auto intent = intents_.find(array);
    if (intent == intents_.end()) return;
    const Expr row = row_of(access);
    // Where the row is out of bounds, a guard keeps the access from happening.
    const auto runs = [&] {
      return Domain{loops}.where(gem::logical_and(Expr{0} <= row, row < rows_of(array)), true);
    };
    const auto found = transfers_.find(array);
    if (found == transfers_.end()) return forbid(runs().example(), array, "is missing");
    const Transfer& transfer = *found->second;
    if (writes && !transfer.to_host) forbid(runs().example(), array, "does not bring a store back");
    if (!writes && !transfer.to_device && intent->second != Intent::out) {
      forbid(runs().example(), array, "does not send what is loaded");
    }
    if (!transfer.first.is_zero() || transfer.count != gem::clamped_extent(rows_of(array))) {
      forbid(runs().escape(row - transfer.first, transfer.count), array, "misses an access");
    }
  }

  gem::ExprMap<Intent> intents_;
  gem::ExprMap<const Transfer*> transfers_;
};

}  // namespace

Kernel plan_transfers(Kernel kernel) {
  gem::ExprMap<Exprs> accesses;
  for_each_statement(kernel.body, [&](const Statement& statement) {
    const auto [reads, writes] = effects_of(statement);
    for (const Exprs& some : {reads, writes}) {
      for (const Expr& access : some) accesses[gem::array_of(access)].push_back(access);
    }
  });
  const auto whole = [](const Expr& array) {
    return Transfer{array, 0, gem::clamped_extent(rows_of(array))};
  };
  for (const auto& [array, intent] : kernel.parameters) {
    const Exprs& used = accesses[array];
    if (used.empty() && intent != Intent::scratch) continue;
    Transfer& transfer = kernel.transfers.emplace_back(whole(array));
    transfer.to_device = intent == Intent::in || intent == Intent::in_out;
    transfer.to_host = intent == Intent::out || intent == Intent::in_out;
    if (!transfer.to_device || std::ranges::contains(used, array)) continue;
    transfer.first = edge_of(used, false);
    transfer.count = extreme(gem::Affine{edge_of(used, true) - transfer.first}.to_expr(), 0, true);
  }
  for_each<Allocate>(kernel.body, [&](const Allocate& allocate) {
    if (allocate.space == Allocate::Space::heap) kernel.transfers.push_back(whole(allocate.array));
  });
  return kernel;
}

void check_transfers(const Kernel& kernel) { TransferCheck{kernel}; }

}  // namespace gemcut::impero
