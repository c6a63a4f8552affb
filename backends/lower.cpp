// The one lowering, from a loop tree to a C function in any dialect.
#include <algorithm>

#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/lower_kernel.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/calls.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/ragged.hpp>

namespace gemcut::backends {

using impero::Allocate;
using impero::Loop;
using impero::Store;

namespace {

bool is_a_test(const Loop& loop) {
  const gem::Expr& extent = loop.index.extent();
  return is_only_if(loop) && extent.operand(1).is_filled_with(1) && extent.operand(2).is_zero();
}

bool is_held_vector(const gem::Expr& factor) {
  return factor.op() == gem::Op::indexed && impero::is_temporary(gem::array_of(factor));
}

}  // namespace

KernelLowering::KernelLowering(const impero::Kernel& kernel, FileScope& file)
    : kernel_(kernel), file_(file) {
  impero::for_each<Store>(kernel.body, [&](const Store& store) {
    ++store_counts_[gem::array_of(store.target)];
    if (store.mode == Store::Mode::stream) streamed_.insert(gem::array_of(store.target));
    declare_shared(store);
  });
  impero::for_each<Allocate>(
      kernel.body, [&](const Allocate& allocate) { allocations_[allocate.array] = &allocate; });
  for (const auto& [variable, intent] : kernel.parameters) intents_.emplace(variable, intent);
  for (const impero::Transfer& transfer : kernel.transfers) transfers_[transfer.array] = &transfer;
}

coffee::FunctionBody KernelLowering::run() {
  const std::string function_name = file_.names().fresh(kernel_.name);
  bind_names();
  coffee::Statements body = declare_local_memory();
  coffee::Statements work = lower(kernel_.body);
  // Other threads have made theirs visible at the barrier that ends a loop.
  for (const auto& [array, intent] : kernel_.parameters) {
    if (!streamed_.contains(array)) continue;
    work.emplace_back(coffee::If{streams(array), {file_.call(SupportFunction::fence, {})}});
  }
  // One `restrict` pointer may be set from another only in an inner block.
  const auto is_restrict_view = [&](const auto& entry) {
    return !impero::is_temporary(entry.first) && bindings_.used.set.contains(entry.first);
  };
  if (std::ranges::any_of(allocations_, is_restrict_view)) work = {coffee::Block{std::move(work)}};
  work = with_buffers(in_data_region(std::move(work)));
  const coffee::Statements sizes = declare_sizes();

  std::vector<coffee::Declarator> parameters;
  for (const impero::Parameter& parameter : kernel_.parameters) {
    parameters.push_back(declare_parameter(parameter.variable));
    if (bindings_.used.set.contains(parameter.variable)) continue;
    body.emplace_back(coffee::Cast{coffee::Value{"void"}, name(parameter.variable)});
  }
  body.append_range(sizes);
  body.append_range(work);
  const coffee::FunctionDeclaration function{
      coffee::Value{may_fail(kernel_) ? "int" : "void", function_name}, std::move(parameters)};
  coffee::Declarator head = coffee::Specified{file_.dialect().kernel_specifier, function};
  if (sub_kernel_ != nullptr) head = file_.dialect().groups->sized(head, sub_kernel_->group_size);
  return {std::move(head), std::move(body)};
}

/// Defines a store's tables and types before any local is named, and in a fixed order.
void KernelLowering::declare_shared(const Store& store) {
  for (const gem::Expr& node : gem::post_order({store.target, store.value})) {
    if (node.op() == gem::Op::literal && !node.is_scalar()) file_.table(node);
    if (node.op() == gem::Op::external) file_.routine(node);
    if (store.lanes && node.op() == gem::Op::multiply &&
        std::ranges::any_of(node.operands(), is_held_vector)) {
      file_.note_held_factor();
    }
  }
  if (store.lanes) {
    file_.names().reserve(
        file_.vector_type(store.target.dtype(), store.lanes->width).unaligned_name());
  }
}

coffee::Statements KernelLowering::lower(const impero::Block& block) {
  // A register is declared by the store that first sets it, if that is in the same block.
  gem::ExprMap<const Allocate*> registers;
  gem::ExprSet set_here;
  for (const impero::Statement& statement : block) {
    const auto* store = std::get_if<Store>(&statement);
    if (store != nullptr && store->mode == Store::Mode::assign) {
      set_here.insert(gem::array_of(store->target));
    }
  }
  coffee::Statements result;
  std::vector<std::pair<std::size_t, gem::Expr>> views;  // Each is declared if it is used.
  for (const impero::Statement& statement : block) {
    if (const auto* allocate = std::get_if<Allocate>(&statement)) {
      if (allocate->home ? bindings_.on_stack.contains(gem::array_of(*allocate->home))
                         : allocate->space == Allocate::Space::stack) {
        bindings_.on_stack.insert(allocate->array);
      }
      if (allocate->space == Allocate::Space::registers && set_here.contains(allocate->array)) {
        registers.emplace(allocate->array, allocate);
      } else if (allocate->space == Allocate::Space::registers ||
                 allocate->space == Allocate::Space::stack) {
        result.emplace_back(declare(*allocate));
      } else {
        bind(allocate->array);
        if (allocate->home) views.emplace_back(result.size(), allocate->array);
        result.emplace_back(coffee::Module{});
      }
    } else if (const auto* store = std::get_if<Store>(&statement)) {
      const auto pending = registers.extract(gem::array_of(store->target));
      result.push_back(pending ? initialise(*pending.mapped(), *store) : lower(*store));
    } else if (const auto* loop = std::get_if<Loop>(&statement)) {
      lower(*loop, result);
    } else if (const auto* hint = std::get_if<impero::Prefetch>(&statement)) {
      result.push_back(lower(*hint));
    } else if (std::holds_alternative<impero::Barrier>(statement)) {
      result.emplace_back(file_.dialect().groups.value().barrier);
    } else {
      result.emplace_back(coffee::Comment{std::get<impero::Comment>(statement).text});
    }
  }
  for (const auto& [position, view] : views) {
    if (bindings_.used.set.contains(view)) result[position] = declare_view(view);
  }
  return result;
}

coffee::Statement KernelLowering::initialise(const Allocate& allocate, const Store& store) {
  ExpressionLowering expressions{file_, bindings_, store.lanes};
  const coffee::Expr value =
      store.lanes ? expressions.lower_vector(store.value) : expressions.lower(store.value);
  const coffee::Declarator variable = declare(allocate);
  return coffee::Initializer{
      store_counts_.at(allocate.array) > 1 ? variable : coffee::Const{variable}, value};
}

coffee::Statement KernelLowering::lower(const Store& store) {
  ExpressionLowering expressions{file_, bindings_, store.lanes};
  if (is_call(store)) return expressions.lower(store.value);
  const bool adds = store.mode == Store::Mode::add;
  coffee::Expr target = expressions.entry(store.target);
  const coffee::Expr value =
      store.lanes ? expressions.lower_vector(store.value) : expressions.lower(store.value);
  if (store.mode == Store::Mode::atomic_add) {
    return file_.call(atomic_add_of(store.target.dtype()),
                      {coffee::Unary{coffee::Prefix::address, target}, value});
  }
  if (store.mode == Store::Mode::stream) {
    const coffee::Name type{expressions.vector_type(store.target).unaligned_name()};
    return file_.call(SupportFunction::stream,
                      {streams(gem::array_of(store.target)), type, target, value});
  }
  if (store.lanes && !bindings_.vectors.contains(gem::array_of(store.target))) {
    const auto vector = expressions.vector_in_place(store.target);
    if (!vector) {
      return file_.dialect().store(expressions.vector_type(store.target), target, value, adds);
    }
    target = *vector;
  }
  return coffee::Assign{target, value, adds ? std::optional{coffee::Infix::add} : std::nullopt};
}

coffee::Statement KernelLowering::lower(const impero::Prefetch& hint) {
  const coffee::Expr entry = ExpressionLowering{file_, bindings_}.entry(hint.entry);
  const coffee::Call fetch{file_.dialect().prefetch,
                           {coffee::Unary{coffee::Prefix::address, entry}}};
  const gem::Expr& array = gem::array_of(hint.entry);
  if (!streamed_.contains(array)) return fetch;
  return coffee::If{!streams(array), {fetch}};
}

coffee::Expr KernelLowering::streams(const gem::Expr& array) {
  return file_.call(SupportFunction::streams,
                    {name(array), scalar(array.shape().front()) * int(size_of(array.dtype()))});
}

/// Loops that are not nested in each other reuse a name.
std::string KernelLowering::name_for(const gem::Index& index) {
  std::vector<std::string>& free = free_index_names_[index.name()];
  if (free.empty()) return names_.fresh(index.name());
  std::string name = std::move(free.back());
  free.pop_back();
  return name;
}

coffee::For KernelLowering::count(const Loop& loop, coffee::Expr first, coffee::Expr end,
                                  coffee::Statements body) {
  const coffee::Name index{bindings_.indices.at(loop.index)};
  return {{file_.type(loop.counter, index.text), std::move(first)},
          index < std::move(end),
          coffee::Unary{coffee::Prefix::increment, index},
          std::move(body)};
}

void KernelLowering::lower(const Loop& loop, coffee::Statements& result) {
  const bool has_groups = file_.dialect().groups.has_value();
  if (has_groups && is_concurrent(loop)) return result.push_back(lower_concurrent(loop));
  const coffee::Name index{bindings_.indices[loop.index] = name_for(loop.index)};
  const coffee::Expr extent = scalar(loop.index.extent());
  if (loop.role == Loop::Role::unrolled) result.emplace_back(coffee::Pragma{"unroll"});
  if (loop.role == Loop::Role::thread) {
    result.push_back(lower_threaded(loop));
  } else if (loop.role == Loop::Role::work_item) {
    result.push_back(lower_offloaded(loop));
  } else if (coffee::Statements body = lower(loop.body);
             is_a_test(loop) && !bindings_.used.set.contains(loop.index)) {
    result.emplace_back(coffee::If{scalar(loop.index.extent().operand(0)), std::move(body)});
  } else {
    result.emplace_back(count(loop, 0, extent, std::move(body)));
  }
  free_index_names_[loop.index.name()].push_back(index.text);
}

coffee::FunctionBody lower(const impero::Kernel& kernel, FileScope& file) {
  return KernelLowering{kernel, file}.run();
}

}  // namespace gemcut::backends
