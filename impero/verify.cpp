// Checks on a loop tree.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/routine.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/calls.hpp>
#include <gemcut/impero/domain.hpp>
#include <gemcut/impero/schedule/guard_loads.hpp>
#include <gemcut/impero/verify.hpp>

namespace gemcut::impero {
namespace {

using gem::Op;

Indices with_lanes(Indices loops, const Store& store) {
  if (store.lanes) loops.push_back(store.lanes->index);
  return loops;
}

void prove_access(const Expr& access, const Domain& domain) {
  const gem::Shape& shape = access.operand(0).shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (const auto point = domain.escape(access.operand(axis + 1), shape[axis])) {
      throw InputError(fmt::format("{} may be out of bounds on axis {} of shape {}{}{}",
                                   gem::describe(access), axis, gem::to_string(shape),
                                   point->empty() ? "" : ": for example where ", *point));
    }
  }
}

/// The values of the boolean registers that are set once. A long guard is kept in one.
using Conditions = gem::ExprMap<Expr>;

Conditions conditions_in(const Block& block) {
  Conditions values;
  gem::ExprSet set_again;
  for_each<Store>(block, [&](const Store& store) {
    const Expr& target = store.target;
    if (target.op() != Op::variable || target.dtype() != gem::DType::boolean ||
        !is_temporary(target)) {
      return;
    }
    if (!values.emplace(target, store.value).second || is_call(store)) set_again.insert(target);
  });
  for (const Expr& target : set_again) values.erase(target);
  return values;
}

void prove(const Expr& expr, const Domain& domain) {
  if (!std::ranges::any_of(gem::post_order({expr}), gem::may_be_out_of_bounds)) return;
  if (expr.op() == Op::conditional) {
    prove(expr.operand(0), domain);
    prove(expr.operand(1), domain.where(expr.operand(0), true));
    prove(expr.operand(2), domain.where(expr.operand(0), false));
    return;
  }
  for (const Expr& operand : expr.operands()) prove(operand, domain);
  if (gem::may_be_out_of_bounds(expr)) prove_access(expr, domain);
}

void prove(const Block& block, const Indices& loops, const Conditions& conditions) {
  for (const Statement& statement : block) {
    if (const auto* loop = std::get_if<Loop>(&statement)) {
      prove(loop->body, gem::concatenate(loops, {loop->index}), conditions);
    }
    const auto* store = std::get_if<Store>(&statement);
    if (store == nullptr || std::ranges::none_of(accesses_of(*store), gem::may_be_out_of_bounds)) {
      continue;
    }
    const Domain domain{with_lanes(loops, *store)};
    const auto prove_written_out = [&](const Expr& expr) {
      prove(gem::replace({expr}, conditions).front(), domain);
    };
    if (!is_call(*store)) {
      prove_written_out(store->target);
      prove_written_out(store->value);
      continue;
    }
    const std::vector<bool>& by_value = routine_of(store->value).by_value;
    for (std::size_t k = 0; k < by_value.size(); ++k) {
      if (by_value[k]) prove_written_out(store->value.operand(k));
    }
  }
}

class StructureCheck {
 public:
  explicit StructureCheck(const Kernel& kernel) {
    for (const auto& [variable, intent] : kernel.parameters) {
      writable_[variable] = intent != Parameter::Intent::in && intent != Parameter::Intent::size;
    }
    for (const DerivedSize& derived : kernel.derived_sizes) writable_[derived.size] = false;
    for (const AccessMacro& macro : kernel.macros) {
      writable_[macro.array] = is_temporary(macro.flat) || writable_.at(macro.flat);
    }
    check(kernel.body, {});
  }

 private:
  static void require(bool holds, const char* fault, const Expr& expr) {
    if (!holds) throw InternalError(fmt::format("{}: {}", fault, gem::describe(expr)));
  }

  void check(const Block& block, const Indices& loops) {
    Exprs allocated;
    for (const Statement& statement : block) {
      if (const auto* allocate = std::get_if<Allocate>(&statement)) {
        const auto home = writable_.find(gem::array_of(allocate->home.value_or(allocate->array)));
        require(!allocate->home || home != writable_.end(), "a view of nothing", allocate->array);
        require(writable_.emplace(allocate->array, !allocate->home || home->second).second,
                "allocated twice", allocate->array);
        allocated.push_back(allocate->array);
      } else if (const auto* loop = std::get_if<Loop>(&statement)) {
        require(!gem::contains(loops, loop->index), "a loop inside itself", loop->index);
        check(loop->body, gem::concatenate(loops, {loop->index}));
      } else if (const auto* store = std::get_if<Store>(&statement)) {
        check(*store, with_lanes(loops, *store));
      }
    }
    for (const Expr& array : allocated) writable_.erase(array);
  }

  void check(const Store& store, const Indices& loops) const {
    const auto& [target, value, mode, lanes] = store;
    require(is_call(store) || (value.is_scalar() && value.dtype() == target.dtype()),
            "a value of another type", value);
    for (const Expr& root : {target, value}) {
      require(gem::includes(loops, root.free_indices()), "an index outside its loop", root);
    }
    for (const Expr& node : gem::post_order({target, value})) {
      require(node.op() == Op::index || node.bound_indices().empty(), "not scheduled", node);
      require(node.op() != Op::variable || writable_.contains(node), "not in scope", node);
    }
    require(is_access(target) && writable_.at(gem::array_of(target)), "not writable", target);
  }

  gem::ExprMap<bool> writable_;
};

}  // namespace

void prove_in_bounds(const Kernel& kernel) { prove(kernel.body, {}, conditions_in(kernel.body)); }

void prove_in_bounds(const gem::Program& program) {
  std::vector<Store> stores;
  for (const gem::Output& output : program.outputs) {
    for (const auto& [target, value] : output.contributions) stores.push_back({target, value});
  }
  // Each load that needs a condition is now the first branch of a conditional.
  Exprs roots;
  for (const Store& store : guard_loads(std::move(stores))) roots.push_back(store.value);
  gem::ExprSet proved;
  const auto prove_unguarded = [&](const Expr& node) {
    if (gem::may_be_out_of_bounds(node) && proved.insert(node).second) {
      prove_access(node, Domain{node.free_indices()});
    }
  };
  for (const Expr& node : gem::post_order(roots)) {
    for (std::size_t k = 0; k < node.operands().size(); ++k) {
      const Expr& operand = node.operand(k);
      if (node.op() != Op::conditional || k == 0) {
        prove_unguarded(operand);
      } else if (gem::may_be_out_of_bounds(operand)) {
        prove_access(operand, Domain{node.free_indices()}.where(node.operand(0), k == 1));
      }
    }
  }
  std::ranges::for_each(roots, prove_unguarded);
}

void check_structure(const Kernel& kernel) { StructureCheck{kernel}; }

}  // namespace gemcut::impero
