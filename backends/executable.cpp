// A compiled program, which checks its arguments at each call.
#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include <fmt/core.h>

#include <gemcut/backends/executable.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/interpreter.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::backends {
namespace {

using Intent = impero::Parameter::Intent;
using Extents = std::vector<std::int64_t>;

constexpr std::size_t most_quick_arguments = 16;

bool is_size(const gem::Expr& parameter) {
  return parameter.symbol().kind == gem::Symbol::Kind::size;
}

[[noreturn]] void refuse(const gem::Expr& parameter, const std::string& fault) {
  throw InputError(fmt::format("argument '{}' {}", parameter.symbol().name, fault));
}

/// Whether a matrix's rows can stand for some leading axes. A vector fits any shape of its size.
bool rows_fit(const Buffer& buffer, const Extents& extents) {
  std::int64_t leading = 1;
  return buffer.rows <= 1 || buffer.columns <= 1 ||
         std::ranges::any_of(
             extents, [&](std::int64_t extent) { return (leading *= extent) == buffer.rows; });
}

bool overlap(const RawArgument& a, const RawArgument& b) {
  const auto x = reinterpret_cast<std::uintptr_t>(a.data);
  const auto y = reinterpret_cast<std::uintptr_t>(b.data);
  return x < y + b.bytes && y < x + a.bytes && a.bytes > 0 && b.bytes > 0;
}

/// The bytes of the entry at this row and column.
RawArgument entry_of(const Buffer& matrix, std::int64_t row, std::int64_t column) {
  const std::size_t bytes = size_of(matrix.dtype);
  const std::int64_t offset = row * matrix.row_stride + column * matrix.column_stride;
  return {static_cast<std::byte*>(matrix.data) + offset * std::int64_t(bytes), bytes};
}

/// The bytes from a matrix's lowest entry to its highest.
RawArgument hull_of(const Buffer& matrix) {
  if (matrix.size() == 0) return {};
  const std::int64_t row = matrix.rows - 1;
  const std::int64_t column = matrix.columns - 1;
  const auto [lowest, bytes] =
      entry_of(matrix, matrix.row_stride < 0 ? row : 0, matrix.column_stride < 0 ? column : 0);
  const std::int64_t steps =
      row * std::abs(matrix.row_stride) + column * std::abs(matrix.column_stride);
  return {lowest, bytes * static_cast<std::size_t>(steps + 1)};
}

/// Two blocks of one matrix may interleave without sharing an entry.
bool overlap(const Buffer& a, const Buffer& b) {
  if (!overlap(hull_of(a), hull_of(b))) return false;
  if (a.is_row_major() && b.is_row_major()) return true;
  std::vector<RawArgument> entries;
  for (const Buffer& matrix : {a, b}) {
    for (std::int64_t i = 0; i < matrix.size(); ++i) {
      entries.push_back(entry_of(matrix, i / matrix.columns, i % matrix.columns));
    }
  }
  std::ranges::sort(entries, {}, &RawArgument::data);
  const auto touch = [](const RawArgument& x, const RawArgument& y) { return overlap(x, y); };
  return std::ranges::adjacent_find(entries, touch) != entries.end();
}

/// Evaluates a parameter's extents, and gives its size in bytes.
std::size_t measure(const gem::Expr& parameter, const gem::Values& sizes, Extents& extents) {
  for (const gem::Expr& extent : parameter.shape())
    extents.push_back(gem::evaluate_extent(extent, sizes));
  std::int64_t bytes =
      std::ranges::count(extents, 0) > 0 ? 0 : std::int64_t(size_of(parameter.dtype()));
  for (const std::int64_t extent : extents) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) refuse(parameter, "is too large to address");
  }
  return static_cast<std::size_t>(bytes);
}

std::size_t checked_bytes(const gem::Expr& parameter, bool is_output, const Argument& argument,
                          const gem::Values& sizes) {
  const Buffer& buffer = argument.buffer;
  if (argument.size) refuse(parameter, "is an integer, but must be an array");
  if (buffer.dtype != parameter.dtype()) {
    refuse(parameter, fmt::format("holds {}, but must hold {}", name_of(buffer.dtype),
                                  name_of(parameter.dtype())));
  }
  if (is_output && !buffer.writable) refuse(parameter, "is const, but the kernel writes it");
  Extents extents;
  const std::size_t bytes = measure(parameter, sizes, extents);
  const auto count = static_cast<std::int64_t>(bytes / size_of(buffer.dtype));
  const auto shape = [&] { return gem::to_string(gem::Shape(extents.begin(), extents.end())); };
  if (buffer.size() != count) {
    refuse(parameter,
           fmt::format("has {} entries, but its shape {} needs {}", buffer.size(), shape(), count));
  }
  if (!rows_fit(buffer, extents)) {
    refuse(parameter,
           fmt::format("is {} by {}, but its shape is {}", buffer.rows, buffer.columns, shape()));
  }
  return bytes;
}

template <class Integer>
void check_subscripts(const gem::Expr& parameter, const RawArgument& raw, std::int64_t bound) {
  const std::span entries{static_cast<const Integer*>(raw.data), raw.bytes / sizeof(Integer)};
  const auto stray =
      std::ranges::find_if(entries, [&](Integer entry) { return entry < 0 || entry >= bound; });
  if (stray != entries.end()) {
    refuse(parameter, fmt::format("has {} at position {}, outside [0, {})", *stray,
                                  stray - entries.begin(), bound));
  }
}

