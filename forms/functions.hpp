// The functions in a form: its arguments, coefficients and constants.
#pragma once

#include <gemcut/forms/expr.hpp>
#include <gemcut/forms/space.hpp>

namespace gemcut::forms {

/// A basis function of a space. Number 0 is the test function, which goes with the rows of a
/// matrix, and number 1 the trial function. Numbers 2 and 3 give a tensor further axes.
class Argument : public Expr {
 public:
  Argument(const Space& space, int number);
  const Space& space() const;
  int number() const;
};

inline Argument test_function(const Space& space) { return {space, 0}; }
inline Argument trial_function(const Space& space) { return {space, 1}; }

/// `auto [u, v] = arguments(V);` gives the trial function and the test function.
inline std::pair<Argument, Argument> arguments(const Space& space) {
  return {trial_function(space), test_function(space)};
}

/// A function whose DoFs are given at each call. Each one constructed is a different function.
class Coefficient : public Expr {
 public:
  explicit Coefficient(const Space& space, std::string name = "");
  const Space& space() const;
  const std::string& name() const;
};

/// A value that is given at each call, and is the same all over the mesh.
class Constant : public Expr {
 public:
  explicit Constant(std::string name = "", std::vector<int> shape = {});
  const std::string& name() const;
};

/// The parts of an argument or a coefficient in a mixed space.
Exprs split(const Expr& function);
/// The same, but it throws unless there are `count` parts.
Exprs split(const Expr& function, std::size_t count);

/// `auto [velocity, pressure] = split<2>(w);`
template <std::size_t count>
std::array<Expr, count> split(const Expr& function) {
  const Exprs parts = split(function, count);
  return [&]<std::size_t... k>(std::index_sequence<k...>) {
    return std::array{parts[k]...};
  }(std::make_index_sequence<count>{});
}

/// The value on one side of an interior facet.
Expr restricted(const Expr& a, Side side);
inline Expr plus(const Expr& a) { return restricted(a, Side::plus); }
inline Expr minus(const Expr& a) { return restricted(a, Side::minus); }
Expr avg(const Expr& a);
Expr jump(const Expr& a);
/// `a * n` for a scalar, and otherwise `dot(a, n)`, summed over both sides.
Expr jump(const Expr& a, const Expr& normal);

Expr cell_avg(const Expr& a);
Expr facet_avg(const Expr& a);

}  // namespace gemcut::forms
