// Runs kernels on an accelerator of either kind.
#include <algorithm>
#include <mutex>
#include <valarray>

#include <fmt/core.h>

#include <gemcut/backends/cache.hpp>
#include <gemcut/backends/code.hpp>
#include <gemcut/backends/device_array.hpp>
#include <gemcut/backends/device_code.hpp>
#include <gemcut/backends/driver.hpp>
#include <gemcut/backends/runtime.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/formula.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::backends {
namespace {

using Intent = impero::Parameter::Intent;

template <class T>
DeviceArray upload_as(const gem::Expr& table, const Accelerator& accelerator) {
  // An array of its own, since a vector of bools is not contiguous.
  std::valarray<T> entries(table.values().size());
  std::ranges::transform(table.values(), std::begin(entries), [](const gem::Number& value) {
    if constexpr (std::integral<T>) return static_cast<T>(std::get<std::int64_t>(value));
    return static_cast<T>(gem::as_double(value));
  });
  return {accelerator, Buffer{std::begin(entries), std::ssize(entries), 1, 1, 1}};
}

DeviceArray upload(const gem::Expr& table, const Accelerator& accelerator) {
  // By DType. Complex numbers are pairs of reals by now.
  constexpr std::array uploaders{upload_as<bool>, upload_as<std::int32_t>, upload_as<std::int64_t>,
                                 upload_as<float>, upload_as<double>};
  return uploaders.at(static_cast<std::size_t>(table.dtype()))(table, accelerator);
}

class DeviceRuntime final : public Runtime {
 public:
  DeviceRuntime(Accelerator accelerator, DeviceCode code)
      : accelerator_(std::move(accelerator)),
        module_(accelerator_.driver().load(code.source)),
        launches_(std::move(code.launches)),
        scratch_(code.parameters.size()) {
    parameters = std::move(code.parameters);
    source = std::move(code.source);
    gem::Exprs variables;
    for (const impero::Parameter& parameter : parameters) variables.push_back(parameter.variable);
    for (const Launch& launch : launches_) groups_.emplace_back(launch.groups, variables);
    for (const gem::Expr& table : code.tables) tables_.push_back(upload(table, accelerator_));
  }

  void launch(std::span<RawArgument> arguments, std::int64_t items) const override {
    launch_resident(arguments, std::vector<const DeviceArray*>(arguments.size()), items);
  }

  void launch_resident(std::span<RawArgument> arguments,
                       std::span<const DeviceArray* const> resident,
                       std::int64_t items) const override {
    for (const DeviceArray* array : resident) {
      if (array != nullptr && array->accelerator() != accelerator_) {
        throw InputError("an array is on another accelerator than the kernel's");
      }
    }
    if (items == 0) return;
    const Driver& driver = accelerator_.driver();
    // The scratch arrays are the runtime's, so one call's launches must follow each other.
    const std::lock_guard lock{mutex_};
    std::vector<Driver::Operand> operands(arguments.size());
    std::vector<std::int64_t> sizes(arguments.size());
    std::vector<Driver::Memory> copies(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto& [data, bytes] = arguments[i];
      const Intent intent = parameters[i].intent;
      if (intent == Intent::size) {
        operands[i].size = sizes[i] = *static_cast<const std::int64_t*>(data);
      } else if (intent == Intent::scratch) {
        auto& [memory, capacity] = scratch_[i];
        if (!memory || capacity < bytes) scratch_[i] = {driver.allocate(bytes + 1), bytes};
        operands[i].memory = memory.get();
      } else if (resident[i] != nullptr) {
        operands[i].memory = resident[i]->memory();
      } else {
        operands[i].memory = (copies[i] = driver.allocate(std::max<std::size_t>(bytes, 1))).get();
        if (intent != Intent::out && bytes > 0) driver.write(operands[i].memory, data, bytes);
      }
    }
    for (const DeviceArray& table : tables_) operands.push_back({table.memory(), 0});
    for (std::size_t k = 0; k < launches_.size(); ++k) {
      if (const std::int64_t groups = groups_[k](sizes); groups > 0) {
        driver.launch(module_.get(), launches_[k].function, operands, groups,
                      launches_[k].group_shape);
      }
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (copies[i] && parameters[i].intent != Intent::in && arguments[i].bytes > 0) {
        driver.read(copies[i].get(), arguments[i].data, arguments[i].bytes);
      }
    }
  }

