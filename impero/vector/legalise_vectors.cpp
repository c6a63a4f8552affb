// Reduces vector statements to what a processor has.
#include <algorithm>
#include <bit>
#include <map>

#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/passes/contraction.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/vector/legalise_vectors.hpp>
#include <gemcut/impero/vector/vector_layout.hpp>

namespace gemcut::impero {
namespace {

using gem::Op;

std::int64_t active(const Lanes& lanes) { return *lanes.index.extent().as_integer(); }

Expr in_lane(const Expr& expr, const Lanes& lanes, std::int64_t lane) {
  return gem::substitute(expr, {{lanes.index, lane}});
}

/// Scalar stores that wait to be merged: values by their offset along the last axis from a base.
struct Waiting {
  Store::Mode mode{};
  std::int64_t widest = 0;
  std::vector<std::pair<Expr, std::map<std::int64_t, Expr>>> rows;
};

Expr shifted(const Expr& access, const Expr& offset) {
  Exprs operands = access.operands();
  operands.back() = gem::Affine{operands.back() + offset}.to_expr();
  return gem::rebuild(access, operands);
}

class Legaliser {
 public:
  explicit Legaliser(Kernel& kernel) : kernel_(kernel), padded_(padded_arrays(kernel.body)) {}

  Block legalise(Block block) {
    Block out;
    Waiting waiting;
    for (Statement& statement : block) {
      auto* store = std::get_if<Store>(&statement);
      auto* loop = std::get_if<Loop>(&statement);
      if (loop != nullptr || (store != nullptr && conflicts(*store, waiting))) flush(waiting, out);
      if (loop != nullptr) loop->body = legalise(std::move(loop->body));
      if (store != nullptr && store->lanes) {
        legalise(*store, waiting, out);
      } else {
        out.push_back(std::move(statement));
      }
    }
    flush(waiting, out);
    return out;
  }

 private:
  Lanes full(std::int64_t width) {
    return {lane_indices_.try_emplace(width, width, "l").first->second, static_cast<int>(width)};
  }

  Lanes full(const Lanes& lanes) {
    return active(lanes) == lanes.width ? lanes : full(lanes.width);
  }

  /// The access over all lanes, if they are neighbours and the idle ones have room.
  std::optional<Expr> whole_vector(const Expr& access, const Lanes& lanes) {
    const Expr& array = gem::array_of(access);
    if (access.op() != Op::indexed || axis_along(access, lanes.index) != array.shape().size() - 1) {
      return std::nullopt;
    }
    if (active(lanes) == lanes.width) return access;
    if (array.op() != Op::literal && !padded_.contains(array)) return std::nullopt;
    Expr widened = gem::substitute(access, {{lanes.index, full(lanes.width).index}});
    if (!gem::plainly_in_bounds({array.shape().back()}, std::span{&widened.operands().back(), 1})) {
      return std::nullopt;
    }
    return widened;
  }

  /// Whether a condition is the same in all lanes, or is made of comparisons of vectors of `dtype`.
  static bool is_mask(const Expr& condition, const Lanes& lanes, gem::DType dtype) {
    const Op op = condition.op();
    if (op == Op::logical_and || op == Op::logical_or || op == Op::logical_not) {
      return std::ranges::all_of(condition.operands(),
                                 [&](auto& e) { return is_mask(e, lanes, dtype); });
    }
    return (op == Op::less || op == Op::less_equal || op == Op::equal) &&
           condition.operand(0).dtype() == dtype;
  }

  bool has_vector_form(const Expr& node, const Lanes& lanes) const {
    if (node.op() == Op::conditional) {
      // A select computes both branches in all lanes, which a guarded load does not allow. A
      // comparison of reals can guard only a load whose subscript is made from reals too.
      const auto may_be_guarded = [](const Expr& e) {
        return gem::may_be_out_of_bounds(e) &&
               std::ranges::any_of(gem::post_order(e.operands()), [](auto& part) {
                 return part.is_scalar() && is_real(part.dtype());
               });
      };
      return !node.operand(0).depends_on(lanes.index) ||
             (is_mask(node.operand(0), lanes, node.dtype()) &&
              std::ranges::none_of(gem::post_order({node}), may_be_guarded));
    }
    return node.op() != Op::indexed && node.op() != Op::cast && node.op() != Op::delta;
  }

  /// `value` over all lanes. What has no vector form is computed lane by lane.
  Expr widened(const Expr& value, const Lanes& lanes) {
    if (!value.depends_on(lanes.index)) return value;
    if (auto load = whole_vector(value, lanes)) return *load;
    Exprs parts;
    if (has_vector_form(value, lanes)) {
      for (const Expr& operand : value.operands()) parts.push_back(widened(operand, lanes));
      return gem::rebuild(value, parts);
    }
    for (std::int64_t l = 0; l < lanes.width; ++l) {
      parts.push_back(l < active(lanes) ? in_lane(value, lanes, l) : parts.back());
    }
    return gem::list_tensor(parts)(full(lanes).index);
  }

