// Converts numbers to and from the fields of a generated struct.
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include <gemcut/coffee/record.hpp>

namespace gemcut::coffee {
namespace {

/// Calls `f` with a zero of the field's type.
template <class F>
void with_type_of(const Layout::Field& field, const F& f) {
  if (!field.layout->dtype) {
    throw std::invalid_argument(
        fmt::format("'{}' is not an integer, a float or a double", field.name));
  }
  const auto in_order = [&](auto... zeros) {
    int k = 0;
    ((k++ == static_cast<int>(*field.layout->dtype) ? f(zeros) : void()), ...);
  };
  in_order(false, std::int8_t{}, std::uint8_t{}, std::int16_t{}, std::uint16_t{}, std::int32_t{},
           std::uint32_t{}, std::int64_t{}, std::uint64_t{}, 0.0F, 0.0);
}

template <class T, class From>
bool holds(From value) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::floating_point<T>) {
    return true;
  } else if constexpr (std::floating_point<From>) {
    return value == std::trunc(value) && value >= double(Limits::min()) &&
           value < std::ldexp(1.0, Limits::digits);
  } else {
    return std::cmp_greater_equal(value, +Limits::min()) &&
           std::cmp_less_equal(value, +Limits::max());
  }
}

}  // namespace

Record& Record::store(std::string_view path, Number value) {
  const Layout::Field field = layout_.at(path);
  with_type_of(field, [&]<class T>(T) {
    const auto convert = [&](auto number) {
      if (!holds<T>(number)) {
        throw std::invalid_argument(fmt::format("'{}' cannot hold {}", path, number));
      }
      return static_cast<T>(number);
    };
    const T converted = std::visit(convert, value);
    std::memcpy(&bytes_[field.offset], &converted, sizeof converted);
  });
  return *this;
}

Record::Number Record::load(std::string_view path) const {
  const Layout::Field field = layout_.at(path);
  Number result;
  with_type_of(field, [&]<class T>(T value) {
    std::memcpy(&value, &bytes_[field.offset], sizeof value);
    result = static_cast<Wide<T>>(value);
  });
  return result;
}

}  // namespace gemcut::coffee
