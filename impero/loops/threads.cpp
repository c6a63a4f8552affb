// Shares the outermost parallel loops out among threads.
#include <gemcut/gem/scalar.hpp>
#include <gemcut/impero/loops/parallel.hpp>
#include <gemcut/impero/loops/threads.hpp>

namespace gemcut::impero {
namespace {

/// Says whether it has marked a loop.
bool mark(Block& block, double least_work) {
  bool marked = false;
  for (Statement& statement : block) {
    auto* loop = std::get_if<Loop>(&statement);
    if (loop == nullptr) continue;
    const Expr is_worthwhile = Expr{least_work} <= work_of(*loop);
    if (is_worthwhile.is_zero()) continue;
    // A short loop would leave threads idle, so it gives way to the loops inside it.
    constexpr std::int64_t long_enough = 16;
    const bool is_short = loop->index.extent().as_integer().value_or(long_enough) < long_enough;
    const bool parallel = is_parallel(*loop);
    if ((is_short || !parallel) && mark(loop->body, least_work)) {
      marked = true;
    } else if (parallel) {
      loop->role = Loop::Role::thread;
      loop->threaded_if = is_worthwhile;
      marked = true;
    }
  }
  return marked;
}

}  // namespace

Kernel mark_threads(Kernel kernel, double least_work) {
  if (mark(kernel.body, least_work)) {
    kernel.parameters.push_back({kernel.new_size("threads"), Parameter::Intent::threads});
  }
  return kernel;
}

}  // namespace gemcut::impero
