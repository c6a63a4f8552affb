// A loop over the items of a part on an accelerator.
#include <algorithm>

#include <gemcut/assembly/device_kernel.hpp>
#include <gemcut/gem/interpreter.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::assembly {
namespace {

using backends::DeviceArray;
using Kind = Operand::Kind;

/// Stretches of blocks, none of which waits for another in its own.
std::vector<Items::Run> colours_of(const Items& items) {
  std::vector<Items::Run> colours;
  int first = 0;
  for (int block = 0; block < std::ssize(items.blocks()); ++block) {
    const Items::Run& run = items.runs()[block].front();
    if (block == 0 ||
        std::ranges::any_of(items.blocks()[block], [&](int other) { return other >= first; })) {
      colours.push_back({run.first, 0});
      first = block;
    }
    colours.back().count += run.count;
  }
  return colours;
}

}  // namespace

std::size_t DeviceStore::bytes() const {
  std::size_t total = 0;
  for (const auto& entry : arrays) total += bytes_of(entry.second);
  return total;
}

DeviceKernel::DeviceKernel(const MeshProgram& program, gem::Program body,
                           std::vector<gem::Program> after, int lanes, DeviceStore* store) {
  after.insert(after.begin(), std::move(body));
  backends::ItemLoop loop = program.loop(std::move(after), lanes);
  const Items& items = program.items();
  const bool by_colours = store->options.mapping == backends::Mapping::cpu;
  if (by_colours) loop.independent_run = items.block_size();
  runtime_ = backends::build_for_device(loop, store->options);

  const std::vector<Items::Run> runs =
      by_colours ? colours_of(items) : std::vector<Items::Run>{{0, items.count()}};
  for (const Items::Run& run : runs) batches_.push_back({run.count});
  for (const gem::Expr& parameter : loop.parameters) {
    const std::string& name = parameter.symbol().name;
    const Operand& operand = program.operand(name);
    operands_.emplace_back(operand.kind, operand.number);
    const IndexArray indices = operand.make_indices ? operand.make_indices() : nullptr;
    for (std::size_t k = 0; k < runs.size(); ++k) {
      std::optional<DeviceArray>& array = batches_[k].arrays.emplace_back();
      if (!indices && operand.kind != Kind::stored) continue;
      const auto [first, count] = runs[k];
      const std::int64_t width = *gem::constant_size(parameter.shape());
      const auto [entry, is_new] =
          store->arrays.try_emplace({name, first}, *store->options.accelerator, parameter.dtype(),
                                    width * (count + backends::item_padding));
      array = entry->second;
      if (!is_new || !indices) continue;
      std::vector<std::int32_t> padded(array->size());
      std::copy_n(indices->begin() + first * width, count * width, padded.begin());
      array->write(padded);
    }
  }
  for (Batch& batch : batches_) {
    for (const auto& [variable, intent] : runtime_->parameters) {
      if (intent != impero::Parameter::Intent::scratch) continue;
      std::size_t bytes = size_of(variable.dtype());
      for (const gem::Expr& extent : variable.shape()) {
        bytes *= gem::evaluate_extent(extent, {{loop.batch.count.symbol().name, {batch.count}}});
      }
      batch.scratch.push_back({nullptr, bytes});
    }
  }
}

void DeviceKernel::run(std::span<const Buffer> inputs, void* result, int /*threads*/) const {
  for (const Batch& batch : batches_) {
    std::vector<backends::RawArgument> raw;
    std::vector<const DeviceArray*> resident;
    for (const auto& [kind, number] : operands_) {
      const std::optional<DeviceArray>& own = batch.arrays[raw.size()];
      resident.push_back(own ? &*own : nullptr);
      if (kind == Kind::input) resident.back() = &DeviceArray::of(inputs[number]);
      if (kind == Kind::result) resident.back() = static_cast<const DeviceArray*>(result);
      raw.push_back({const_cast<std::int64_t*>(&number), 0});
    }
    raw.push_back({const_cast<std::int64_t*>(&batch.count), 0});
    raw.append_range(batch.scratch);
    resident.resize(raw.size());
    runtime_->launch_resident(raw, resident, batch.count);
  }
}

bool DeviceKernel::reads(int slot) const {
  return std::ranges::contains(operands_, std::pair{Kind::input, std::int64_t{slot}});
}

}  // namespace gemcut::assembly
