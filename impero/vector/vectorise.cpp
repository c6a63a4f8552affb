// Picks the vector loops by an estimate of the instructions that each choice would run.
#include <algorithm>
#include <cmath>
#include <limits>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/copy_body.hpp>
#include <gemcut/impero/cost.hpp>
#include <gemcut/impero/dependence.hpp>
#include <gemcut/impero/memory/placement.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/vector/vector_layout.hpp>
#include <gemcut/impero/vector/vectorise.hpp>

namespace gemcut::impero {
namespace {

constexpr double access_cost = 0.5;

struct Plan {
  double cost = 0;
  std::vector<Loop*> vector_loops;
};

double scalar_cost(const Store& store) {
  const auto in_memory = [](const Expr& access) { return access.op() == gem::Op::indexed; };
  return operations_of(store) +
         access_cost * double(std::ranges::count_if(accesses_of(store), in_memory));
}

/// Whether a value needs integers or booleans that vary along `index`, other than as subscripts.
/// Those are computed lane by lane.
bool counts_with(const Expr& value, const Index& index) {
  return std::ranges::any_of(gem::post_order({value}, std::not_fn(is_access)),
                             [&](const Expr& node) {
                               return node.depends_on(index) && !is_real(node.dtype()) &&
                                      (is_integer(node.dtype()) || is_access(node));
                             });
}

bool has_vector_loop(const Loop& nest) {
  bool found = false;
  for_each<Loop>(nest.body,
                 [&](const Loop& loop) { found = found || loop.role == Loop::Role::vector; });
  return found;
}

class Vectoriser {
 public:
  explicit Vectoriser(const Target& target, bool is_exact = false)
      : target_(target), is_exact_(is_exact) {}

  void choose(Loop& nest) {
    is_exact_ = holds_run_time_extent(nest);
    for (Loop* loop : plan(nest).vector_loops) {
      loop->role = Loop::Role::vector;
      loop->lanes = lanes_for(*loop);
      claim_axes(*loop, axes_);
    }
  }

  /// The nest as whole vectors and then the rest, if the rest would leave most lanes idle and does
  /// better with another loop in them.
  Block peeled(Loop nest, Kernel& kernel) const {
    const std::int64_t extent = nest.index.extent().as_integer().value_or(0);
    const int lanes = lanes_for(nest);
    const std::int64_t rest = lanes > 1 ? extent % lanes : 0;

    if (extent < lanes || rest == 0 || holds_run_time_extent(nest) || 2 * rest > lanes ||
        std::ranges::none_of(nest.body, is_loop) || dependence_of(nest) != Dependence::none) {
      return {std::move(nest)};
    }
    const auto part = [&](std::int64_t start, std::int64_t count) {
      const Index index{count, nest.index.name()};
      return Loop{index, copy_body(nest, Expr{start} + index, kernel)};
    };
    Loop head = part(0, extent - rest);
    Loop tail = part(extent - rest, rest);
    constexpr double worthwhile = 0.9;
    if (plan(head).cost + plan(tail).cost >= worthwhile * plan(nest).cost) return {std::move(nest)};
    return {std::move(head), std::move(tail)};
  }

  const VectorAxes& axes() const { return axes_; }

  Plan plan(Loop& loop) const {
    Plan inside;
    for (Statement& statement : loop.body) {
      if (const auto* store = std::get_if<Store>(&statement)) inside.cost += scalar_cost(*store);
      if (auto* inner = std::get_if<Loop>(&statement)) {
        const Plan part = plan(*inner);
        inside.cost += part.cost;
        inside.vector_loops.append_range(part.vector_loops);
      }
    }
    inside.cost *= gem::expected_extent(loop.index);
    const double cost = vector_cost(loop);
    return cost < inside.cost ? Plan{cost, {&loop}} : inside;
  }

  /// The narrowest vector that holds the whole loop, or else the widest. Where no lane may be idle,
  /// the widest that the loop fills.
  int lanes_for(const Loop& loop) const {
    constexpr int narrowest_bytes = 16;
    int bytes = 0;
    for_each<Store>(loop.body, [&](const Store& store) {
      if (is_real(store.target.dtype())) {
        bytes = std::max(bytes, int(size_of(store.target.dtype())));
      }
    });
    if (bytes == 0) return 1;
    int lanes = target_.vector_bytes / bytes;
    const double extent = gem::expected_extent(loop.index);
    while (lanes * bytes > narrowest_bytes && (is_exact_ ? lanes > extent : lanes >= 2 * extent)) {
      lanes /= 2;
    }
    return lanes;
  }

