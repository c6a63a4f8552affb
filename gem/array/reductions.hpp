// Reductions, along the axes of an array or over the indices of a lambda.
#pragma once

#include <functional>
#include <optional>

#include <gemcut/gem/array/array.hpp>

namespace gemcut::arrays {

/// The integers from `low` up to but not including `high`; none if `high <= low`. Each is a scalar
/// in numbers, sizes, the indices of the lambdas around it and entries of index placeholders.
struct Range {
  Array low, high;
};

/// An empty reduction is its identity; for `min` and `max` that is the highest or the lowest value.
/// As in NumPy, `sum` and `prod` widen booleans and int32 to int64, and a NaN wins `min` and `max`.
struct Reducer {
  /// Of all entries.
  Array operator()(const Array& a) const;
  Array operator()(const Array& a, const std::vector<int>& axes) const;

  /// Of `body(i, j, ...)`, with an index for each range. It may give arrays.
  template <class Body>
  Array over(const std::vector<Range>& ranges, const Body& body) const {
    return over_points(ranges, [&](const Arrays& point) { return apply_to(body, point); });
  }
  template <class Body>
  Array over(const Array& low, const Array& high, const Body& body) const {
    return over({{low, high}}, body);
  }
  Array over_points(const std::vector<Range>& ranges,
                    const std::function<Array(const Arrays&)>& body) const;

  const char* name;
  std::optional<gem::Reduction> reduction;  ///< None for a sum.
  bool is_logical = false;
};

inline constexpr Reducer sum{"sum()", std::nullopt};
inline constexpr Reducer prod{"prod()", gem::Reduction::product};
inline constexpr Reducer min{"min()", gem::Reduction::minimum};
inline constexpr Reducer max{"max()", gem::Reduction::maximum};
inline constexpr Reducer all{"all()", gem::Reduction::minimum, true};
inline constexpr Reducer any{"any()", gem::Reduction::maximum, true};

}  // namespace gemcut::arrays
