// Cuts a block into perfect nests of work-item loops.
#include <algorithm>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/device/distribute.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/races.hpp>
#include <gemcut/impero/rewrite.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {
namespace {

using Role = Loop::Role;

bool is_race_free(const Loop& nest) {
  return contested_in(nest).empty() &&
         (&innermost(nest) == &nest || is_race_free(std::get<Loop>(nest.body.front())));
}

/// Joins neighbours over the same indices, where no work-item needs what another has computed.
Block fused(Block nests) {
  Block result;
  for (Statement& statement : nests) {
    const Loop& next = std::get<Loop>(statement);
    Loop* last = result.empty() ? nullptr : &std::get<Loop>(result.back());
    if (last != nullptr && is_concurrent(*last) && is_concurrent(next) &&
        std::ranges::is_permutation(indices_of(*last), indices_of(next))) {
      Loop both = *last;
      append(innermost(both).body, innermost(next).body);
      if (is_race_free(both)) {
        *last = std::move(both);
        continue;
      }
    }
    result.push_back(std::move(statement));
  }
  return result;
}

/// The axes that say which work-item an entry belongs to, if each belongs to one.
std::optional<std::vector<bool>> owning_axes(const References& references, const Indices& nest) {
  std::vector<bool> owns(references.array.shape().size());
  for (const Index& index : nest) {
    bool found = index.extent().is_filled_with(1);
    for (std::size_t axis = 0; axis < owns.size(); ++axis) {
      const auto has_it = [&](const Reference& r) { return r.access.operand(axis + 1) == index; };
      if (std::ranges::all_of(references.all, has_it)) found = owns[axis] = true;
    }
    if (!found) return std::nullopt;
  }
  return owns;
}

Exprs without_axes(std::span<const Expr> parts, const std::vector<bool>& dropped) {
  Exprs kept;
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    if (!dropped[axis]) kept.push_back(parts[axis]);
  }
  return kept;
}

/// Moves into a nest those of `candidates` whose entries each stay with one work-item.
void privatise(Loop& nest, gem::ExprSet& candidates) {
  Block& body = innermost(nest).body;
  Block allocations;
  gem::ExprMap<std::pair<Expr, std::vector<bool>>> shrunk;
  for (const References& references : references_in(body)) {
    const Expr& array = references.array;
    const auto axes =
        candidates.contains(array) ? owning_axes(references, indices_of(nest)) : std::nullopt;
    if (!axes) continue;
    candidates.erase(array);
    const Expr own = reshaped(array, without_axes(array.shape(), *axes));
    allocations.emplace_back(
        Allocate{own, own.is_scalar() ? Allocate::Space::registers : Allocate::Space::stack});
    if (own != array) shrunk.emplace(array, std::pair{own, *axes});
  }
  rewrite_in(body, [&](const Expr& node) {
    const auto found = is_access(node) ? shrunk.find(gem::array_of(node)) : shrunk.end();
    if (found == shrunk.end()) return node;
    return gem::indexed(found->second.first,
                        without_axes(gem::subscripts_of(node), found->second.second));
  });
  body.insert(body.begin(), allocations.begin(), allocations.end());
}

class Distributor {
 public:
  explicit Distributor(const Spreading& spreading) : spreading_(spreading) {}

  Block run(Block block) {
    cut(std::move(block), {});
    expand_in(nests_, expansions_);
    nests_ = fused(std::move(nests_));

    gem::ExprMap<int> users;
    for (const Statement& nest : nests_) {
      for (const Expr& array : arrays_used_in({nest})) ++users[array];
    }
    gem::ExprSet unplaced;
    for (const Expr& array : arrays_) {
      if (users[array] == 1) unplaced.insert(array);
    }
    for (Statement& nest : nests_) {
      if (is_concurrent(std::get<Loop>(nest))) privatise(std::get<Loop>(nest), unplaced);
    }

    Block result;
    gem::ExprMap<Expansion> boxed;
    for (Expr array : arrays_) {
      if (users[array] < 2 && !unplaced.contains(array)) continue;
      if (array.is_scalar()) array = (boxed[array] = {reshaped(array, {1}), {0}}).array;
      result.emplace_back(Allocate{array});
    }
    expand_in(nests_, boxed);
    append(result, std::move(nests_));
    return result;
  }

