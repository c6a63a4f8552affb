// A compiled array program, which finds its sizes from its arguments.
#pragma once

#include <gemcut/backends/array/view.hpp>
#include <gemcut/backends/executable.hpp>
#include <gemcut/gem/array/outputs.hpp>
#include <gemcut/gem/formula.hpp>

namespace gemcut::arrays {

/// An array that holds its own copy of `values`, with their shape. Unlike a `constant` it is passed
/// to the compiled code, so it may be of any size. With a bound, it holds subscripts, as an
/// `index_placeholder` does.
Array data(std::string name, const View& values, const std::optional<gem::Expr>& bound = {});

/// An array, `{"x", x}`, or a number for a size or a placeholder without axes, `{"n", 10}`.
struct Argument {
  template <class T>
    requires std::convertible_to<T, View> && (!backends::FloatingNumber<T>)
  Argument(std::string_view name, T&& array) : name(name), view(array) {}
  template <class T>
    requires std::integral<T> || backends::FloatingNumber<T>
  Argument(std::string_view name, T value) : name(name), view(nullptr, DType::float64, false) {
    if constexpr (std::integral<T>) number = static_cast<std::int64_t>(value);
    if constexpr (std::floating_point<T>) number = static_cast<double>(value);
    if constexpr (!std::is_arithmetic_v<T>) number = gem::Complex{value};
  }

  std::string_view name;
  View view;
  std::optional<gem::Number> number{};
};

/// As `backends::Options{}`, but large loops run on as many threads as OpenMP would start.
backends::Options default_options();

/// Copies share the compiled code, and any number of threads may call it at once.
class Kernel {
 public:
  explicit Kernel(NamedArrays outputs, const backends::Options& options = default_options());

  /// Takes each placeholder and each output once, and those sizes that their shapes do not settle.
  /// An argument has the placeholder's shape, or that shape with some neighbouring axes merged: a
  /// span holds all entries in row-major order. One that is not dense and row-major is copied.
  /// It throws before anything is written, as `backends::Executable` does.
  void operator()(std::span<const Argument> arguments) const;
  void operator()(std::initializer_list<Argument> arguments) const {
    (*this)(std::span{arguments.begin(), arguments.size()});
  }

  /// What it computes, for `call`.
  const NamedArrays& outputs() const { return outputs_; }
  const std::string& source() const { return executable_.source(); }

 private:
  class Call;

  NamedArrays outputs_;
  backends::Executable executable_;
  std::uint64_t serial_;
};

inline Kernel compile(NamedArrays outputs, const backends::Options& options = default_options()) {
  return Kernel{std::move(outputs), options};
}

}  // namespace gemcut::arrays