 private:
  Accelerator accelerator_;
  Driver::Module module_;
  std::vector<Launch> launches_;
  std::vector<gem::Formula> groups_;
  std::vector<DeviceArray> tables_;
  mutable std::mutex mutex_;
  mutable std::vector<std::pair<Driver::Memory, std::size_t>> scratch_;
};

void require_precision(const gem::Program& program, const DeviceInfo& device) {
  const auto is_double = [](const gem::Expr& e) {
    return part_type(e.dtype()) == gem::DType::float64;
  };
  if (!device.has_doubles && std::ranges::any_of(gem::post_order(roots_of(program)), is_double)) {
    throw UnsupportedError(
        fmt::format("the device '{}' has no double precision; compute in float32, or "
                    "choose another",
                    device.name));
  }
}

/// As `cached_code` does for the host.
DeviceCode cached(gem::Encoder key, const DeviceLimits& limits, Options options,
                  const std::function<DeviceCode()>& generate) {
  const auto& [is_cpu, vector_bytes, group_size, local_bytes, constant_bytes] = limits;
  key(is_cpu, vector_bytes, group_size, local_bytes, constant_bytes);
  options.mapping = mapping_for(options, limits);
  encode(key, {}, options);
  std::optional<std::string> bytes = key.finish();
  if (!bytes) return generate();
  const std::string value = remembered("device", std::move(*bytes), [&] {
    const auto [source, parameters, launches, tables] = generate();
    gem::Encoder entry;
    entry(source, tables, parameters.size(), launches.size());
    for (const auto& [variable, intent] : parameters) entry(variable, intent);
    for (const auto& [function, groups, shape] : launches) {
      entry(function, groups, shape[0], shape[1], shape[2]);
    }
    return entry.finish().value();
  });
  gem::Decoder entry{value};
  DeviceCode code;
  entry(code.source, code.tables);
  code.parameters.resize(entry.next<std::size_t>());
  code.launches.resize(entry.next<std::size_t>());
  for (auto& [variable, intent] : code.parameters) entry(variable, intent);
  for (auto& [function, groups, shape] : code.launches) {
    entry(function, groups, shape[0], shape[1], shape[2]);
  }
  return code;
}

}  // namespace

Accelerator accelerator_for(const Options& options) {
  if (!options.accelerator) return Accelerator::usual(options.device);
  if (options.accelerator->info().kind != options.device) {
    throw InputError("the option accelerator is not of the kind that the option device names");
  }
  return *options.accelerator;
}

std::unique_ptr<Runtime> build_for_device(const gem::Program& program, const Options& options,
                                          const std::optional<impero::Batch>& batch) {
  const Accelerator accelerator = accelerator_for(options);
  require_precision(program, accelerator.info());
  const DeviceLimits& limits = accelerator.info().limits;
  return std::make_unique<DeviceRuntime>(
      accelerator, cached(key_for(program, batch), limits, options,
                          [&] { return generate_for_device(program, batch, limits, options); }));
}

std::unique_ptr<Runtime> build_for_device(const ItemLoop& loop, const Options& options) {
  const Accelerator accelerator = accelerator_for(options);
  for (const gem::Program& stage : loop.stages) require_precision(stage, accelerator.info());
  const DeviceLimits& limits = accelerator.info().limits;
  return std::make_unique<DeviceRuntime>(accelerator, cached(key_for(loop), limits, options, [&] {
                                           return generate_for_device(loop, limits, options);
                                         }));
}

}  // namespace gemcut::backends
