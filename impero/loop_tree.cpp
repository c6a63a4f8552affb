// The loop tree: queries and edits that several passes need.
#include <algorithm>
#include <iterator>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/routine.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/calls.hpp>
#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

using gem::Op;
using gem::Symbol;

namespace {

/// A routine may reach all of each array that it is given.
Effects effects_of_call(const Store& store) {
  Effects effects{accesses_of(store), {}};
  const std::size_t arguments = gem::routine_of(store.value).by_value.size();
  const Exprs& operands = store.value.operands();
  effects.writes.assign(operands.begin() + std::ptrdiff_t(arguments), operands.end());
  for (Exprs* accesses : {&effects.reads, &effects.writes}) {
    for (Expr& access : *accesses) access = Expr{gem::array_of(access)};
  }
  return effects;
}

}  // namespace

Expr Kernel::new_temporary(std::string stem, gem::Shape shape, gem::DType dtype) {
  return gem::variable(
      Symbol{.name = std::move(stem), .kind = Symbol::Kind::temporary, .serial = temporary_count++},
      std::move(shape), dtype);
}

Expr Kernel::new_size(const std::string& stem) {
  return gem::variable(
      Symbol{.name = stem, .kind = Symbol::Kind::size, .serial = ++temporary_count}, {},
      gem::DType::int64);
}

Effects effects_of(const Statement& statement) {
  struct Visitor {
    Effects operator()(const Store& store) const {
      if (is_call(store)) return effects_of_call(store);
      return {store.mode != Store::Mode::assign ? accesses_of(store) : loads_of(store),
              {store.target}};
    }
    Effects operator()(const Loop& loop) const {
      Exprs loads = gem::post_order({loop.index.extent()});
      std::erase_if(loads, std::not_fn(is_access));
      return {loads, {}};
    }
    Effects operator()(const Allocate& /*allocate*/) const { return {}; }
    Effects operator()(const Prefetch& hint) const { return {loads_of({hint.entry, 0.0}), {}}; }
    Effects operator()(const Barrier& /*barrier*/) const { return {}; }
    Effects operator()(const Comment& /*comment*/) const { return {}; }
  };
  return std::visit(Visitor{}, statement);
}

Exprs arrays_used_in(const Block& block) {
  Exprs arrays;
  gem::ExprSet seen;
  for_each_statement(block, [&](const Statement& statement) {
    const auto [reads, writes] = effects_of(statement);
    for (const Exprs& accesses : {reads, writes}) {
      for (const Expr& access : accesses) {
        if (seen.insert(gem::array_of(access)).second) arrays.push_back(gem::array_of(access));
      }
    }
  });
  return arrays;
}

bool depends_only_on_sizes(const Expr& expr) {
  return expr.free_indices().empty() && std::ranges::none_of(gem::post_order({expr}), is_access);
}

bool is_access(const Expr& node) {
  if (node.op() == Op::indexed) return node.operand(0).op() != Op::list_tensor;
  return node.op() == Op::variable && node.is_scalar() && !is_run_time_size(node);
}

bool is_temporary(const Expr& array) {
  return array.op() == Op::variable && array.symbol().kind == Symbol::Kind::temporary;
}

Exprs loads_of(const Store& store) {
  Exprs roots = store.target.operands();
  roots.push_back(store.value);
  Exprs loads = gem::post_order(roots);
  std::erase_if(loads, [](const Expr& node) { return !is_access(node); });
  return loads;
}

Exprs accesses_of(const Store& store) {
  Exprs accesses = loads_of(store);
  accesses.push_back(store.target);
  return accesses;
}

double operations_of(const Store& store) {
  constexpr double slow_operation = 8;
  double additions = store.mode != Store::Mode::assign ? 1 : 0;
  double products = 0;
  double others = 0;
  for (const Expr& node : gem::post_order({store.value}, [](auto& e) { return !is_access(e); })) {
    if (node.op() == Op::add) ++additions;
    if (node.op() == Op::multiply) ++products;
    if (node.op() == Op::conditional) others += 2;
    if (node.op() == Op::divide || node.op() == Op::call) others += slow_operation;
  }
  return std::max(additions, products) + others;
}

void map_accesses(Block& block, const std::function<Expr(const Expr&)>& map) {
  const gem::Rule rule = [&](const Expr& node) { return is_access(node) ? map(node) : node; };
  for_each<Prefetch>(block,
                     [&](Prefetch& hint) { hint.entry = gem::rewrite({hint.entry}, rule)[0]; });
  for_each<Store>(block, [&](Store& store) {
    const Exprs mapped = gem::rewrite({store.target, store.value}, rule);
    store.target = mapped[0];
    store.value = mapped[1];
  });
}

Indices indices_in(const Block& block) {
  Indices indices;
  for_each<Loop>(block, [&](const Loop& loop) { indices.push_back(loop.index); });
  return indices;
}

Indices indices_from(const Loop& loop) {
  return gem::concatenate({loop.index}, indices_in(loop.body));
}

gem::ExprSet allocated_in(const Block& block) {
  gem::ExprSet arrays;
  for_each<Allocate>(block, [&](const Allocate& allocate) { arrays.insert(allocate.array); });
  return arrays;
}

Expr redirect(const Expr& access, const Expr& array, Exprs before, const Exprs& after) {
  before.append_range(gem::subscripts_of(access));
  before.append_range(after);
  return gem::indexed(array, std::move(before));
}

Expr reshaped(const Expr& variable, gem::Shape shape) {
  return gem::variable(variable.symbol(), std::move(shape), variable.dtype());
}

void append(Block& block, Block more) { std::ranges::move(more, std::back_inserter(block)); }

}  // namespace gemcut::impero
