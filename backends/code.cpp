// Generated code, and how the cache finds it before any pass has run.
#include <gemcut/backends/cache.hpp>
#include <gemcut/backends/code.hpp>

namespace gemcut::backends {
namespace {

enum class Input : std::uint8_t { program, item_loop };

void encode_batch(gem::Encoder& key, const impero::Batch& batch) {
  const auto& [count, shared, shares_outputs] = batch;
  key(count, shared, shares_outputs);
}

}  // namespace

gem::Encoder key_for(const gem::Program& program, const std::optional<impero::Batch>& batch) {
  gem::Encoder key;
  key(Input::program, program, batch.has_value());
  if (batch) encode_batch(key, *batch);
  return key;
}

gem::Encoder key_for(const ItemLoop& loop) {
  const auto& [name, stages, parameters, batch, lanes, interleaved, padded, independent_run] = loop;
  gem::Encoder key;
  key(Input::item_loop, name, stages, parameters, lanes, interleaved, padded, independent_run);
  encode_batch(key, batch);
  return key;
}

void encode(gem::Encoder& key, const impero::Target& target, const Options& options) {
  const auto& [vector_bytes, registers, stack, level1, level2, is_full_c, offloads] = target;
  key(vector_bytes, registers, stack, level1, level2, is_full_c, offloads);

  const auto& [device, arch, accumulates, observer, threads, placement, linearisation, accelerator,
               mapping, work_groups] = options;
  const auto& [count, least_work] = threads;
  const auto& [overflow, stack_bytes, reuse] = placement;
  const auto& [flatten, macros, narrow] = linearisation;
  key(device, arch, accumulates, count, least_work, overflow, stack_bytes, reuse, macros, narrow,
      mapping);
  const auto& [roles, items, group_size] = work_groups;
  key(roles.size(), items, group_size);
  for (const auto& [name, role] : roles) key(name, role);
  if (observer || flatten) key.give_up();
}

Code cached_code(gem::Encoder key, const impero::Target& target, const Options& options,
                 const std::function<Code()>& generate) {
  encode(key, target, options);
  std::optional<std::string> bytes = key.finish();
  if (!bytes) return generate();
  std::string value = remembered("code", std::move(*bytes), [&] {
    const auto [parameters, source] = generate();
    gem::Encoder entry;
    entry(source.size(), parameters.size());
    for (const auto& [variable, intent] : parameters) entry(variable, intent);
    return entry.finish().value() + source;
  });
  gem::Decoder entry{value};
  Code code;
  const auto source_bytes = entry.next<std::size_t>();
  code.parameters.resize(entry.next<std::size_t>());
  for (auto& [variable, intent] : code.parameters) entry(variable, intent);
  code.source = std::move(value.erase(0, value.size() - source_bytes));  // Cheaper than a copy.
  return code;
}

}  // namespace gemcut::backends
