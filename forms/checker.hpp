// The checking mode, which says where a kernel's result first goes wrong.
#pragma once

#include <gemcut/forms/kernel.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {

/// A cell is degenerate, or its tensor holds a NaN or an infinity.
struct NumericalError : Error {
  NumericalError(std::int64_t cell, const std::string& expression, const std::string& fault)
      : Error("cell " + std::to_string(cell) + ": " + expression + " " + fault),
        cell(cell),
        expression(expression) {}

  std::int64_t cell;       ///< The place of the item in its batch.
  std::string expression;  ///< The innermost that is at fault.
};

class Checker {
 public:
  /// An expression, and the points of the entity at which a kernel takes it.
  struct Integrand {
    gem::Expr value;
    Points points;
  };

  Checker(const ElementProgram& element, std::vector<Integrand> integrands, DType scalar_type);

  /// Takes the arguments of a call that has just been made, with a buffer for each of the program's
  /// functions. Throws a NumericalError for the first item that is at fault.
  void operator()(std::int64_t count, const Buffer& tensors, const Buffer& coordinates,
                  std::span<const Buffer> functions, std::span<const Entity> entities) const;

 private:
  struct Item;

  void check_jacobian(std::int64_t item, std::span<const double> measures) const;
  std::vector<gem::Number> values_of(const gem::Expr& variable, const Points& points,
                                     const Item& item) const;
  void explain(const Integrand& integrand, const Item& item) const;

  ElementProgram element_;
  std::vector<Integrand> integrands_;
  DType scalar_type_;
  Points jacobian_points_;
  std::optional<BatchKernel> jacobian_;
};

/// Of a form with one part.
std::vector<Checker::Integrand> integrands_of(const Form& form, Cell entity_cell,
                                              DType scalar_type);

}  // namespace gemcut::forms
