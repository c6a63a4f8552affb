// Gives each array of a GPU's sub-kernels its memory.
#include <algorithm>
#include <cmath>
#include <map>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/device/device_memory.hpp>
#include <gemcut/impero/device/local_layout.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/memory/liveness.hpp>
#include <gemcut/impero/rewrite.hpp>

namespace gemcut::impero {
namespace {

using Space = Allocate::Space;

double bytes_of(const Expr& array) {
  return gem::constant_size(array.shape()) ? constant_factor(array) * double(size_of(array.dtype()))
                                           : HUGE_VAL;
}

double padded_bytes(const Expr& array) {
  return double(padded_entries(array)) * double(size_of(array.dtype()));
}

using Measure = double (*)(const Expr& array);

struct Buffer {
  Lifetimes arrays;
  double bytes = 0;
};

std::vector<Buffer> buffers_for(const Lifetimes& arrays, Measure measure, bool reuse = true) {
  std::map<std::pair<gem::DType, std::size_t>, Lifetimes> families;
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    families[{arrays[k].array.dtype(), reuse ? 0 : k}].push_back(arrays[k]);
  }
  std::vector<Buffer> buffers;
  for (const auto& family : families) {
    for (Lifetimes& group : share_buffers(family.second)) {
      Buffer& buffer = buffers.emplace_back(Buffer{std::move(group)});
      for (const Lifetime& each : buffer.arrays) {
        buffer.bytes = std::max(buffer.bytes, measure(each.array));
      }
    }
  }
  return buffers;
}

double total_of(const std::vector<Buffer>& buffers) {
  double total = 0;
  for (const Buffer& buffer : buffers) total += buffer.bytes;
  return total;
}

Lifetimes shared_lifetimes(Block& block) {
  Lifetimes arrays = lifetimes_in(block);
  std::erase_if(arrays, [](const Lifetime& each) {
    return each.owner != nullptr || std::isinf(bytes_of(each.array));
  });
  return arrays;
}

void remove_allocations(Block& block, const gem::ExprMap<Expansion>& arrays) {
  std::erase_if(block, [&](Statement& statement) {
    if (auto* loop = std::get_if<Loop>(&statement)) remove_allocations(loop->body, arrays);
    const auto* allocate = std::get_if<Allocate>(&statement);
    return allocate != nullptr && arrays.contains(allocate->array);
  });
}

class GroupPlacer {
 public:
  GroupPlacer(Kernel& kernel, const GroupLimits& limits, bool reuse)
      : kernel_(kernel), limits_(limits), reuse_(reuse) {}

  void run() {
    for_each_nest(kernel_.body, [&](Loop& nest) {
      if (nest.role == Loop::Role::work_item) return place_private(nest, {});
      Block& body = innermost(nest).body;
      const Indices groups = indices_of(nest);
      place_local(body, groups);
      for_each_nest(body, [&](Loop& phase) { place_private(phase, groups); });
    });
    remove_allocations(kernel_.body, evicted_);
    expand_in(kernel_.body, evicted_);
    kernel_.body.insert(kernel_.body.begin(), global_.begin(), global_.end());
  }

 private:
  void evict(const Expr& array, const Indices& before, const Indices& after) {
    global_.emplace_back(Allocate{(evicted_[array] = expansion_of(array, before, after)).array});
  }

  /// The work-items' own axes go last, so that their accesses are coalesced.
  void place_private(Loop& nest, const Indices& groups) {
    Exprs arrays;
    for_each<Allocate>(nest.body, [&](const Allocate& allocate) {
      if (!allocate.array.is_scalar()) arrays.push_back(allocate.array);
    });
    std::ranges::stable_sort(arrays, {}, bytes_of);
    double bytes = 0;
    for (const Expr& array : arrays) {
      bytes += bytes_of(array);
      if (bytes > double(limits_.private_bytes)) evict(array, groups, indices_of(nest));
    }
  }

  void place_local(Block& body, const Indices& groups) {
    std::vector<Buffer> buffers = buffers_for(shared_lifetimes(body), padded_bytes, reuse_);
    std::ranges::stable_sort(buffers, {}, &Buffer::bytes);
    Block allocations;
    gem::ExprMap<Expr> homes;
    double bytes = 0;
    for (const Buffer& buffer : buffers) {
      constexpr double alignment = 8;
      bytes += std::ceil(buffer.bytes / alignment) * alignment;
      if (bytes > double(limits_.local_bytes)) break;
      const gem::DType dtype = buffer.arrays.front().array.dtype();
      const auto entries = static_cast<std::int64_t>(buffer.bytes / double(size_of(dtype)));
      const Expr memory =
          kernel_.new_temporary("shared", {std::max<std::int64_t>(entries, 1)}, dtype);
      allocations.emplace_back(Allocate{memory, Space::local});
      for (const Lifetime& each : buffer.arrays) homes.emplace(each.array, memory(0));
    }
    for (Allocate* allocate : shared_allocations(body)) {
      if (const auto home = homes.find(allocate->array); home != homes.end()) {
        *allocate = {allocate->array, Space::view, false, home->second};
      } else if (allocate->space == Space::stack) {
        evict(allocate->array, groups, {});
      }
    }
    body.insert(body.begin(), allocations.begin(), allocations.end());
  }

  Kernel& kernel_;
  const GroupLimits& limits_;
  bool reuse_;
  gem::ExprMap<Expansion> evicted_;
  Block global_;
};

}  // namespace

std::vector<Allocate*> shared_allocations(Block& block) {
  std::vector<Allocate*> found;
  for (Statement& statement : block) {
    if (auto* allocate = std::get_if<Allocate>(&statement)) found.push_back(allocate);
    if (auto* loop = std::get_if<Loop>(&statement); loop != nullptr && !is_concurrent(*loop)) {
      found.append_range(shared_allocations(loop->body));
    }
  }
  return found;
}

double local_bytes(Block& block) {
  return total_of(buffers_for(shared_lifetimes(block), padded_bytes));
}

double live_bytes(Block& block) { return total_of(buffers_for(lifetimes_in(block), bytes_of)); }

Kernel place_in_groups(Kernel kernel, const GroupLimits& limits, bool reuse) {
  GroupPlacer{kernel, limits, reuse}.run();
  return kernel;
}

gem::ExprSet uniform_tables(const Kernel& kernel, std::int64_t most_bytes) {
  Indices varying;
  gem::ExprSet divergent;
  Exprs tables;
  for_each<Loop>(kernel.body, [&](const Loop& loop) {
    if (loop.role == Loop::Role::work_item && !loop.index.extent().is_filled_with(1)) {
      varying.push_back(loop.index);
    }
  });
  for_each<Store>(kernel.body, [&](const Store& store) {
    for (const Expr& load : loads_of(store)) {
      if (gem::array_of(load).op() != gem::Op::literal) continue;
      tables.push_back(load.operand(0));
      if (gem::intersects(load.free_indices(), varying) || !gem::variables_in({load}).empty()) {
        divergent.insert(tables.back());
      }
    }
  });
  std::ranges::stable_sort(tables, {}, bytes_of);
  gem::ExprSet chosen;
  auto left = double(most_bytes);
  for (const Expr& table : tables) {
    constexpr double alignment = 8;
    if (divergent.contains(table) || chosen.contains(table)) continue;
    left -= bytes_of(table) + alignment;
    if (left >= 0) chosen.insert(table);
  }
  return chosen;
}

}  // namespace gemcut::impero
