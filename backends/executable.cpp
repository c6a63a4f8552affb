// A compiled program, which checks its arguments at each call.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <gemcut/backends/device_array.hpp>
#include <gemcut/backends/executable.hpp>
#include <gemcut/backends/strided.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/scratch.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::backends {
namespace {

using Intent = impero::Parameter::Intent;
using Extents = std::pmr::vector<std::int64_t>;
using Formulas = std::span<const gem::Formula>;

/// The room on the stack for row-major copies of strided matrices.
constexpr std::size_t quick_image_bytes = 16384;

/// Whether a matrix's rows can stand for some leading axes. A vector fits any shape of its size.
bool rows_fit(const Buffer& buffer, std::span<const std::int64_t> extents) {
  if (buffer.rows <= 1 || buffer.columns <= 1) return true;
  std::int64_t leading = 1;
  for (const std::int64_t extent : extents) {
    if ((leading *= extent) == buffer.rows) return true;
  }
  return false;
}

/// Evaluates a parameter's extents, and gives its size in bytes.
std::size_t measure(const gem::Expr& parameter, Formulas formulas, const Extents& sizes,
                    Extents& extents) {
  extents.clear();
  for (const gem::Formula& extent : formulas) extents.push_back(extent(sizes));
  std::int64_t bytes =
      std::ranges::contains(extents, 0) ? 0 : std::int64_t(size_of(parameter.dtype()));
  for (const std::int64_t extent : extents) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) {
      refuse_argument(parameter, "is too large to address");
    }
  }
  return static_cast<std::size_t>(bytes);
}

std::vector<gem::Formula> formulas_for(const gem::Expr& array, const gem::Exprs& parameters) {
  std::vector<gem::Formula> formulas;
  for (const gem::Expr& extent : array.shape()) formulas.emplace_back(extent, parameters);
  return formulas;
}

void check(const gem::Expr& parameter, bool is_output, const Argument& argument, std::size_t bytes,
           const Extents& extents) {
  const Buffer& buffer = argument.buffer;
  if (argument.size) refuse_argument(parameter, "is an integer, but must be an array");
  if (buffer.dtype != parameter.dtype()) {
    refuse_argument(parameter, fmt::format("holds {}, but must hold {}", name_of(buffer.dtype),
                                           name_of(parameter.dtype())));
  }
  if (is_output && !buffer.writable) {
    refuse_argument(parameter, "is const, but the kernel writes it");
  }
  const auto count = static_cast<std::int64_t>(bytes / size_of(buffer.dtype));
  const auto shape = [&] { return gem::to_string(gem::Shape(extents.begin(), extents.end())); };
  if (buffer.size() != count) {
    refuse_argument(parameter, fmt::format("has {} entries, but its shape {} needs {}",
                                           buffer.size(), shape(), count));
  }
  if (!rows_fit(buffer, extents)) {
    refuse_argument(parameter, fmt::format("is {} by {}, but its shape is {}", buffer.rows,
                                           buffer.columns, shape()));
  }
}

/// The position and the value of the first entry of an index array that is outside [0, bound).
std::optional<std::pair<std::size_t, std::int64_t>> stray_subscript(const RawArgument& raw,
                                                                    gem::DType dtype,
                                                                    std::int64_t bound) {
  for (std::size_t k = 0; k * size_of(dtype) < raw.bytes; ++k) {
    const std::int64_t entry = dtype == gem::DType::int32
                                   ? static_cast<const std::int32_t*>(raw.data)[k]
                                   : static_cast<const std::int64_t*>(raw.data)[k];
    if (entry < 0 || entry >= bound) return std::pair{k, entry};
  }
  return std::nullopt;
}

}  // namespace

void refuse_argument(const gem::Expr& parameter, const std::string& fault) {
  throw InputError(fmt::format("argument '{}' {}", parameter.symbol().name, fault));
}

Executable::Executable(const gem::Program& program, const Options& options,
                       const std::optional<impero::Batch>& batch)
    : Executable(gem::parameters_of(program), batch, options,
                 is_accelerator(options.device) ? build_for_device(program, options, batch)
                                                : build_for_host(program, options, batch)) {}