/// Copies between a strided matrix and its row-major image.
void transfer(const Buffer& matrix, std::byte* image, bool into_image) {
  const std::size_t bytes = size_of(matrix.dtype);
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (std::int64_t column = 0; column < matrix.columns; ++column, image += bytes) {
      void* entry = entry_of(matrix, row, column).data;
      std::memcpy(into_image ? image : entry, into_image ? entry : image, bytes);
    }
  }
}

}  // namespace

Executable::Executable(const gem::Program& program, const Options& options,
                       const std::optional<impero::Batch>& batch)
    : parameters_(gem::parameters_of(program)),
      is_batched_(batch.has_value()),
      runtime_(options.device == Device::host ? build_for_host(program, options, batch)
                                              : build_for_opencl(program, options, batch)) {
  if (options.observer) options.observer("source", runtime_->source);
  if (batch) {
    for (gem::Expr& parameter : parameters_) parameter = impero::batched(parameter, *batch);
    parameters_.push_back(batch->count);
  }
  const bool needs_scratch = runtime_->parameters.size() > parameters_.size();
  for (const gem::Expr& parameter : parameters_) {
    const Intent intent = runtime_->parameters[expected_.size()].intent;
    const bool is_plain = !is_size(parameter) && !parameter.symbol().bound && !needs_scratch;
    expected_.push_back({parameter.dtype(), intent == Intent::out || intent == Intent::in_out,
                         gem::constant_extents(parameter.shape()).value_or(Extents{}),
                         is_plain ? gem::constant_size(parameter.shape()).value_or(-1) : -1});
  }
}

void Executable::operator()(std::span<const Argument> arguments) const {
  std::vector<Argument> ordered;
  for (const gem::Expr& parameter : parameters_) {
    const std::string_view name = parameter.symbol().name;
    const auto count = std::ranges::count(arguments, name, &Argument::name);
    if (count != 1) refuse(parameter, count == 0 ? "is missing" : "is given twice");
    ordered.push_back(*std::ranges::find(arguments, name, &Argument::name));
  }
  for (const Argument& argument : arguments) {
    if (std::ranges::count(ordered, argument.name, &Argument::name) == 0) {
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
  std::array<RawArgument, most_quick_arguments> raw;
  if (arguments.size() <= raw.size() && are_plainly_valid(arguments, raw.data())) {
    runtime_->launch({raw.data(), arguments.size()}, 1);
  } else {
    check_and_launch(arguments);
  }
}

bool Executable::are_plainly_valid(std::span<const Argument> arguments, RawArgument* raw) const {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Buffer& buffer = arguments[i].buffer;
    const Expected& expected = expected_[i];
    if (buffer.size() != expected.count || buffer.dtype != expected.dtype ||
        !buffer.is_row_major() || (expected.is_output && !buffer.writable) ||
        !rows_fit(buffer, expected.extents)) {
      return false;
    }
    raw[i] = {buffer.data, static_cast<std::size_t>(expected.count) * size_of(buffer.dtype)};
    for (std::size_t j = 0; j < i; ++j) {
      if ((expected.is_output || expected_[j].is_output) && overlap(raw[i], raw[j])) return false;
    }
  }
  return true;
}

void Executable::check_and_launch(std::span<const Argument> arguments) const {
  gem::Values sizes;
  std::vector<RawArgument> raw(runtime_->parameters.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!is_size(parameters_[i])) continue;
    if (arguments[i].size.value_or(-1) < 0)
      refuse(parameters_[i], "must be an integer, and not negative");
    sizes[parameters_[i].symbol().name] = {*arguments[i].size};
    raw[i] = {const_cast<std::int64_t*>(&*arguments[i].size), 0};
  }
  std::vector<std::vector<std::byte>> images(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const gem::Expr& parameter = parameters_[i];
    if (is_size(parameter)) continue;
    const Buffer& buffer = arguments[i].buffer;
    raw[i] = {buffer.data, checked_bytes(parameter, expected_[i].is_output, arguments[i], sizes)};
    if (!buffer.is_row_major()) {
      images[i].resize(raw[i].bytes);
      raw[i].data = images[i].data();
      if (runtime_->parameters[i].intent != Intent::out) transfer(buffer, images[i].data(), true);
    }
    if (const auto& bound = parameter.symbol().bound) {
      const auto check = buffer.dtype == gem::DType::int32 ? check_subscripts<std::int32_t>
                                                           : check_subscripts<std::int64_t>;
      check(parameter, raw[i], gem::evaluate_extent(*bound, sizes));
    }
    for (std::size_t j = 0; j < i; ++j) {
      if ((expected_[i].is_output || expected_[j].is_output) &&
          overlap(buffer, arguments[j].buffer)) {
        refuse(parameter, fmt::format("overlaps '{}', and the kernel writes one of them",
                                      parameters_[j].symbol().name));
      }
    }
  }
  for (std::size_t i = arguments.size(); i < raw.size(); ++i) {
    Extents extents;
    raw[i] = {nullptr, measure(runtime_->parameters[i].variable, sizes, extents)};
  }
  runtime_->launch(raw, is_batched_ ? *arguments.back().size : 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (expected_[i].is_output && !images[i].empty())
      transfer(arguments[i].buffer, images[i].data(), false);
  }
}

}  // namespace gemcut::backends
