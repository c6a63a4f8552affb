// Wraps an element program in the stages that tie it to a mesh.
#include <algorithm>

#include <gemcut/assembly/mesh_program.hpp>
#include <gemcut/assembly/orientation.hpp>
#include <gemcut/assembly/transform_dofs.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::assembly {
namespace {

using gem::Expr;
using gem::Index;
using Kind = Operand::Kind;

/// `entry(k)` for each `k` below `count`.
template <class Entry>
gem::Exprs listed(const Expr& count, const Entry& entry) {
  gem::Exprs entries;
  for (std::int64_t k = 0; k < *count.as_integer(); ++k) entries.push_back(entry(k));
  return entries;
}

/// An array of `width` numbers for each side of each item.
template <class Number>
std::function<IndexArray()> for_each_side(const Items& items, int width, Number number) {
  return [&items, width, number] {
    auto numbers = std::make_shared<std::vector<std::int32_t>>();
    for (std::int64_t k = 0; k < items.count() * items.sides(); ++k) {
      for (int column = 0; column < width; ++column) numbers->push_back(number(k, column));
    }
    return numbers;
  };
}

/// The indices that run over an item's DoFs, by node and then by copy.
struct DofLoops {
  DofLoops(const Expr& map, const Dofs& dofs, const char* name)
      : node(map.shape().front(), name),
        copy(dofs.block_size() > 1 ? Expr{Index{dofs.block_size(), "c"}} : 0),
        local(Expr{node} * dofs.block_size() + copy) {}
  Index node;
  Expr copy, local;
};

}  // namespace

MeshProgram::MeshProgram(const Part& part, const Assembler& assembler,
                         const forms::ElementProgram& element, const Dofs* trial_dofs,
                         const std::optional<forms::Expr>& trial)
    : part_(part),
      assembler_(assembler),
      body_(element.program),
      tensor_(body_.parameters.front()) {
  gem::Exprs parameters = std::exchange(body_.parameters, {});
  for (const Expr& parameter : parameters) names_.insert(parameter.symbol().name);
  count_ = gem::size(fresh("count"));
  gather_coordinates(parameters[1]);
  if (trial_dofs != nullptr && !trial) {
    gather(trial_ = parameters.back(), *trial_dofs, Assembler::trial_slot);
    parameters.pop_back();
  }

  auto next = parameters.begin() + 2;
  for (const forms::Expr& function : element.functions) {
    const Expr& local = *next++;
    if (trial && function.value() == trial->value()) {
      gather(trial_ = local, *trial_dofs, Assembler::trial_slot);
      continue;
    }
    const Inputs& inputs = assembler.inputs();
    const auto input =
        std::ranges::find(inputs, function.value(), [](auto& i) { return i.function.value(); });
    const int slot = Assembler::first_input_slot + static_cast<int>(input - inputs.begin());
    if (input->dofs) {
      gather(local, *input->dofs, slot);
    } else {
      declare(local, {Kind::input, slot});
    }
  }
  declare_selectors({next, parameters.end()});
}

std::string MeshProgram::fresh(std::string wish) {
  while (std::ranges::any_of(names_, [&](auto& name) { return name.starts_with(wish); })) {
    wish += '_';
  }
  return *names_.insert(wish).first;
}

Expr MeshProgram::declare(Expr variable, Operand operand) {
  operands_.emplace(variable.symbol().name, std::move(operand));
  return variable;
}

Expr MeshProgram::size(const std::string& wish, std::int64_t value) {
  return declare(gem::size(fresh(wish)), {Kind::size, value});
}

Expr MeshProgram::result(gem::Shape shape) {
  return declare(gem::variable(fresh("result"), std::move(shape), tensor_.dtype()), {Kind::result});
}

Expr MeshProgram::map(const IndexArray& cell_nodes, int width, std::int64_t node_count) {
  Expr& known = gem::find_or_add(maps_, cell_nodes);
  if (known.op() == gem::Op::variable) return known;
  const Items& items = part_.items;
  return known = declare(gem::index_array(fresh("nodes"), {items.sides() * width},
                                          size("node_count", node_count)),
                         {Kind::per_item, 0, [&items, cell_nodes, width] {
                            return items.rows_of(cell_nodes, width);
                          }});
}

