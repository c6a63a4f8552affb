// Turns small temporary arrays into scalars, and unrolls the short loops that stand in the way.
#include <algorithm>

#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/copy_body.hpp>
#include <gemcut/impero/cost.hpp>
#include <gemcut/impero/memory/promote_arrays.hpp>

namespace gemcut::impero {
namespace {

constexpr std::int64_t most_entries = 24;
/// Of the statements and operations that unrolling one loop writes out.
constexpr double most_written = 100;

bool is_short(const Loop& loop) {
  const auto extent = loop.index.extent().as_integer();
  const auto size = [](const Store& store) { return 1 + operations_of(store); };
  return extent && std::ranges::none_of(loop.body, is_loop) &&
         double(*extent) * total_over_runs(loop.body, size) <= most_written;
}

/// Takes out of `arrays` those with a subscript that is neither a number nor `unrollable`.
void rule_out(const Block& block, const Expr& unrollable, gem::ExprSet& arrays) {
  for (const Statement& statement : block) {
    if (const auto* loop = std::get_if<Loop>(&statement)) {
      rule_out(loop->body, is_short(*loop) ? Expr{loop->index} : Expr{}, arrays);
    }
    const auto* store = std::get_if<Store>(&statement);
    for (const Expr& access : store != nullptr ? accesses_of(*store) : Exprs{}) {
      if (access.op() != gem::Op::indexed || !arrays.contains(access.operand(0))) continue;
      const Expr& subscript = access.operand(1);
      if (gem::may_be_out_of_bounds(access) || (!subscript.number() && subscript != unrollable)) {
        arrays.erase(access.operand(0));
      }
    }
  }
}

class Promoter {
 public:
  explicit Promoter(Kernel& kernel) : kernel_(kernel) {
    for_each<Allocate>(kernel.body, [&](const Allocate& allocate) {
      const gem::Shape& shape = allocate.array.shape();
      if (shape.size() == 1 &&
          shape.front().as_integer().value_or(most_entries + 1) <= most_entries) {
        arrays_.insert(allocate.array);
      }
    });
    rule_out(kernel.body, {}, arrays_);
  }

  void run() {
    kernel_.body = expanded(std::move(kernel_.body));
    map_accesses(kernel_.body, [&](const Expr& access) {
      const auto found = scalars_.find(gem::array_of(access));
      return found == scalars_.end() ? access : found->second.at(*access.operand(1).as_integer());
    });
  }

 private:
  bool steps_through_one(const Loop& loop) const {
    bool found = false;
    for_each<Store>(loop.body, [&](const Store& store) {
      found = found || std::ranges::any_of(accesses_of(store), [&](const Expr& access) {
                return arrays_.contains(gem::array_of(access)) && access.depends_on(loop.index);
              });
    });
    return found;
  }

  Block expanded(Block block) {
    Block result;
    for (Statement& statement : block) {
      const auto* allocate = std::get_if<Allocate>(&statement);
      if (allocate != nullptr && arrays_.contains(allocate->array)) {
        const Expr& array = allocate->array;
        for (std::int64_t k = 0; k < *array.shape().front().as_integer(); ++k) {
          const Expr scalar = kernel_.new_temporary(array.symbol().name, {}, array.dtype());
          result.emplace_back(
              Allocate{scalars_[array].emplace_back(scalar), Allocate::Space::registers});
        }
        continue;
      }
      auto* loop = std::get_if<Loop>(&statement);
      if (loop != nullptr && is_short(*loop) && steps_through_one(*loop)) {
        unroll(*loop, result);
        continue;
      }
      if (loop != nullptr) loop->body = expanded(std::move(loop->body));
      result.push_back(std::move(statement));
    }
    return result;
  }

  /// The copies have arrays of their own, which stay arrays.
  void unroll(const Loop& loop, Block& result) {
    for (std::int64_t k = 0; k < *loop.index.extent().as_integer(); ++k) {
      append(result, copy_body(loop, k, kernel_));
    }
  }

  Kernel& kernel_;
  gem::ExprSet arrays_;
  gem::ExprMap<Exprs> scalars_;
};

}  // namespace

Kernel promote_arrays(Kernel kernel) {
  Promoter{kernel}.run();
  return kernel;
}

}  // namespace gemcut::impero
