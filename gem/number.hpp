// Element types, and single values of them.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <variant>

namespace gemcut::gem {

enum class DType : std::uint8_t { boolean, int32, int64, float32, float64, complex64, complex128 };

constexpr bool is_integer(DType dtype) { return dtype == DType::int32 || dtype == DType::int64; }
constexpr bool is_real(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }
constexpr bool is_complex(DType dtype) { return dtype >= DType::complex64; }
constexpr bool is_floating(DType dtype) { return dtype >= DType::float32; }

/// The dtype of a complex number's parts. Any other dtype is its own.
constexpr DType part_type(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DType::complex64 ? DType::float32 : DType::float64;
}

constexpr std::size_t size_of(DType dtype) {
  if (dtype == DType::boolean) return 1;
  if (dtype == DType::complex128) return 16;
  return dtype == DType::int32 || dtype == DType::float32 ? 4 : 8;
}

std::string_view name_of(DType dtype);

/// How many parts of `size` cover `count`, which is not negative.
constexpr std::int64_t ceil_divide(std::int64_t count, std::int64_t size) {
  return (count + size - 1) / size;
}

using Complex = std::complex<double>;

/// A value of any dtype, held at the widest precision of its kind. Booleans are held as integers.
using Number = std::variant<std::int64_t, double, Complex>;

inline Complex as_complex(const Number& number) {
  if (const auto* real = std::get_if<double>(&number)) return *real;
  if (const auto* integer = std::get_if<std::int64_t>(&number)) {
    return static_cast<double>(*integer);
  }
  return std::get<Complex>(number);
}

/// The real part.
inline double as_double(const Number& number) { return as_complex(number).real(); }

/// `number` rounded to a floating dtype, or wrapped to an integer one. Throws if that would drop
/// an imaginary part or a fraction.
Number convert(const Number& number, DType dtype);

/// The bits of the real and the imaginary part.
std::pair<std::uint64_t, std::uint64_t> bits_of(const Number& number);

}  // namespace gemcut::gem