const Expr& MeshProgram::orientation_bits() {
  if (bits_) return *bits_;
  const Items& items = part_.items;
  const int width = orientation_bit_count(assembler_.domain().mesh().cell());
  const auto bit = [&items, all = assembler_.domain().orientations()](
                       std::int64_t k, int position) { return all[items.cell(k)] >> position & 1; };
  const gem::Shape shape{items.sides(), width};
  const Expr whole = declare(gem::index_array(fresh("orientation"), shape, 2),
                             {Kind::per_item, 0, for_each_side(items, width, bit)});
  bits_ = gem::variable(fresh("turned"), shape, part_type(tensor_.dtype()));
  gathers_.push_back(gem::assign(*bits_, whole));
  return *bits_;
}

void MeshProgram::gather_coordinates(const Expr& local) {
  const Domain& domain = assembler_.domain();
  const Buffer& x = domain.coordinates();
  const Expr nodes = map(domain.cell_nodes(), domain.mesh().node_count(), x.rows);
  gem::Shape shape{*nodes.symbol().bound, x.columns};
  const Index node{local.shape()[0], "k"};
  const Index axis{local.shape()[1], "c"};
  gem::Exprs subscripts{nodes(node), axis};
  if (!x.is_row_major()) {
    std::ranges::reverse(shape);
    std::ranges::reverse(subscripts);
  }
  const Expr whole = declare(gem::variable(fresh("all_coordinates"), shape, local.dtype()),
                             {Kind::input, Assembler::coordinates_slot});
  gathers_.push_back(gem::assign(local(node, axis), whole.at(subscripts)));
}

void MeshProgram::gather(const Expr& local, const Dofs& dofs, int slot) {
  const Expr nodes = map(dofs);
  const Expr whole =
      declare(gem::variable(fresh("all_" + local.symbol().name),
                            {*nodes.symbol().bound, dofs.block_size()}, local.dtype()),
              {Kind::input, slot});
  const DofLoops k{nodes, dofs, "k"};
  gathers_.push_back(gem::assign(local(k.local), whole(nodes(k.node), k.copy)));
  if (!transforms_dofs(dofs.space())) return;
  const gem::Exprs entries =
      transformed(listed(local.shape().front(), local), dofs.space(), orientation_bits(), true);
  body_ = with_roots(body_, gem::replace(roots_of(body_), {{local, gem::list_tensor(entries)}}));
}

void MeshProgram::declare_selectors(std::span<const Expr> selectors) {
  const Items& items = part_.items;
  if (selectors.empty()) return;
  const Kind kind = items.is_grouped() ? Kind::per_run : Kind::per_item;
  const auto number = [&items](std::int64_t k, int) { return items.number(k); };
  declare(selectors[0], {kind, 0, for_each_side(items, 1, number)});
  if (selectors.size() < 2) return;
  const Domain& domain = assembler_.domain();
  const auto permutation = [&items, all = domain.orientations(),
                            dimension = domain.mesh().dimension()](std::int64_t k, int) {
    return facet_permutation(dimension, all[items.cell(k)], items.number(k));
  };
  declare(selectors[1], {kind, 0, for_each_side(items, 1, permutation)});
}

Expr MeshProgram::transformed_tensor(std::initializer_list<const Dofs*> axes,
                                     std::vector<gem::Program>& stages) {
  Expr tensor = tensor_;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const forms::Space& space = axes.begin()[axis]->space();
    if (!transforms_dofs(space)) continue;
    const gem::Indices loops = gem::indices_for(tensor.shape());
    const auto entry = [&](std::int64_t k) {
      gem::Exprs subscripts(loops.begin(), loops.end());
      subscripts[axis] = k;
      return tensor.at(subscripts);
    };
    const gem::Exprs line =
        transformed(listed(tensor.shape()[axis], entry), space, orientation_bits(), false);
    tensor = gem::variable(fresh("oriented"), tensor.shape(), tensor.dtype());
    // The line's own loop is innermost.
    stages.push_back(
        {{gem::assign(gem::indexed(tensor, loops), gem::list_tensor(line)(loops[axis]))}});
  }
  return tensor;
}

