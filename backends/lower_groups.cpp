// The lowering of loops of groups and of work-items. A nest of them is one run of positions, from
// which each work-item finds its indices.
#include <limits>

#include <gemcut/backends/lower_kernel.hpp>
#include <gemcut/impero/device/nest.hpp>

namespace gemcut::backends {

using namespace coffee;
using impero::Loop;

/// OpenCL C allows it only in a kernel's outermost block.
Statements KernelLowering::declare_local_memory() {
  Statements declarations;
  impero::for_each<impero::Allocate>(kernel_.body, [&](const impero::Allocate& allocate) {
    if (allocate.space != impero::Allocate::Space::local) return;
    declarations.emplace_back(Specified{file_.dialect().groups.value().local_space,
                                        file_.array(allocate.array, bind(allocate.array))});
  });
  return declarations;
}

Statements KernelLowering::at_position(const Loop& nest, const Expr& position) {
  std::vector<const Loop*> loops{&nest};
  while (loops.back() != &innermost(nest)) {
    loops.push_back(&std::get<Loop>(loops.back()->body.front()));
  }
  for (const Loop* loop : loops) {
    bindings_.indices[loop->index] = name_for(loop->index);
    bindings_.used.set.erase(loop->index);
  }
  const Statements body = lower(loops.back()->body);

  Statements all;
  const gem::Indices indices = indices_of(nest);
  for (auto index = indices.begin(); index != indices.end(); ++index) {
    const std::string& name = bindings_.indices.at(*index);
    free_index_names_[index->name()].push_back(name);
    if (!bindings_.used.set.contains(*index)) continue;
    const gem::Expr step = impero::volume_of({index + 1, indices.end()});
    Expr value = step.is_filled_with(1) ? position : position / scalar(step);
    if (!impero::volume_of({indices.begin(), index}).is_filled_with(1)) {
      value = value % scalar(index->extent());
    }
    const gem::DType type = loops[std::size_t(index - indices.begin())]->counter;
    all.emplace_back(
        Initializer{Const{file_.type(type, name)}, index->extent().is_filled_with(1) ? 0 : value});
  }
  all.append_range(body);
  return all;
}

Statement KernelLowering::lower_concurrent(const Loop& nest) {
  const GroupSyntax& syntax = file_.dialect().groups.value();
  const gem::Expr volume = impero::volume_of(indices_of(nest));
  if (volume.is_zero()) return Module{};
  const Value wide = file_.type(gem::DType::int64);
  const Cast local_id{Value{"int"}, syntax.local_id};
  if (sub_kernel_ == nullptr) {
    sub_kernel_ = &nest;
    const Cast group_id{wide, syntax.group_id};
    if (nest.role == Loop::Role::group || nest.group_size == 1) {
      return Module{at_position(nest, group_id)};
    }
    const Name id = local("id");
    return Module{{Initializer{Const{file_.type(gem::DType::int64, id.text)},
                               group_id * nest.group_size + local_id},
                   If{id < scalar(volume), at_position(nest, id)}}};
  }

  const int size = sub_kernel_->group_size;
  const std::int64_t most = volume.as_integer().value_or(std::numeric_limits<int>::max());
  if (most <= size) {
    Statements body = at_position(nest, local_id);
    return most == size ? Statement{Block{std::move(body)}} : If{local_id < most, std::move(body)};
  }
  const Name turn = local("position");
  if (!volume.number() || most > std::numeric_limits<int>::max() / 2) {
    return For{{file_.type(gem::DType::int64, turn.text), local_id},
               turn < scalar(volume),
               Assign{turn, size, Infix::add},
               at_position(nest, turn)};
  }
  // With a known number of rounds, a compiler can have the loads of several in flight at once.
  const Name round = local("round_");
  Statements body = at_position(nest, turn);
  if (most % size != 0) body = {If{turn < most, std::move(body)}};
  body.insert(body.begin(), Initializer{Const{Value{"int", turn.text}}, round * size + local_id});
  return For{{Value{"int", round.text}, 0},
             round < gem::ceil_divide(most, size),
             Unary{Prefix::increment, round},
             std::move(body)};
}

}  // namespace gemcut::backends
