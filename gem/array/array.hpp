// The lazy array: a value that stands for a gem graph, with NumPy's view of shapes and dtypes.
#pragma once

#include <concepts>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::arrays {

using gem::DType;
using gem::Shape;
using gem::size;
using gem::Storage;
using gem::zeros;

class Array;
using Arrays = std::vector<Array>;

/// Building one computes nothing. One without axes is a scalar, which may depend on the indices of
/// the lambdas around it; so may any other.
class Array {
 public:
  /// A C++ number is weak, as a Python number is in NumPy: beside an array of its kind or a higher
  /// one, it takes that array's dtype.
  template <class T>
    requires std::is_arithmetic_v<T>
  Array(T number)
      : base_(std::same_as<T, bool> ? gem::literal(double(number), DType::boolean)
                                    : gem::Expr{number}),
        is_weak_(true) {}
  Array(gem::Complex number) : base_(number), is_weak_(true) {}
  /// Any gem expression, such as a size.
  Array(gem::Expr expr);

  /// The array whose entry at `axes` is the scalar `entry`.
  static Array from_entry(const gem::Indices& axes, const gem::Expr& entry,
                          Storage storage = Storage::automatic, std::string name = "");

  Shape shape() const;
  std::size_t rank() const { return base_.shape().size() - leading_.size(); }
  DType dtype() const { return base_.dtype(); }
  bool is_weak() const { return is_weak_; }

  /// The entry at these integer scalars or, with fewer of them than axes, the sub-array.
  template <class... Subscripts>
  Array operator()(const Subscripts&... subscripts) const {
    return at({Array(subscripts)...});
  }
  Array at(const Arrays& subscripts) const;

  /// The gem scalar at one subscript for each axis.
  gem::Expr entry(const gem::Exprs& subscripts = {}) const;
  gem::Expr entry(const gem::Indices& subscripts) const;

  /// An index for each axis: those that it was made with, if it can give them. A chain of
  /// operations that keeps to them is inlined with no substitution.
  gem::Indices axes() const;

  /// The array as one gem node, which holds its entries side by side.
  gem::Expr dense() const;

  /// The same values, with the compiler's choice of storage overridden.
  Array with(Storage storage) const;
  /// The same values. A temporary or a function that holds them is named after `name`.
  Array named(std::string name) const;

 private:
  gem::Expr base_;
  gem::Exprs leading_;  ///< Subscripts for the first axes of `base_`, which this array lacks.
  bool is_weak_ = false;
};

/// An array that is passed at each call. Its extents are quasi-affine in numbers and sizes.
Array placeholder(std::string name, Shape shape = {}, DType dtype = DType::float64);

/// A placeholder for subscripts. Each call checks that its entries lie in [0, bound).
Array index_placeholder(std::string name, Shape shape, const gem::Expr& bound,
                        DType dtype = DType::int32);

/// Row-major entries that are compiled in, so that the passes can use their zeros and ones.
Array constant(Shape shape, std::span<const double> values, DType dtype = DType::float64);

Array full(const Shape& shape, const Array& value);
/// 0, 1, ..., count - 1.
Array arange(const gem::Expr& count);

/// Calls `body` with the items as its arguments. Throws unless it takes so many.
template <std::size_t arity = 0, class Body>
Array apply_to(const Body& body, const Arrays& items);

/// The array whose entries, or sub-arrays, are `body(i, j, ...)`.
template <class Body>
Array index_lambda(const Shape& shape, const Body& body);

// What the templates are made of.

/// The indices as scalars.
Arrays scalars_of(const gem::Indices& indices);
/// `item` for each value of the indices, which become its first axes.
Array stack_over(const gem::Indices& indices, const Array& item);
[[noreturn]] void refuse_arity(std::size_t count);

template <std::size_t arity, class Body>
Array apply_to(const Body& body, const Arrays& items) {
  constexpr std::size_t most_indices = 8;
  return [&]<std::size_t... k>(std::index_sequence<k...>) -> Array {
    if constexpr (requires { body(items[k]...); }) {
      if (items.size() != arity) refuse_arity(items.size());
      return body(items[k]...);
    } else {
      static_assert(arity < most_indices, "a lambda must take an Array for each of its indices");
      return apply_to<arity + 1>(body, items);
    }
  }(std::make_index_sequence<arity>{});
}

template <class Body>
Array index_lambda(const Shape& shape, const Body& body) {
  const gem::Indices axes = gem::indices_for(shape);
  return stack_over(axes, apply_to(body, scalars_of(axes)));
}

}  // namespace gemcut::arrays