  double vector_cost(const Loop& loop) const {
    const int lanes = lanes_for(loop);
    const double extent = gem::expected_extent(loop.index);
    // A loop of run-time extent is written out again for its remainder.
    constexpr std::size_t longest_repeated = 8192;
    if (lanes < 2 || extent < 2 ||
        (has_run_time_extent(loop) && loop.body.size() > longest_repeated) ||
        dependence_of(loop) == Dependence::ordered) {
      return std::numeric_limits<double>::infinity();
    }
    // Each lane has its own copy of the loop's arrays.
    if (2 * lanes * stack_bytes(loop.body) > double(target_.stack_bytes)) {
      return std::numeric_limits<double>::infinity();
    }
    const double vectors = std::ceil(extent / lanes);
    const double active = extent / vectors;
    const gem::ExprSet privates = allocated_in(loop.body);
    const Exprs sums = running_sums(loop);
    const double each = total_over_runs(loop.body, [&](const Store& store) {
      if (!is_real(store.target.dtype())) return active * scalar_cost(store);
      double cost = operations_of(store);
      if (is_exact_ && counts_with(store.value, loop.index)) cost += active * scalar_cost(store);
      for (const Expr& access : accesses_of(store)) {
        if (privates.contains(gem::array_of(access))) {
          cost += access.op() == gem::Op::indexed ? access_cost : 0;
        } else if (access.depends_on(loop.index)) {
          cost += memory_cost(access, access == store.target, loop.index, active);
        } else if (access == store.target && !std::ranges::contains(sums, access)) {
          cost += 2 * active;
        } else if (access.op() == gem::Op::indexed) {
          cost += access_cost;
        }
      }
      return cost;
    });
    constexpr double shuffling_lanes = 6;  // See `add_lanes`.
    const double adding_lanes = is_exact_ ? shuffling_lanes : 2 * std::min(extent, 2.0 * lanes);
    return vectors * each + adding_lanes * double(sums.size());
  }

 private:
  double memory_cost(const Expr& access, bool is_store, const Index& index, double active) const {
    const Expr& array = gem::array_of(access);
    if (gem::is_table(access)) return access_cost;
    if (is_temporary(array)) {
      const auto axis = axis_along(access, index);
      const auto claimed = axes_.find(array);
      if (axis && (claimed == axes_.end() || claimed->second == *axis)) return access_cost;
      return 1.5 * active;
    }
    const auto stride = gem::stride(gem::flat_offset(access), index);
    if (stride == 1) return access_cost;
    // Stores with a short stride tend to interleave with their neighbours into whole vectors.
    constexpr std::int64_t longest_interleaved = 4;
    if (is_store && stride > 1 && stride <= longest_interleaved) return double(*stride);
    return 1.5 * active;
  }

  const Target& target_;
  bool is_exact_;  ///< Whether the nest has a run-time extent, and so gets no idle lanes.
  VectorAxes axes_;
};

}  // namespace

Kernel vectorise(Kernel kernel, const Target& target) {
  Vectoriser vectoriser{target};
  for (Statement& statement : std::exchange(kernel.body, {})) {
    auto* nest = std::get_if<Loop>(&statement);
    append(kernel.body, nest != nullptr ? vectoriser.peeled(std::move(*nest), kernel)
                                        : Block{std::move(statement)});
  }
  // The nests with the most work choose first, and so decide the layout of what they share.
  std::vector<std::pair<double, Loop*>> nests;
  Exprs settled;
  for (Statement& statement : kernel.body) {
    auto* loop = std::get_if<Loop>(&statement);
    if (loop != nullptr && has_vector_loop(*loop)) {
      settled.append_range(arrays_used_in(loop->body));
    } else if (loop != nullptr) {
      nests.emplace_back(
          gem::expected_extent(loop->index) * total_over_runs(loop->body, scalar_cost), loop);
    }
  }
  std::ranges::stable_sort(nests, std::greater{}, &std::pair<double, Loop*>::first);
  for (const auto& nest : nests) vectoriser.choose(*nest.second);
  VectorAxes axes = vectoriser.axes();
  for (const Expr& array : settled) axes.erase(array);
  lay_out_for_vectors(kernel, std::move(axes));
  return kernel;
}

double least_cost(Loop nest, const Target& target) {
  return Vectoriser{target, true}.plan(nest).cost;
}

double vector_cost(const Loop& nest, const Target& target) {
  return Vectoriser{target, true}.vector_cost(nest);
}

}  // namespace gemcut::impero
