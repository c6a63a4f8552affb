// Whether different work-items reach one entry, of which one writes it.
#include <algorithm>
#include <limits>
#include <set>

#include <fmt/core.h>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/races.hpp>
#include <gemcut/impero/domain.hpp>

namespace gemcut::impero {
namespace {

using gem::Op;

Exprs subscripts(const Expr& access) {
  if (access.op() != Op::indexed) return {};
  return {access.operands().begin() + 1, access.operands().end()};
}

bool reads_memory(const Expr& subscript) {
  return std::ranges::any_of(gem::post_order({subscript}), [](const Expr& node) {
    return is_access(node) && gem::array_of(node).op() != Op::literal;
  });
}

/// Adds the indices that `expr` depends on, each after those in its extent.
void collect_indices(const Expr& expr, Indices& indices) {
  for (const Index& index : expr.free_indices()) {
    if (gem::contains(indices, index)) continue;
    collect_indices(index.extent(), indices);
    indices.push_back(index);
  }
}

bool has_distinct_entries(const Expr& table) {
  if (table.op() != Op::literal || !is_integer(table.dtype())) return false;
  std::set<std::int64_t> seen;
  return std::ranges::all_of(table.values(), [&](const gem::Number& entry) {
    return seen.insert(std::get<std::int64_t>(entry)).second;
  });
}

/// What isl cannot see for itself: two loads from a permutation are equal only at one position.
Domain with_permutations(Domain domain, const Exprs& first, const Exprs& second) {
  const Exprs others = gem::post_order(second);
  for (const Expr& a : gem::post_order(first)) {
    if (a.op() != Op::indexed || !has_distinct_entries(a.operand(0))) continue;
    for (const Expr& b : others) {
      if (b.op() != Op::indexed || b.operand(0) != a.operand(0)) continue;
      for (std::size_t axis = 1; axis < a.operands().size(); ++axis) {
        domain =
            domain.where(logical_and(gem::equal(a, b),
                                     logical_not(gem::equal(a.operand(axis), b.operand(axis)))),
                         false);
      }
    }
  }
  return domain;
}

/// Values of the indices at which the subscripts agree although the makers differ.
std::optional<std::string> find_meeting(Exprs a, const Expr& who_a, Exprs b, const Expr& who_b,
                                        const Indices& apart) {
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    if (reads_memory(a[axis]) || reads_memory(b[axis])) a[axis] = b[axis] = 0;
    const auto x = gem::range_of(a[axis]);
    const auto y = gem::range_of(b[axis]);
    if (x && y && (x->high < y->low || y->high < x->low)) return std::nullopt;
  }
  b.push_back(who_b);
  Indices indices;
  for (const Expr& part : b) collect_indices(part, indices);
  gem::Substitution renaming;
  for (const Index& index : gem::within(indices, apart)) {
    const Index twin = Index::ragged(gem::substitute(index.extent(), renaming), index.name() + "'");
    renaming.emplace_back(index, twin);
  }
  b = gem::substitute(b, renaming);
  a.push_back(who_a);
  indices.clear();
  for (const Exprs* side : {&a, &b}) {
    for (const Expr& part : *side) collect_indices(part, indices);
  }
  Domain domain{indices};
  for (std::size_t k = 0; k < a.size(); ++k) {
    domain = domain.where(gem::equal(a[k], b[k]), k + 1 < a.size());
  }
  return with_permutations(domain, a, b).example();
}

/// Whether all the accesses have one subscript, on some axis, that keeps the iterations apart.
bool is_partitioned(const References& references, const Index& index, const Indices& apart) {
  const Exprs first = subscripts(references.all.front().access);
  for (std::size_t axis = 0; axis < first.size(); ++axis) {
    const Expr& subscript = first[axis];
    const auto has_it = [&](const Reference& r) { return r.access.operand(axis + 1) == subscript; };
    if (subscript.depends_on(index) && std::ranges::all_of(references.all, has_it) &&
        (subscript == index || !find_meeting({subscript}, index, {subscript}, index, apart))) {
      return true;
    }
  }
  return false;
}

/// Each contested array, with an example.
std::vector<std::pair<Expr, std::string>> races_in(const Loop& loop, int most_tried) {
  std::vector<std::pair<Expr, std::string>> races;
  if (loop.index.extent().is_filled_with(1)) return races;
  const Indices apart = indices_from(loop);
  for (const References& references : references_in(loop.body)) {
    if (!references.is_written() || is_partitioned(references, loop.index, apart)) continue;
    const Party party{references.all, loop.index};
    if (auto example = find_conflict(party, party, apart, most_tried)) {
      races.emplace_back(references.array, std::move(*example));
    }
  }
  return races;
}

enum class Level : std::uint8_t { device, group, work_item };

void require(bool holds, const std::string& fault) {
  if (!holds) throw InputError(fault);
}

void check(const Block& block, Level level);

void check(const Loop& loop, Level level) {
  const std::string name = fmt::format("the loop over '{}'", loop.index.name());
  if (!is_concurrent(loop)) {
    require(level != Level::device, name + " must lie in a loop of groups or of work-items");
    check(loop.body, level);
    return;
  }
  const bool is_group = loop.role == Loop::Role::group;
  require(level == Level::device || (level == Level::group && !is_group),
          name + " must be perfectly nested in the concurrent loops around it");
  for (const Loop* each = &loop;; each = &std::get<Loop>(each->body.front())) {
    require(is_rectangular(*each),
            name + " is concurrent, so extents in its nest may depend on sizes only");
    require_no_race(*each);
    if (each == &innermost(loop)) break;
  }
  check(innermost(loop).body, is_group ? Level::group : Level::work_item);
}

void check(const Block& block, Level level) {
  for (const Statement& statement : block) {
    if (const auto* loop = std::get_if<Loop>(&statement)) check(*loop, level);
    if (const auto* store = std::get_if<Store>(&statement);
        store != nullptr && level != Level::work_item) {
      throw InputError(
          fmt::format("a race: every work-item would write {}, which lies in no loop of work-items",
                      gem::describe(store->target)));
    }
    if (const auto* barrier = std::get_if<Barrier>(&statement)) {
      require(level != Level::work_item,
              "a barrier lies in a loop of work-items, where only some may reach it");
      require((barrier->scope == Barrier::Scope::local) == (level == Level::group),
              "a local barrier must lie in a loop of groups, and a global one between two");
    }
  }
}

}  // namespace

