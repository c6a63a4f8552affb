// A compiled array program. It settles the sizes and the layouts, and leaves the other checks to
// the executable.
#include <algorithm>
#include <atomic>
#include <cstring>

#include <fmt/format.h>

#include <gemcut/backends/array/kernel.hpp>
#include <gemcut/backends/array/last_call.hpp>
#include <gemcut/gem/array/extent.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/scratch.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::arrays {
namespace {

using backends::refuse_argument;
using Formulas = std::span<const gem::Formula>;

constexpr std::int64_t unknown = -1;

struct BoundData final : gem::Meaning {
  std::strong_ordering compare(const Meaning& other) const override {
    return bytes <=> dynamic_cast<const BoundData&>(other).bytes;
  }

  std::vector<std::byte> bytes;
};

template <class T>
void put(T value, std::byte* place) {
  std::memcpy(place, &value, sizeof value);
}

void put(const gem::Number& number, DType dtype, std::byte* place) {
  const gem::Number value = convert(number, dtype);
  const gem::Complex parts = gem::as_complex(value);
  if (dtype == DType::boolean) put(parts.real() != 0, place);
  if (dtype == DType::int32) put(static_cast<std::int32_t>(std::get<std::int64_t>(value)), place);
  if (dtype == DType::int64) put(std::get<std::int64_t>(value), place);
  // A real is the first half of a complex number.
  if (part_type(dtype) == DType::float32) put(std::complex<float>{parts}, place);
  if (part_type(dtype) == DType::float64) put(parts, place);
}

}  // namespace

