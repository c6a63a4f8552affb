// A compiled loop over the items of a part.
#include <algorithm>

#include <gemcut/assembly/mesh_kernel.hpp>
#include <gemcut/assembly/threads.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::assembly {

using Kind = Operand::Kind;

MeshKernel::MeshKernel(const MeshProgram& program, gem::Program body,
                       std::vector<gem::Program> after, int lanes, Store* store)
    : count_(program.items().count()),
      block_size_(program.items().block_size()),
      blocks_(program.items().blocks()) {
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
    if (operand.kind != Kind::per_item && operand.kind != Kind::stored) continue;
    argument.bytes_per_item = *gem::constant_size(parameter.shape()) * size_of(parameter.dtype());
    const bool is_new = !store->contains(name);
    argument.array =
        store->array(name, argument.bytes_per_item * (count_ + backends::item_padding));
    if (is_new && operand.kind == Kind::per_item) {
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
    const std::int64_t first = block * block_size_;
    std::int64_t count = std::min(block_size_, count_ - first);
    std::vector<backends::RawArgument> raw;
    raw.reserve(runtime_->parameters.size());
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
    raw.insert(raw.end(), scratch_.begin(), scratch_.end());
    runtime_->launch(raw, count);
  });
}

bool MeshKernel::reads(int slot) const {
  return std::ranges::any_of(arguments_, [&](const Argument& argument) {
    return argument.kind == Kind::input && argument.number == slot;
  });
}

int lanes_for(const Part& part, const Options& options, std::int64_t matrix_entries) {
  // On an entity each item picks its own tables. A large matrix fills the lanes by itself, and a
  // copy for each lane would not fit the cache.
  constexpr std::int64_t most_entries = 150;
  if (part.type != IntegralType::cell || matrix_entries > most_entries) return 1;
  const int bytes = static_cast<int>(size_of(part_type(options.scalar_type)));
  return std::max(target_for(options.arch).vector_bytes / bytes, 1);
}

forms::ElementProgram element_program(const Part& part, const forms::Form& form,
                                      const Options& options, int lanes,
                                      const std::optional<gem::Expr>& trial_dofs) {
  forms::Options own = options;
  own.entity_cell = part.entity_cell;
  return integral_program(form, own, {gem::Output::Mode::overwrite, false, lanes > 1, trial_dofs});
}

}  // namespace gemcut::assembly
