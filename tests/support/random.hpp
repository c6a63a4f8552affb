// Pseudo-random choices that are the same with every compiler and standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

#include <gemcut/gem/expr.hpp>

namespace gemcut::test {

class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(gem::mix(0, seed)) {}

  std::uint64_t bits() { return gem::mix(seed_, count_++); }
  /// Both ends are included.
  int between(std::int64_t low, std::int64_t high) {
    return static_cast<int>(low + std::int64_t(bits() % std::uint64_t(high - low + 1)));
  }
  bool one_in(int n) { return between(1, n) == 1; }

  template <class List>
  auto pick(const List& list) {
    return *std::next(std::begin(list), between(0, std::ssize(list) - 1));
  }
  template <class T>
  T pick(std::initializer_list<T> list) {
    return pick<std::initializer_list<T>>(list);
  }

  /// Small and exact in every precision. A real is a multiple of 1/16 in [-1, 1].
  gem::Number number(gem::DType dtype) {
    if (dtype == gem::DType::boolean) return std::int64_t{between(0, 1)};
    if (is_integer(dtype)) return std::int64_t{between(-3, 3)};
    const double real = between(-16, 16) / 16.0;
    if (is_real(dtype)) return real;
    return gem::Complex{real, between(-16, 16) / 16.0};
  }

 private:
  std::uint64_t seed_;
  std::uint64_t count_ = 0;
};

}  // namespace gemcut::test
