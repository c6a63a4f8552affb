// What a thread's last call of a kernel had checked.
#include <algorithm>

#include <gemcut/backends/array/last_call.hpp>

namespace gemcut::arrays {

LastCall& LastCall::of(std::uint64_t serial) {
  thread_local std::array<LastCall, 8> calls{};
  return calls[serial % calls.size()];
}

void LastCall::keep(std::uint64_t serial, const backends::Executable& executable,
                    std::span<const Argument> arguments,
                    std::span<const backends::Argument> checked) {
  serial_ = 0;
  const gem::Exprs& parameters = executable.parameters();
  if (parameters.size() > most || !executable.may_repeat()) return;
  for (std::size_t k = 0; k < checked.size(); ++k) {
    const auto& [name, buffer, size] = checked[k];
    sizes_[k] = size.value_or(0);
    raw_[k] = {size ? &sizes_[k] : buffer.data, std::size_t(buffer.size()) * size_of(buffer.dtype)};
  }
  count_ = 0;
  for (const auto& [name, view, number] : arguments) {
    const auto parameter = std::ranges::find_if(parameters, [name = name](const gem::Expr& p) {
      return p.symbol().name == name && !p.symbol().meaning;
    });
    const auto k = static_cast<std::uint8_t>(parameter - parameters.begin());
    const Kind kind = checked[k].size ? Kind::size : number ? Kind::real : Kind::array;
    if (view.on_device || view.axes().size() > most_axes || !view.is_row_major() ||
        (kind == Kind::real && parameter->dtype() != DType::float64)) {
      return;
    }
    Known& known = known_[count_++];
    known = {parameter->symbol().name, k, std::uint8_t(view.axes().size()), kind, view.dtype, {}};
    std::ranges::copy(view.axes(), known.axes.begin());
  }
  serial_ = serial;
}

bool LastCall::repeat(std::uint64_t serial, const backends::Executable& executable,
                      std::span<const Argument> arguments) {
  if (serial != serial_ || arguments.size() != count_) return false;
  for (std::size_t k = 0; k < count_; ++k) {
    const auto& [name, view, number] = arguments[k];
    const Known& known = known_[k];
    // Names are too short to be worth a call of memcmp.
    if (!std::ranges::equal(name, known.name, [](char a, char b) { return a == b; }) ||
        number.has_value() == (known.kind == Kind::array)) {
      return false;
    }
    void*& data = raw_[known.parameter].data;
    if (known.kind == Kind::size) {
      const auto* size = std::get_if<std::int64_t>(&*number);
      if (size == nullptr || *size != sizes_[known.parameter]) return false;
    } else if (known.kind == Kind::real) {
      data = const_cast<double*>(std::get_if<double>(&*number));
      if (data == nullptr) return false;
    } else {
      const auto same = [](const View::Axis& a, const View::Axis& b) {
        return a.extent == b.extent && a.stride == b.stride;
      };
      if (view.dtype != known.dtype || view.on_device ||
          (!view.writable && executable.writes(known.parameter)) ||
          !std::ranges::equal(view.axes(), std::span{known.axes}.first(known.rank), same)) {
        return false;
      }
      data = view.data;
    }
  }
  return executable.try_repeat({raw_.data(), executable.parameters().size()});
}

}  // namespace gemcut::arrays