std::vector<gem::Program> MeshProgram::add_to_total() {
  return {{{gem::add_to(result({}), tensor_)}}};
}

std::vector<gem::Program> MeshProgram::add_to_vector(const Dofs& rows) {
  std::vector<gem::Program> stages;
  const Expr vector = transformed_tensor({&rows}, stages);
  const Expr nodes = map(rows);
  const DofLoops i{nodes, rows, "i"};
  const Expr whole = result({*nodes.symbol().bound, rows.block_size()});
  stages.push_back({{gem::add_to(whole(nodes(i.node), i.copy), vector(i.local))}});
  return stages;
}

std::vector<gem::Program> MeshProgram::add_to_diagonal(const Dofs& dofs) {
  std::vector<gem::Program> stages;
  const Expr matrix = transformed_tensor({&dofs, &dofs}, stages);
  const Expr nodes = map(dofs);
  const DofLoops i{nodes, dofs, "i"};
  const Index j{i.node.extent(), "j"};
  const Expr entry = gem::conditional(gem::equal(nodes(i.node), nodes(j)),
                                      matrix(i.local, Expr{j} * dofs.block_size() + i.copy), 0.0);
  const Expr whole = result({*nodes.symbol().bound, dofs.block_size()});
  stages.push_back({{gem::add_to(whole(nodes(i.node), i.copy), gem::index_sum(j, entry))}});
  return stages;
}

std::vector<gem::Program> MeshProgram::add_to_matrix(const Dofs& rows, const Dofs& columns,
                                                     IndexArray positions,
                                                     std::int64_t entry_count) {
  std::vector<gem::Program> stages;
  const Expr matrix = transformed_tensor({&rows, &columns}, stages);
  const int copies = columns.block_size();
  const Index i{matrix.shape()[0], "i"};
  const Index j{part_.items.sides() * columns.nodes_per_cell(), "j"};
  const Index c{copies, "c"};
  const Expr entries = size("entry_count", entry_count);
  const Expr first = declare(
      gem::index_array(fresh("positions"), {i.extent(), j.extent()}, entries - (copies - 1)),
      {Kind::per_item, 0, [positions = std::move(positions)] { return positions; }});
  stages.push_back(
      {{gem::add_to(result({entries})(first(i, j) + c), matrix(i, Expr{j} * copies + c))}});
  return stages;
}

void MeshProgram::store(const gem::Program& setup) {
  for (const gem::Output& output : setup.outputs) declare(output.variable, {Kind::stored});
}

backends::ItemLoop MeshProgram::loop(std::vector<gem::Program> stages, int lanes) const {
  const auto variables_of = [&] {
    std::vector<std::pair<std::string, Expr>> variables;
    for (const gem::Program& stage : stages) {
      for (const Expr& variable : parameters_of(stage)) {
        gem::find_or_add(variables, variable.symbol().name) = variable;
      }
    }
    return variables;
  };
  gem::Program gather{};
  const auto read = variables_of();
  for (const gem::Output& output : gathers_) {
    if (std::ranges::contains(read, output.variable.symbol().name,
                              [](auto& v) { return v.first; })) {
      gather.outputs.push_back(output);
    }
  }
  const std::string name = stages.front().name;
  stages.insert(stages.begin(), std::move(gather));

  backends::ItemLoop loop{.name = name,
                          .batch = {.count = count_, .shares_outputs = true},
                          .lanes = lanes,
                          .padded = true};
  for (const auto& [own, variable] : variables_of()) {
    const auto found = operands_.find(own);
    if (found == operands_.end()) continue;
    loop.parameters.push_back(variable);
    const Kind kind = found->second.kind;
    if (kind == Kind::input || kind == Kind::result || kind == Kind::per_run) {
      loop.batch.shared.push_back(own);
    }
    if (kind == Kind::stored) loop.interleaved.push_back(own);
  }
  loop.stages = std::move(stages);
  return loop;
}

}  // namespace gemcut::assembly
