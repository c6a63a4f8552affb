// Puts the items of a long loop in the vector lanes.
#include <algorithm>
#include <cmath>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/dependence.hpp>
#include <gemcut/impero/memory/placement.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/vector/stage_items.hpp>
#include <gemcut/impero/vector/transpose_records.hpp>
#include <gemcut/impero/vector/vectorise.hpp>

namespace gemcut::impero {
namespace {

using gem::Op;

/// The position of an entry in its record.
Expr field_of(const Expr& access) {
  Exprs subscripts(access.operands().begin() + 1, access.operands().end());
  subscripts.front() = 0;
  return gem::flat_offset(gem::indexed(access.operand(0), subscripts));
}

class ItemStager {
 public:
  ItemStager(const Loop& items, gem::DType dtype, int lanes, const gem::ExprSet& overwritten,
             Kernel& kernel)
      : item_(items.index),
        group_(tile_count(item_.extent(), lanes), item_.name()),
        first_(Expr{group_} * lanes),
        lanes_{Index{lanes, "l"}, lanes},
        work_{Index{lanes, "l"}, items.body, Loop::Role::vector, lanes},
        kernel_(kernel) {
    const gem::ExprSet privates = allocated_in(items.body);
    const auto rule = [&](const Expr& node) {
      const Expr& array = gem::array_of(node);
      if (node.op() != Op::indexed || array.op() != Op::variable || array.dtype() != dtype ||
          record_size(array).value_or(0) == 0 || node.operand(1) != item_ ||
          field_of(node).depends_on(item_) || array.shape().size() > 2 ||
          privates.contains(array)) {
        return node;
      }
      Transposed& staged = gem::find_or_add(staged_, array);
      if (staged.copy.is_scalar()) {
        staged.copy =
            kernel.new_temporary(array.symbol().name + "_", {*record_size(array), lanes}, dtype);
        staged.is_read = !overwritten.contains(array);
      }
      return gem::indexed(staged.copy, {field_of(node), work_.index});
    };
    for_each<Store>(work_.body, [&](Store& store) {
      const Expr array = gem::array_of(store.target);
      const Exprs parts = gem::rewrite({store.target, store.value}, rule);
      if (array != gem::array_of(parts[0])) {
        gem::find_or_add(staged_, array).is_written = true;
      } else if (!privates.contains(array)) {
        is_valid_ = false;
      }
      const Exprs last = gem::substitute(parts, {{item_, clamped(work_.index)}});
      store = {last[0], last[1], store.mode};
    });
    // An array that is written must be reached through its copy alone.
    for (const Expr& array : arrays_used_in(work_.body)) {
      for (const auto& [original, staged] : staged_) {
        is_valid_ = is_valid_ && !(array == original && staged.is_written);
      }
    }
  }

  /// For each item, in the units of `vectorise`.
  double cost(const Target& target) const {
    double bytes = lanes_.width * stack_bytes(work_.body);
    double vectors = 0;
    for (const auto& [array, staged] : staged_) {
      bytes += double(*record_size(array)) * target.vector_bytes;
      vectors += double(*record_size(array)) * (int{staged.is_read} + int{staged.is_written});
    }
    if (!is_valid_ || 4 * bytes > 3 * double(target.stack_bytes)) return HUGE_VAL;
    constexpr double load_and_store = 1.5;
    const double total =
        vector_cost(work_, target) + vectors * (std::log2(lanes_.width) + load_and_store);
    return total / lanes_.width * (bytes > 2 * double(target.level1_bytes) ? 1.3 : 1);
  }

  Loop staged() {
    return {group_, with_transposed_records({std::move(work_)}, staged_,
                                            {first_, item_.extent(), lanes_}, kernel_)};
  }

 private:
  /// The lanes past the last item repeat it.
  Expr clamped(const Index& lane) const { return gem::minimum(first_ + lane, item_.extent() - 1); }

  Index item_;
  Index group_;
  Expr first_;
  Lanes lanes_;
  Loop work_;
  Kernel& kernel_;
  Transposes staged_;
  bool is_valid_ = true;
};

/// The one real dtype that the loop stores, if its iterations are alike and independent.
std::optional<gem::DType> dtype_of_items(const Loop& loop) {
  bool are_alike = has_run_time_extent(loop) && depends_only_on_sizes(loop.index.extent());
  for_each<Loop>(loop.body,
                 [&](const Loop& inner) { are_alike = are_alike && !has_run_time_extent(inner); });
  std::optional<gem::DType> dtype;
  for_each<Store>(loop.body, [&](const Store& store) {
    if (!dtype) dtype = store.target.dtype();
    are_alike = are_alike && dtype == store.target.dtype() && is_real(*dtype);
  });
  return are_alike && dependence_of(loop) == Dependence::none ? dtype : std::nullopt;
}

/// The outputs of which a loop that uses them sets every entry, and reads none.
gem::ExprSet overwritten_arrays(const Kernel& kernel) {
  gem::ExprSet arrays;
  for (const auto& [variable, intent] : kernel.parameters) {
    if (intent == Parameter::Intent::out) arrays.insert(variable);
  }
  gem::ExprSet seen;
  for (const Statement& statement : kernel.body) {
    const auto* nest = std::get_if<Loop>(&statement);
    for (const Expr& array : arrays_used_in(nest != nullptr ? nest->body : Block{statement})) {
      if (!seen.insert(array).second) arrays.erase(array);
    }
  }
  return arrays;
}

}  // namespace

Kernel merge_item_axes(Kernel kernel) {
  gem::ExprMap<Expr> merged;
  for (Parameter& parameter : kernel.parameters) {
    Expr& array = parameter.variable;
    if (array.shape().size() <= 2 || !record_size(array)) continue;
    array = merged.emplace(array, reshaped(array, {array.shape().front(), *record_size(array)}))
                .first->second;
  }
  if (merged.empty()) return kernel;
  map_accesses(kernel.body, [&](const Expr& access) {
    const auto found = merged.find(gem::array_of(access));
    return found == merged.end()
               ? access
               : gem::indexed(found->second, {access.operand(1), field_of(access)});
  });
  return kernel;
}

Kernel stage_items(Kernel kernel, const Target& target) {
  std::optional<gem::ExprSet> overwritten;
  for (Statement& statement : kernel.body) {
    auto* loop = std::get_if<Loop>(&statement);

    constexpr std::size_t longest_body = 8192;
    if (loop != nullptr && loop->body.size() > longest_body) continue;
    const auto dtype =
        loop != nullptr && target.vector_bytes > 0 ? dtype_of_items(*loop) : std::nullopt;
    const auto has_records = [](const Expr& array) { return record_size(array) > 1; };
    if (!dtype || (std::ranges::none_of(loop->body, is_loop) &&
                   std::ranges::none_of(arrays_used_in(loop->body), has_records))) {
      continue;
    }
    if (!overwritten) overwritten = overwritten_arrays(kernel);
    ItemStager stager{*loop, *dtype, target.vector_bytes / int(size_of(*dtype)), *overwritten,
                      kernel};
    const double plain = least_cost(*loop, target) / gem::expected_extent(loop->index);
    if (stager.cost(target) < plain) *loop = stager.staged();
  }
  return kernel;
}

}  // namespace gemcut::impero