Executable::Executable(const ItemLoop& loop, const Options& options)
    : Executable(loop.parameters, loop.batch, options, build_for_host(loop, options)) {}

Executable::Executable(gem::Exprs parameters, const std::optional<impero::Batch>& batch,
                       const Options& options, std::shared_ptr<const Runtime> runtime)
    : parameters_(std::move(parameters)),
      is_batched_(batch.has_value()),
      runtime_(std::move(runtime)) {
  if (options.observer) options.observer("source", runtime_->source);
  if (batch) {
    for (gem::Expr& parameter : parameters_) parameter = impero::batched(parameter, *batch);
    parameters_.push_back(batch->count);
  }
  const bool needs_scratch = runtime_->parameters.size() > parameters_.size();
  for (const gem::Expr& parameter : parameters_) {
    const Intent intent = runtime_->parameters[expected_.size()].intent;
    const auto& bound = parameter.symbol().bound;
    const bool is_plain =
        !is_run_time_size(parameter) && (!bound || bound->as_integer()) && !needs_scratch;
    expected_.push_back(
        {parameter.dtype(), intent == Intent::out || intent == Intent::in_out,
         gem::constant_extents(parameter.shape()).value_or(std::vector<std::int64_t>{}),
         is_plain ? gem::constant_size(parameter.shape()).value_or(-1) : -1,
         bound ? bound->as_integer() : std::nullopt, formulas_for(parameter, parameters_),
         bound ? std::optional{gem::Formula{*bound, parameters_}} : std::nullopt});
  }
  for (const auto& scratch : std::span{runtime_->parameters}.subspan(parameters_.size())) {
    scratch_extents_.push_back(formulas_for(scratch.variable, parameters_));
  }
}

void Executable::operator()(std::span<const Argument> arguments) const {
  std::vector<Argument> ordered;
  for (const gem::Expr& parameter : parameters_) {
    const std::string_view name = parameter.symbol().name;
    const auto count = std::ranges::count(arguments, name, &Argument::name);
    if (count != 1) refuse_argument(parameter, count == 0 ? "is missing" : "is given twice");
    ordered.push_back(*std::ranges::find(arguments, name, &Argument::name));
  }
  for (const Argument& argument : arguments) {
    if (!std::ranges::contains(ordered, argument.name, &Argument::name)) {
      throw InputError(fmt::format("the kernel has no argument '{}'", argument.name));
    }
  }
  call(ordered);
}

void Executable::call(std::span<const Argument> arguments) const {
  if (arguments.size() != expected_.size()) {
    throw InputError(
        fmt::format("the kernel takes {} arguments, not {}", expected_.size(), arguments.size()));
  }
  std::array<const Buffer*, most_quick_arguments> buffers;
  const std::size_t count = std::min(arguments.size(), buffers.size());
  for (std::size_t i = 0; i < count; ++i) buffers[i] = &arguments[i].buffer;
  if (!try_call({buffers.data(), count})) check_and_launch(arguments);
}

bool Executable::try_call(std::span<const Buffer* const> arguments) const {
  if (arguments.size() != expected_.size() || arguments.size() > most_quick_arguments) return false;
  std::array<RawArgument, most_quick_arguments> raw;
  std::array<RawArgument, most_quick_arguments> hulls;
  alignas(std::max_align_t) std::array<std::byte, quick_image_bytes> images;
  std::size_t used = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Buffer& buffer = *arguments[i];
    const Expected& expected = expected_[i];
    if (buffer.on_device || buffer.size() != expected.count || buffer.dtype != expected.dtype ||
        (expected.is_output && !buffer.writable) || !rows_fit(buffer, expected.extents)) {
      return false;
    }
    const std::size_t bytes = static_cast<std::size_t>(expected.count) * size_of(buffer.dtype);
    raw[i] = {buffer.data, bytes};
    hulls[i] = {buffer.data, bytes};  // Reading `raw[i]` back in one piece would stall.
    if (!buffer.is_row_major()) {
      if (bytes >= images.size() - used) return false;
      hulls[i] = hull_of(buffer);
      raw[i].data = &images[used];
      used += (bytes / sizeof(gem::Complex) + 1) * sizeof(gem::Complex);
      if (runtime_->parameters[i].intent != Intent::out) {
        copy_matrix<Copy::into_image>(buffer, raw[i].data);
      }
    }
    if (expected.bound && stray_subscript(raw[i], buffer.dtype, *expected.bound)) return false;
    for (std::size_t j = 0; j < i; ++j) {
      if ((expected.is_output || expected_[j].is_output) && overlap(hulls[i], hulls[j])) {
        return false;
      }
    }
  }
  runtime_->launch({raw.data(), arguments.size()}, 1);
  for (std::size_t i = 0; used > 0 && i < arguments.size(); ++i) {
    if (expected_[i].is_output && raw[i].data != arguments[i]->data) {
      copy_matrix<Copy::from_image>(*arguments[i], raw[i].data);
    }
  }
  return true;
}

