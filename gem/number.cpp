// Element types, and single values of them.
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/number.hpp>

namespace gemcut::gem {

std::string_view name_of(DType dtype) {
  constexpr std::array names{"bool",    "int32",     "int64",     "float32",
                             "float64", "complex64", "complex128"};
  return names.at(std::to_underlying(dtype));
}

Number convert(const Number& number, DType dtype) {
  const Complex value = as_complex(number);
  const auto rounded = [&](double part) {
    return part_type(dtype) == DType::float32 ? static_cast<double>(static_cast<float>(part))
                                              : part;
  };
  if (is_complex(dtype)) return Complex{rounded(value.real()), rounded(value.imag())};
  if (value.imag() != 0) {
    throw InputError(fmt::format("the complex number {}{:+}j is not a value of {}", value.real(),
                                 value.imag(), name_of(dtype)));
  }
  const double real = value.real();
  if (is_real(dtype)) return rounded(real);
  if (dtype == DType::boolean) return std::int64_t{real != 0};
  const auto* exact = std::get_if<std::int64_t>(&number);
  if (exact == nullptr && (real != std::trunc(real) || real >= 0x1p63 || real < -0x1p63)) {
    throw InputError(fmt::format("{} is not a value of {}", real, name_of(dtype)));
  }
  const std::int64_t integer = exact != nullptr ? *exact : static_cast<std::int64_t>(real);
  return dtype == DType::int32 ? std::int64_t{static_cast<std::int32_t>(integer)} : integer;
}

std::pair<std::uint64_t, std::uint64_t> bits_of(const Number& number) {
  if (const auto* integer = std::get_if<std::int64_t>(&number)) return {*integer, 0};
  const Complex value = as_complex(number);
  return {std::bit_cast<std::uint64_t>(value.real()), std::bit_cast<std::uint64_t>(value.imag())};
}

}  // namespace gemcut::gem
