// A bilinear form as a matrix-free operator.
#pragma once

#include <gemcut/assembly/matrix.hpp>

namespace gemcut::assembly {

/// It acts as the Matrix with the same arguments would.
///
/// It may store values that it has computed from the coordinates and the inputs. Each call compares
/// those arrays with a copy, and computes the values anew if any has changed. Copies of an operator
/// share them, so calls from several threads take turns.
///
/// On an accelerator, the coordinates and the inputs may be DeviceArrays, and are then compared
/// there.
class Operator : public Assembler {
 public:
  Operator(const forms::Form& form, Domain domain, Dofs rows, Dofs columns,
           const Inputs& inputs = {}, Options options = {});
  /// With the same DoFs for the rows and the columns.
  Operator(const forms::Form& form, Domain domain, const Dofs& dofs, const Inputs& inputs = {},
           Options options = {})
      : Operator(form, std::move(domain), dofs, dofs, inputs, std::move(options)) {}

  std::int64_t rows() const { return rows_.count(); }
  std::int64_t cols() const { return columns_.count(); }

  /// Overwrites `y` with the product. On an accelerator, either vector may be a DeviceArray.
  void apply(const Buffer& x, const Buffer& y) const { apply(false, x, y); }
  /// With the transpose, which conjugates nothing.
  void apply_transpose(const Buffer& x, const Buffer& y) const { apply(true, x, y); }
  /// The rows and the columns must have one numbering.
  void diagonal(const Buffer& diagonal) const;
  void lift(const Lifting& lifting) const;

  /// The bytes that `apply` keeps: its maps, its stored values, and the copies that guard those.
  std::size_t stored_bytes() const;
  /// The generated source of `apply`.
  std::string source() const;

 private:
  struct State;

  void apply(bool transposed, const Buffer& x, const Buffer& y) const;

  forms::Form form_;
  Dofs rows_, columns_;
  std::shared_ptr<State> state_;
};

}  // namespace gemcut::assembly
