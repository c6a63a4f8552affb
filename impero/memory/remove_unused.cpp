// Drops the temporaries that nothing reads. A temporary's stores all stand before its last load, so
// one sweep from the end finds them.
#include <algorithm>

#include <gemcut/gem/subscript.hpp>
#include <gemcut/impero/calls.hpp>
#include <gemcut/impero/memory/remove_unused.hpp>

namespace gemcut::impero {
namespace {

void sweep(Block& block, gem::ExprSet& read) {
  Block kept;
  for (auto statement = block.rbegin(); statement != block.rend(); ++statement) {
    if (const auto* store = std::get_if<Store>(&*statement)) {
      const Expr& array = gem::array_of(store->target);
      if (is_temporary(array) && !read.contains(array) && !is_call(*store)) continue;
      for (const Expr& load : loads_of(*store)) read.insert(gem::array_of(load));
    } else if (const auto* allocate = std::get_if<Allocate>(&*statement)) {
      if (!read.contains(allocate->array)) continue;
    } else if (auto* loop = std::get_if<Loop>(&*statement)) {
      sweep(loop->body, read);
      if (loop->body.empty()) continue;
      for (const Expr& load : effects_of(*statement).reads) read.insert(gem::array_of(load));
    }
    kept.push_back(std::move(*statement));
  }
  std::ranges::reverse(kept);
  block = std::move(kept);
}

}  // namespace

Kernel remove_unused(Kernel kernel) {
  gem::ExprSet read;
  sweep(kernel.body, read);
  return kernel;
}

}  // namespace gemcut::impero
