// Keeps a work-item's own arrays in registers.
#include <algorithm>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/impero/device/mark_unrolled.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/races.hpp>

namespace gemcut::impero {
namespace {

bool steps_through(const gem::ExprSet& arrays, const Loop& loop) {
  bool steps = false;
  for_each<Store>(loop.body, [&](const Store& store) {
    steps = steps || std::ranges::any_of(accesses_of(store), [&](const Expr& access) {
              return arrays.contains(gem::array_of(access)) && access.depends_on(loop.index);
            });
  });
  return steps;
}

bool is_long_loop(const Statement& statement) {
  constexpr double shortest = 16;
  const auto* loop = std::get_if<Loop>(&statement);
  return loop != nullptr && loop->role == Loop::Role::serial && is_rectangular(*loop) &&
         gem::expected_extent(loop->index) >= shortest;
}

/// Whether it holds a long loop, and its iterations write only private entries of their own.
bool may_go_inside(const Loop& loop, const gem::ExprSet& privates) {
  const auto allocates = [](const Statement& s) { return std::holds_alternative<Allocate>(s); };
  const auto is_shared_output = [&](const References& references) {
    return references.is_written() && !privates.contains(references.array);
  };
  return std::ranges::any_of(loop.body, is_long_loop) &&
         std::ranges::none_of(loop.body, allocates) &&
         std::ranges::none_of(references_in(loop.body), is_shared_output) &&
         contested_in(loop).empty();
}

/// A copy of the loop around each of its statements, or inside those that are long loops.
Block moved_inside(Loop loop) {
  Block statements = std::exchange(loop.body, {});
  for (Statement& statement : statements) {
    Loop copy = loop;
    if (is_long_loop(statement)) {
      Block& body = std::get<Loop>(statement).body;
      copy.body = std::exchange(body, {});
      body.emplace_back(std::move(copy));
    } else {
      copy.body.push_back(std::move(statement));
      statement = std::move(copy);
    }
  }
  return statements;
}

void unroll_for(const gem::ExprSet& privates, Block& block) {
  constexpr double most_written = 4000;
  for (Statement& statement : std::exchange(block, {})) {
    auto* loop = std::get_if<Loop>(&statement);
    if (loop != nullptr) unroll_for(privates, loop->body);
    if (loop != nullptr && loop->index.extent().number() && steps_through(privates, *loop) &&
        weight_of({*loop}) <= most_written) {
      loop->role = Loop::Role::unrolled;
      if (may_go_inside(*loop, privates)) {
        append(block, moved_inside(std::move(*loop)));
        continue;
      }
    }
    block.push_back(std::move(statement));
  }
}

}  // namespace

Kernel mark_unrolled(Kernel kernel) {
  for_each<Loop>(kernel.body, [](Loop& loop) {
    if (loop.role != Loop::Role::work_item || &innermost(loop) != &loop) return;
    unroll_for(allocated_in(loop.body), loop.body);
  });
  return kernel;
}

}  // namespace gemcut::impero