bool References::is_written() const { return std::ranges::any_of(all, &Reference::writes); }

std::vector<References> references_in(const Block& block) {
  const gem::ExprSet privates = allocated_in(block);
  std::vector<References> result;
  gem::ExprMap<std::size_t> positions;
  std::array<gem::ExprSet, 3> seen;  // By the mode, with reads first.
  const auto add = [&](const Reference& reference) {
    const Expr& array = gem::array_of(reference.access);
    if (array.op() == Op::literal || privates.contains(array) ||
        !seen.at(int{reference.writes} + int{reference.is_atomic})
             .insert(reference.access)
             .second) {
      return;
    }
    const auto [position, is_new] = positions.emplace(array, result.size());
    if (is_new) result.push_back({array, {}});
    result[position->second].all.push_back(reference);
  };
  for_each_statement(block, [&](const Statement& statement) {
    const auto* store = std::get_if<Store>(&statement);
    if (store != nullptr) add({store->target, true, store->mode == Store::Mode::atomic_add});
    for (const Expr& load : store != nullptr ? loads_of(*store) : effects_of(statement).reads) {
      add({load});
    }
  });
  return result;
}

std::optional<std::string> find_conflict(const Party& first, const Party& second,
                                         const Indices& apart, int most_tried) {
  for (const Reference& a : first.references) {
    for (const Reference& b : second.references) {
      if ((!a.writes && !b.writes) || (a.is_atomic && b.is_atomic)) continue;
      const auto example = --most_tried < 0 ? ""
                                            : find_meeting(subscripts(a.access), first.who,
                                                           subscripts(b.access), second.who, apart);
      if (!example) continue;
      const auto words = [](const Reference& r) {
        return (r.writes ? "write " : "read ") + gem::describe(r.access);
      };
      return fmt::format("one may {} where another may {}{}{}", words(a), words(b),
                         example->empty() ? "" : ": for example where ", *example);
    }
  }
  return std::nullopt;
}

Exprs contested_in(const Loop& loop) {
  constexpr int most_tried = 300;
  Exprs arrays;
  for (const auto& race : races_in(loop, most_tried)) arrays.push_back(race.first);
  return arrays;
}

void require_no_race(const Loop& loop) {
  for (const auto& race : races_in(loop, std::numeric_limits<int>::max())) {
    throw InputError(fmt::format("a race between the iterations of the loop over '{}': {}",
                                 loop.index.name(), race.second));
  }
}

void check_races(const Kernel& kernel) { check(kernel.body, Level::device); }

}  // namespace gemcut::impero