  bool is_scattered(const Store& store) {
    return store.lanes && is_real(store.target.dtype()) &&
           !whole_vector(store.target, *store.lanes);
  }

  /// Whether a store may not overtake those that wait, nor join them.
  bool conflicts(const Store& store, const Waiting& waiting) {
    if (waiting.rows.empty()) return false;
    const Expr& array = gem::array_of(waiting.rows.front().first);
    const auto touches = [&](const Expr& access) { return gem::array_of(access) == array; };
    if (std::ranges::any_of(loads_of(store), touches)) return true;
    if (!is_scattered(store)) {
      return touches(store.target) &&
             (waiting.mode != Store::Mode::add || store.mode != waiting.mode);
    }
    return !touches(store.target) || store.mode != waiting.mode;
  }

  void legalise(const Store& store, Waiting& waiting, Block& out) {
    const Lanes& lanes = *store.lanes;
    const Lanes all = full(lanes);
    if (!is_real(store.target.dtype())) {
      for (std::int64_t l = 0; l < active(lanes); ++l) {
        out.emplace_back(
            Store{in_lane(store.target, lanes, l), in_lane(store.value, lanes, l), store.mode});
      }
      return;
    }
    const Expr value = widened(store.value, lanes);
    if (const auto target = whole_vector(store.target, lanes)) {
      out.emplace_back(Store{*target, value, store.mode, all});
      return;
    }
    const Expr vector =
        value.number() ? value : kernel_.new_temporary("t", {lanes.width}, value.dtype());
    if (!value.number()) {
      out.emplace_back(Allocate{vector, Allocate::Space::registers, true});
      out.emplace_back(Store{vector(all.index), value, Store::Mode::assign, all});
    }
    const auto lane = [&](std::int64_t l) { return value.number() ? value : vector(l); };
    if (!can_wait(store.target, lanes)) {
      flush(waiting, out);
      for (std::int64_t l = 0; l < active(lanes); ++l) {
        out.emplace_back(Store{in_lane(store.target, lanes, l), lane(l), store.mode});
      }
      return;
    }
    const Expr first = in_lane(store.target, lanes, 0);
    const std::int64_t start = gem::Affine{first.operands().back()}.constant;
    const std::int64_t step = *gem::stride(store.target.operands().back(), lanes.index);
    const Expr base = shifted(first, -start);
    // Assignments through different bases might overlap, so they keep their order.
    if (store.mode == Store::Mode::assign && !waiting.rows.empty() &&
        waiting.rows.back().first != base) {
      flush(waiting, out);
    }
    for (std::int64_t l = 0; l < active(lanes); ++l) {
      if (gem::find_or_add(waiting.rows, base).contains(start + step * l)) flush(waiting, out);
      gem::find_or_add(waiting.rows, base).emplace(start + step * l, lane(l));
      waiting.mode = store.mode;
      waiting.widest = std::max<std::int64_t>(waiting.widest, lanes.width);
    }
  }

  /// Whether the lanes lie at known distances in one row. A subscript that reads a temporary might
  /// have changed by the time of the flush.
  static bool can_wait(const Expr& target, const Lanes& lanes) {
    const Exprs& parts = target.operands();
    return target.op() == Op::indexed && gem::stride(parts.back(), lanes.index) &&
           std::none_of(parts.begin(), parts.end() - 1,
                        [&](auto& e) { return e.depends_on(lanes.index); }) &&
           std::ranges::none_of(loads_of({target, 0.0}),
                                [](auto& e) { return is_temporary(gem::array_of(e)); });
  }

  /// Stores each run of neighbours with as few vectors as cover it exactly.
  void flush(Waiting& waiting, Block& out) {
    for (const auto& [base, values] : waiting.rows) {
      for (auto next = values.begin(); next != values.end();) {
        const std::int64_t start = next->first;
        std::int64_t length = 1;
        while (length < waiting.widest && values.contains(start + length)) ++length;
        Exprs parts(std::bit_floor(static_cast<std::size_t>(length)));
        for (Expr& part : parts) part = next++->second;
        if (parts.size() == 1) {
          out.emplace_back(Store{shifted(base, start), parts.front(), waiting.mode});
          continue;
        }
        const Lanes lanes = full(std::ssize(parts));
        out.emplace_back(Store{shifted(base, Expr{start} + lanes.index),
                               gem::list_tensor(parts)(lanes.index), waiting.mode, lanes});
      }
    }
    waiting = {};
  }

  Kernel& kernel_;
  gem::ExprSet padded_;
  std::map<std::int64_t, Index> lane_indices_;
};

}  // namespace

Kernel legalise_vectors(Kernel kernel) {
  Legaliser legaliser{kernel};
  kernel.body = legaliser.legalise(std::move(kernel.body));
  return kernel;
}

}  // namespace gemcut::impero