bool Executable::may_repeat() const {
  const auto is_bounded = [](const Expected& e) { return e.bound_formula.has_value(); };
  return !is_batched_ && scratch_extents_.empty() && std::ranges::none_of(expected_, is_bounded);
}

bool Executable::try_repeat(std::span<RawArgument> arguments) const {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!expected_[i].is_output) continue;
    for (std::size_t j = 0; j < arguments.size(); ++j) {
      if (j != i && overlap(arguments[i], arguments[j])) return false;
    }
  }
  runtime_->launch(arguments, 1);
  return true;
}

void Executable::check_and_launch(std::span<const Argument> arguments) const {
  gem::Scratch memory;
  Extents sizes(arguments.size(), &memory);
  Extents extents{&memory};
  std::pmr::vector<RawArgument> raw(runtime_->parameters.size(), &memory);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!is_run_time_size(parameters_[i])) continue;
    if (arguments[i].size.value_or(-1) < 0) {
      refuse_argument(parameters_[i], "must be an integer, and not negative");
    }
    sizes[i] = *arguments[i].size;
    raw[i] = {&sizes[i], 0};
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const gem::Expr& parameter = parameters_[i];
    if (is_run_time_size(parameter)) continue;
    const Buffer& buffer = arguments[i].buffer;
    raw[i] = {buffer.data, measure(parameter, expected_[i].formulas, sizes, extents)};
    check(parameter, expected_[i].is_output, arguments[i], raw[i].bytes, extents);
    if (!buffer.is_row_major()) {
      raw[i].data = memory.allocate(raw[i].bytes);
      if (runtime_->parameters[i].intent != Intent::out) {
        copy_matrix<Copy::into_image>(buffer, raw[i].data);
      }
    }
    if (const auto& bound = expected_[i].bound_formula) {
      const std::int64_t limit = (*bound)(sizes);
      if (buffer.on_device) {
        Buffer image = buffer;
        image.on_device = false;
        image.data = raw[i].data = memory.allocate(raw[i].bytes + 1);
        DeviceArray::of(buffer).read(image);
      }
      if (const auto stray = stray_subscript(raw[i], buffer.dtype, limit)) {
        refuse_argument(parameter, fmt::format("has {} at position {}, outside [0, {})",
                                               stray->second, stray->first, limit));
      }
    }
    for (std::size_t j = 0; j < i; ++j) {
      if ((expected_[i].is_output || expected_[j].is_output) &&
          overlap(buffer, arguments[j].buffer)) {
        refuse_argument(parameter, fmt::format("overlaps '{}', and the kernel writes one of them",
                                               parameters_[j].symbol().name));
      }
    }
  }
  for (std::size_t i = arguments.size(); i < raw.size(); ++i) {
    raw[i] = {nullptr, measure(runtime_->parameters[i].variable,
                               scratch_extents_[i - arguments.size()], sizes, extents)};
  }
  const std::int64_t items = is_batched_ ? *arguments.back().size : 1;
  std::pmr::vector<const DeviceArray*> resident{&memory};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].buffer.on_device) continue;
    resident.resize(raw.size());
    resident[i] = &DeviceArray::of(arguments[i].buffer);
  }
  resident.empty() ? runtime_->launch(raw, items) : runtime_->launch_resident(raw, resident, items);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (expected_[i].is_output && raw[i].data != arguments[i].buffer.data) {
      copy_matrix<Copy::from_image>(arguments[i].buffer, raw[i].data);
    }
  }
}

}  // namespace gemcut::backends
