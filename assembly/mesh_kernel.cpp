// A compiled loop over the items of a part.
#include <algorithm>

#include <gemcut/assembly/mesh_kernel.hpp>
#include <gemcut/assembly/threads.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::assembly {

using Kind = Operand::Kind;

MeshKernel::MeshKernel(const MeshProgram& program, gem::Program body,
                       std::vector<gem::Program> after, int lanes, Store* store)
    : runs_(program.items().runs()), blocks_(program.items().blocks()) {
  after.insert(after.begin(), std::move(body));
  const backends::ItemLoop loop = program.loop(std::move(after), lanes);
  const Options& options = program.options();
  runtime_ = backends::build_for_host(
      loop, {.arch = options.arch, .observer = options.observer, .placement = options.placement});
  Store own;
  if (store == nullptr) store = &own;
  for (const gem::Expr& parameter : loop.parameters) {
    const std::string& name = parameter.symbol().name;
    const Operand& operand = program.operand(name);
    Argument& argument = arguments_.emplace_back(Argument{operand.kind, operand.number});
    if (!operand.make_indices && operand.kind != Kind::stored) continue;
    argument.bytes_per_item = *gem::constant_size(parameter.shape()) * size_of(parameter.dtype());
    const bool is_new = !store->contains(name);
    argument.array = store->array(
        name, argument.bytes_per_item * (program.items().count() + backends::item_padding));
    if (is_new && operand.make_indices) {
      std::ranges::copy(*operand.make_indices(),
                        reinterpret_cast<std::int32_t*>(argument.array.get()));
    }
  }
  for (const auto& [variable, intent] : runtime_->parameters) {
    if (intent != impero::Parameter::Intent::scratch) continue;
    scratch_.push_back(
        {nullptr, *gem::constant_size(variable.shape()) * size_of(variable.dtype())});
  }
}

void MeshKernel::run(std::span<const Buffer> inputs, void* result, int threads,
                     std::size_t result_step) const {
  run_tasks(blocks_, threads, [&](int block) {
    std::vector<backends::RawArgument> raw;
    for (auto [first, count] : runs_[block]) {
      raw.clear();
      for (const Argument& argument : arguments_) {
        const void* data = argument.array.get() + first * argument.bytes_per_item;
        if (argument.kind == Kind::size) data = &argument.number;
        if (argument.kind == Kind::input) data = inputs[argument.number].data;
        if (argument.kind == Kind::result) {
          data = static_cast<std::byte*>(result) + block * result_step;
        }
        raw.push_back({const_cast<void*>(data), 0});
      }
      raw.push_back({&count, 0});
      raw.append_range(scratch_);
      runtime_->launch(raw, count);
    }
  });
}

bool MeshKernel::reads(int slot) const {
  return std::ranges::any_of(arguments_, [&](const Argument& argument) {
    return argument.kind == Kind::input && argument.number == slot;
  });
}

}  // namespace gemcut::assembly