class Kernel::Call {
 public:
  Call(const backends::Executable& executable, std::span<const Argument> arguments)
      : executable_(executable),
        parameters_(executable.parameters()),
        given_(parameters_.size(), nullptr, &scratch_),
        sizes_(parameters_.size(), unknown, &scratch_) {
    for (const Argument& argument : arguments) take(argument);
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      unknown_count_ += int{is_size(k) && given_[k] == nullptr};
    }
  }

  /// Gives what the executable was called with.
  std::pmr::vector<backends::Argument> run() {
    while (unknown_count_ > 0 && infer_sizes()) continue;
    std::pmr::vector<backends::Argument> flat{&scratch_};
    flat.reserve(parameters_.size());
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      if (!is_size(k) && given_[k] == nullptr && !parameters_[k].symbol().meaning) {
        refuse_argument(parameters_[k], "is missing");
      }
    }
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      if (is_size(k) && sizes_[k] == unknown) {
        refuse_argument(parameters_[k],
                        "must be given, since the shapes of the arrays do not settle it");
      }
    }
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      flat.push_back(is_size(k) ? backends::Argument{"", sizes_[k]}
                                : backends::Argument{"", buffer_for(k)});
    }
    executable_.call(flat);
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      if (executable_.writes(k) && flat[k].buffer.data != given_[k]->view.data) {
        scatter(static_cast<const std::byte*>(flat[k].buffer.data), given_[k]->view);
      }
    }
    return flat;
  }

 private:
  bool is_size(std::size_t k) const { return is_run_time_size(parameters_[k]); }

  void take(const Argument& argument) {
    const auto has_name = [&](const gem::Expr& parameter) {
      return parameter.symbol().name == argument.name && !parameter.symbol().meaning;
    };
    const auto k = std::size_t(std::ranges::find_if(parameters_, has_name) - parameters_.begin());
    if (k == parameters_.size()) {
      throw InputError(fmt::format("the kernel has no argument '{}'", argument.name));
    }
    if (std::exchange(given_[k], &argument) != nullptr) {
      refuse_argument(parameters_[k], "is given twice");
    }
    if (!is_size(k)) return;
    const auto* value = argument.number ? std::get_if<std::int64_t>(&*argument.number) : nullptr;
    if (value == nullptr || *value < 0) {
      refuse_argument(parameters_[k], "must be an integer, and not negative");
    }
    sizes_[k] = *value;
  }

  /// Says whether it has found a size.
  bool infer_sizes() {
    bool found = false;
    for (std::size_t k = 0; k < parameters_.size() && unknown_count_ > 0; ++k) {
      if (given_[k] == nullptr || given_[k]->number) continue;
      const Formulas extents = executable_.extents(k);
      const auto axes = given_[k]->view.axes();
      for (std::size_t axis = 0; axes.size() == extents.size() && axis < axes.size(); ++axis) {
        found = solve(extents.subspan(axis, 1), axes[axis].extent) || found;
      }
      found = solve(extents, given_[k]->view.size()) || found;
    }
    return found;
  }

  double volume(Formulas extents) const {
    double product = 1;
    for (const gem::Formula& extent : extents) product *= double(extent(sizes_));
    return product;
  }

  /// Sets the one unknown size in the extents, if just one value gives them this many entries. If
  /// none does, it takes the nearest, so that the check of the shape can say what is wrong.
  bool solve(Formulas extents, std::int64_t count) {
    std::int64_t* size = nullptr;
    for (const gem::Formula& extent : extents) {
      for (const std::size_t input : extent.inputs()) {
        if (sizes_[input] != unknown || size == &sizes_[input]) continue;
        if (std::exchange(size, &sizes_[input]) != nullptr) return false;
      }
    }
    if (size == nullptr) return false;
    const auto volume_at = [&](std::int64_t value) {
      *size = value;
      return volume(extents);
    };
    const auto wanted = double(count);
    auto low = static_cast<std::int64_t>(wanted / std::max(volume_at(1), 1.0));
    if (volume_at(low) != wanted || (low > 0 && volume_at(low - 1) == wanted)) {
      constexpr std::int64_t largest = std::int64_t{1} << 48;
      std::int64_t high = 1;
      while (high < largest && volume_at(high) < wanted) high *= 2;
      for (low = 0; low < high;) {
        const std::int64_t middle = (low + high) / 2;
        volume_at(middle) < wanted ? low = middle + 1 : high = middle;
      }
    }
    const bool is_unique = volume_at(low + 1) > volume_at(low);
    *size = is_unique ? low : unknown;
    unknown_count_ -= int{is_unique};
    return is_unique;
  }

  /// Whether each axis of the view stands for some neighbouring ones of the shape.
  bool fits(const View& view, Formulas extents) const {
    if (view.axes().size() == extents.size()) {
      return std::ranges::equal(view.axes(), extents, {}, &View::Axis::extent,
                                [&](const gem::Formula& extent) { return extent(sizes_); });
    }
    if (double(view.size()) != volume(extents)) return false;
    if (view.axes().size() == 1) return true;
    std::size_t used = 0;
    double leading = 1;
    for (const View::Axis& axis : view.axes()) {
      leading *= double(axis.extent);
      while (used < extents.size() && volume(extents.first(used)) < leading) ++used;
      if (volume(extents.first(used)) != leading) return view.size() == 0;
    }
    return true;
  }

  [[noreturn]] void refuse_shape(std::size_t k) const {
    gem::Shape found;
    gem::Shape needed;
    for (const View::Axis& axis : given_[k]->view.axes()) found.emplace_back(axis.extent);
    for (const gem::Formula& extent : executable_.extents(k)) needed.emplace_back(extent(sizes_));
    const gem::Shape& declared = parameters_[k].shape();
    refuse_argument(parameters_[k],
                    fmt::format("has shape {}, but must have {}{}", gem::to_string(found),
                                gem::to_string(declared),
                                declared == needed ? "" : ", which is " + gem::to_string(needed)));
  }

  backends::Buffer buffer_for(std::size_t k) {
    const gem::Expr& parameter = parameters_[k];
    backends::Buffer buffer;
    buffer.rows = buffer.columns = buffer.row_stride = buffer.column_stride = 1;
    buffer.dtype = parameter.dtype();
    if (given_[k] == nullptr) {
      const auto& bytes = dynamic_cast<const BoundData&>(*parameter.symbol().meaning).bytes;
      buffer.data = const_cast<std::byte*>(bytes.data());
      buffer.rows = std::int64_t(bytes.size() / size_of(buffer.dtype));
      return buffer;
    }
    if (const auto& number = given_[k]->number) {
      if (!parameter.is_scalar() || executable_.writes(k)) {
        refuse_argument(parameter, "is a number, but must be an array");
      }
      if (!is_floating(buffer.dtype) &&
          gem::as_complex(convert(*number, buffer.dtype)) != gem::as_complex(*number)) {
        refuse_argument(parameter, fmt::format("is out of range for {}", name_of(buffer.dtype)));
      }
      buffer.data = scratch_.allocate(sizeof(gem::Complex));
      put(*number, buffer.dtype, static_cast<std::byte*>(buffer.data));
      return buffer;
    }
    const View& view = given_[k]->view;
    if (!fits(view, executable_.extents(k))) refuse_shape(k);
    buffer.data = view.data;
    buffer.rows = view.size();
    buffer.dtype = view.dtype;
    buffer.writable = view.writable;
    buffer.on_device = view.on_device;
    if (!view.is_row_major()) {
      buffer.data = scratch_.allocate(std::size_t(buffer.rows) * size_of(view.dtype),
                                      impero::cache_line_bytes);
      if (executable_.reads(k)) gather(view, static_cast<std::byte*>(buffer.data));
    }
    return buffer;
  }

  gem::Scratch scratch_;
  const backends::Executable& executable_;
  const gem::Exprs& parameters_;
  // These two have an item for each parameter.
  std::pmr::vector<const Argument*> given_;
  std::pmr::vector<std::int64_t> sizes_;
  int unknown_count_ = 0;
};

Array data(std::string name, const View& values, const std::optional<gem::Expr>& bound) {
  const auto copy = std::make_shared<BoundData>();
  copy->bytes.resize(std::size_t(values.size()) * size_of(values.dtype));
  gather(values, copy->bytes.data());
  Shape shape;
  for (const View::Axis& axis : values.axes()) shape.emplace_back(axis.extent);
  gem::Symbol symbol{.name = name};
  if (bound) {
    symbol = gem::index_array(std::move(name), shape, quasi_affine({*bound}).front(), values.dtype)
                 .symbol();
  }
  symbol.meaning = copy;
  return gem::variable(std::move(symbol), std::move(shape), values.dtype);
}

backends::Options default_options() { return {.threads = {.count = 0}}; }

Kernel::Kernel(NamedArrays outputs, const backends::Options& options)
    : outputs_(std::move(outputs)), executable_(program_of(outputs_), options) {
  static std::atomic<std::uint64_t> kernels_made;
  serial_ = ++kernels_made;
}

void Kernel::operator()(std::span<const Argument> arguments) const {
  LastCall& last = LastCall::of(serial_);
  if (last.repeat(serial_, executable_, arguments)) return;
  Call call{executable_, arguments};
  last.keep(serial_, executable_, arguments, call.run());
}

}  // namespace gemcut::arrays
