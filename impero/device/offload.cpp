// Cuts a kernel into regions that a device runs one after another.
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/offload.hpp>
#include <gemcut/impero/loops/parallel.hpp>
#include <gemcut/impero/rewrite.hpp>

namespace gemcut::impero {
namespace {

bool deserves_a_region(const Loop& loop) {
  constexpr double least_work = 1e3;
  const auto work = work_of(loop).number();
  return (!work || gem::as_double(*work) >= least_work) && is_rectangular(loop) &&
         is_parallel(loop);
}

struct Regions {
  std::vector<Loop> loops;
  std::vector<Allocate> temporaries;
};

Regions cut(Block block) {
  Regions regions;
  bool is_open = false;  // Whether the last region is serial.
  for (Statement& statement : block) {
    auto* loop = std::get_if<Loop>(&statement);
    if (const auto* allocate = std::get_if<Allocate>(&statement)) {
      regions.temporaries.push_back(*allocate);
    } else if (loop != nullptr && deserves_a_region(*loop)) {
      regions.loops.push_back({loop->index, std::move(loop->body), Loop::Role::work_item});
      is_open = false;
    } else if (!std::holds_alternative<Comment>(statement)) {
      if (!std::exchange(is_open, true)) {
        regions.loops.push_back({Index{1, "once"}, {}, Loop::Role::work_item});
      }
      regions.loops.back().body.push_back(std::move(statement));
    }
  }
  return regions;
}

/// For each array, the one serial region that uses it, or else null.
gem::ExprMap<Loop*> find_owners(std::vector<Loop>& regions) {
  gem::ExprMap<Loop*> owners;
  for (Loop& region : regions) {
    Loop* owner = region.index.extent().is_filled_with(1) ? &region : nullptr;
    for (const Expr& array : arrays_used_in(region.body)) {
      if (!owners.emplace(array, owner).second) owners[array] = nullptr;
    }
  }
  return owners;
}

}  // namespace

Kernel split_into_regions(Kernel kernel) {
  auto [regions, temporaries] = cut(std::exchange(kernel.body, {}));
  gem::ExprMap<Loop*> owners = find_owners(regions);
  std::unordered_map<Loop*, Block> locals;
  gem::ExprMap<Expr> boxed;  // Scalars that cross from region to region, as arrays of one entry.
  for (const Allocate& allocate : temporaries) {
    const Expr& array = allocate.array;
    if (Loop* owner = owners[array]) {
      locals[owner].emplace_back(allocate);
    } else {
      kernel.body.emplace_back(
          Allocate{array.is_scalar() ? boxed[array] = reshaped(array, {1}) : array});
    }
  }
  for (Loop& region : regions) {
    append(locals[&region], std::move(region.body));
    region.body = std::move(locals[&region]);
    kernel.body.emplace_back(std::move(region));
  }
  rewrite_in(kernel.body, [&](const Expr& access) {
    const auto found = boxed.find(access);
    return found == boxed.end() ? access : found->second(0);
  });
  return kernel;
}

}  // namespace gemcut::impero
