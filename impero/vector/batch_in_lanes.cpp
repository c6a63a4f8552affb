// Runs a batch's items in groups, with an item in each vector lane.
#include <algorithm>

#include <gemcut/gem.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/impero/copy_body.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/vector/batch_in_lanes.hpp>
#include <gemcut/impero/vector/transpose_records.hpp>

namespace gemcut::impero {

Kernel batch_in_lanes(Kernel kernel, int lanes, const std::vector<std::string>& interleaved,
                      bool padded) {
  const Loop items = std::get<Loop>(std::move(kernel.body.front()));
  const Expr count = items.index.extent();
  const Index group{tile_count(count, lanes), "group"};
  const Lanes all{Index{lanes, "l"}, lanes};
  const Expr first = Expr{group} * lanes;

  gem::ExprMap<Expr> split;
  for (Parameter& parameter : kernel.parameters) {
    const Expr whole = parameter.variable;
    if (!std::ranges::contains(interleaved, whole.symbol().name)) continue;
    gem::Shape shape = whole.shape();
    shape.front() = group.extent();
    shape.emplace_back(lanes);
    parameter.variable = split[whole] = reshaped(whole, shape);
  }

  Transposes transposes;
  for (const auto& [array, intent] : kernel.parameters) {
    if (padded || split.contains(array) || !is_real(array.dtype()) || array.shape().size() > 2 ||
        record_size(array).value_or(0) == 0 || array.shape().front() != count) {
      continue;
    }
    const Expr copy = split[array] = kernel.new_temporary(
        array.symbol().name + "_", {*record_size(array), lanes}, array.dtype());
    transposes.emplace_back(
        array, Transposed{copy, intent != Parameter::Intent::out, intent != Parameter::Intent::in});
  }

  Block body;
  Expr item = first + all.index;
  if (!padded) {
    const Expr clamped = gem::conditional(item < count, item, count - 1);
    item = kernel.new_temporary("item", {lanes}, gem::DType::int64)(all.index);
    body = {Allocate{gem::array_of(item)}, Store{item, clamped, Store::Mode::assign, all}};
  }
  append(body, copy_body(items, item, kernel, all));

  const auto in_turn = std::ranges::find_if(body, [&](const Statement& statement) {
    bool writes_out = false;
    const std::span whole{&statement, 1};
    for_each<Store>(whole, [&](const Store& store) {
      const Expr& array = gem::array_of(store.target);
      writes_out = writes_out || (!is_temporary(array) && !split.contains(array));
    });
    return writes_out;
  });
  const Index lane = tile_index(lanes, count - first, "l");
  Loop turns{lane, Block(in_turn, body.end())};
  body.erase(in_turn, body.end());

  gem::ExprSet in_memory;
  for_each<Store>(turns.body, [&](Store& store) {
    const Exprs parts =
        gem::replace({store.target, store.value}, {{item, first + lane}, {all.index, lane}});
    store = {parts[0], parts[1], store.mode};
    for (const Expr& access : accesses_of(store)) in_memory.insert(gem::array_of(access));
  });
  if (!turns.body.empty()) body.emplace_back(std::move(turns));
  for_each<Allocate>(body, [&](Allocate& allocate) {
    if (in_memory.contains(allocate.array)) allocate.space = Allocate::Space::stack;
  });

  map_accesses(body, [&](const Expr& access) {
    const auto found = split.find(gem::array_of(access));
    if (found == split.end()) return access;
    Exprs subscripts(access.operands().begin() + 1, access.operands().end());
    subscripts.front() = group;
    if (is_temporary(found->second)) subscripts = {subscripts.size() > 1 ? subscripts[1] : 0};
    subscripts.emplace_back(access.depends_on(lane) ? lane : all.index);
    return gem::indexed(found->second, subscripts);
  });
  body = with_transposed_records(std::move(body), transposes, {first, count, all}, kernel);
  kernel.body = {Loop{group, std::move(body)}};
  return kernel;
}

}  // namespace gemcut::impero
