// Adds up the lanes of several vectors at once.
#include <span>

#include <gemcut/gem/subscript.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/vector/add_lanes.hpp>
#include <gemcut/impero/vector/shuffles.hpp>

namespace gemcut::impero {
namespace {

Expr pairwise_sum(const Expr& vector, std::int64_t first, std::int64_t count) {
  if (count == 1) return vector(first);
  return pairwise_sum(vector, first, count / 2) +
         pairwise_sum(vector, first + count / 2, count - count / 2);
}

class LaneAdder {
 public:
  explicit LaneAdder(Kernel& kernel) : kernel_(kernel) {}

  Block rewrite(Block block) {
    Block result;
    for (auto next = block.begin(); next != block.end();) {
      const auto first = vector_in(*next);
      if (!first) {
        note(*next);
        result.push_back(std::move(*next++));
        continue;
      }
      const std::int64_t width = *first->shape().front().as_integer();
      const Lanes lanes{Index{width, "l"}, int(width)};
      std::vector<Store> stores;
      Exprs vectors;
      for (; next != block.end() && std::ssize(vectors) < width; ++next) {
        const auto vector = vector_in(*next);
        if (!vector || vector->shape() != first->shape() || vector->dtype() != first->dtype()) {
          break;
        }
        vectors.push_back((*vector)(lanes.index));
        stores.push_back(std::get<Store>(*next));
      }
      const Expr sums = Shuffler{kernel_, result, lanes}.sums_of_lanes(vectors);
      for (std::size_t k = 0; k < stores.size(); ++k) {
        result.emplace_back(Store{stores[k].target, sums(k), stores[k].mode});
      }
    }
    return result;
  }

 private:
  void note(Statement& statement) {
    if (auto* loop = std::get_if<Loop>(&statement)) loop->body = rewrite(std::move(loop->body));
    const auto* allocate = std::get_if<Allocate>(&statement);
    if (allocate != nullptr && allocate->space == Allocate::Space::registers &&
        !allocate->array.is_scalar()) {
      registers_.insert(allocate->array);
    }
  }

  /// The register of which a statement adds up all the lanes.
  std::optional<Expr> vector_in(const Statement& statement) const {
    const auto* store = std::get_if<Store>(&statement);
    if (store == nullptr || store->lanes || store->value.op() != gem::Op::add) return std::nullopt;
    const Expr* term = &store->value;
    while (term->op() == gem::Op::add) term = &term->operand(0);
    const Expr& vector = gem::array_of(*term);
    if (!registers_.contains(vector) ||
        store->value != sum_of_lanes(vector, *vector.shape().front().as_integer())) {
      return std::nullopt;
    }
    return vector;
  }

  Kernel& kernel_;
  gem::ExprSet registers_;
};

}  // namespace

Expr sum_of_lanes(const Expr& vector, std::int64_t count) { return pairwise_sum(vector, 0, count); }

Kernel add_lanes(Kernel kernel) {
  for (Statement& statement : kernel.body) {
    auto* nest = std::get_if<Loop>(&statement);
    if (nest != nullptr && holds_run_time_extent(*nest)) {
      nest->body = LaneAdder{kernel}.rewrite(std::move(nest->body));
    }
  }
  return kernel;
}

}  // namespace gemcut::impero