 private:
  /// Which of the statements are loops to be spread.
  std::vector<bool> choose(Block& block, const Indices& outer) const {
    std::vector<bool> chosen;
    for (const Statement& statement : block) {
      chosen.push_back(is_loop(statement));
    }
    const auto is_worthwhile = [&] {
      double weight = 0;
      for (std::size_t k = 0; k < block.size(); ++k) {
        weight += chosen[k] ? weight_of({block[k]}) : 0;
      }
      return outer.empty() ||
             (weight > 0 && spreading_.cuts(block, outer, weight / weight_of(block)));
    };
    // The first test spares most of the search for races.
    if (!is_worthwhile()) return {};
    for (std::size_t k = 0; k < block.size(); ++k) {
      auto* loop = std::get_if<Loop>(&block[k]);
      chosen[k] = loop != nullptr && is_rectangular(*loop) && spreading_.spreads(*loop, outer);
    }
    return is_worthwhile() ? chosen : std::vector<bool>{};
  }

  /// The loop around the nests of its body, if one of them is worth the barriers.
  std::optional<Loop> entered(const Loop& loop) const {
    if (!spreading_.enters_serial_loops || !is_rectangular(loop)) return std::nullopt;

    Loop result{loop.index, distribute(loop.body, spreading_)};
    bool is_wide = false;
    for_each<Loop>(result.body, [&](const Loop& nest) {
      is_wide =
          is_wide || (is_concurrent(nest) && gem::expected_volume(indices_of(nest)) >= warp_size);
    });
    return is_wide ? std::optional{std::move(result)} : std::nullopt;
  }

  void cut(Block block, const Indices& outer) {
    const std::vector<bool> chosen = choose(block, outer);
    Block rest;
    const auto close = [&] {
      if (!rest.empty()) {
        nests_.emplace_back(nest_of(outer, std::exchange(rest, {}), Role::work_item));
      }
    };
    if (chosen.empty()) rest = std::exchange(block, {});
    for (std::size_t k = 0; k < block.size(); ++k) {
      auto* loop = std::get_if<Loop>(&block[k]);
      if (const auto* allocate = std::get_if<Allocate>(&block[k])) {
        const Expansion expansion = expansion_of(allocate->array, outer);
        if (!outer.empty()) expansions_.emplace(allocate->array, expansion);
        arrays_.push_back(expansion.array);
      } else if (chosen[k]) {
        close();
        cut(std::move(loop->body), gem::concatenate(outer, {loop->index}));
      } else if (auto around = loop != nullptr && outer.empty() ? entered(*loop) : std::nullopt) {
        close();
        nests_.emplace_back(std::move(*around));
      } else if (!std::holds_alternative<Comment>(block[k])) {
        rest.push_back(std::move(block[k]));
      }
    }
    close();
  }

  const Spreading& spreading_;
  Block nests_;
  Exprs arrays_;
  gem::ExprMap<Expansion> expansions_;
};

}  // namespace

Block distribute(Block block, const Spreading& spreading) {
  return Distributor{spreading}.run(std::move(block));
}

std::optional<WorkGroups::Role> role_for(const Index& index, const WorkGroups& choice) {
  const auto found = choice.roles.find(index.name());
  return found == choice.roles.end() ? std::nullopt : std::optional{found->second};
}

bool holds_tagged_loop(const Block& block, const WorkGroups& choice) {
  return std::ranges::any_of(indices_in(block), [&](const Index& index) {
    return role_for(index, choice).value_or(WorkGroups::Role::serial) != WorkGroups::Role::serial;
  });
}

}  // namespace gemcut::impero
