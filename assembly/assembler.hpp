// What functionals, vectors, matrices and operators share: a domain, and the data of a form on it.
#pragma once

#include <gemcut/assembly/dofs.hpp>
#include <gemcut/forms/kernel.hpp>

namespace gemcut::assembly {

/// `threads.count` shares the cells among OpenMP's threads. Results do not depend on it.
using forms::Options;

/// `{kappa, dofs, values}` for a coefficient, and `{mu, value}` for a constant. It refers to the
/// caller's array or variable, and keeps a copy only of a temporary number.
struct Input {
  Input(const forms::Expr& coefficient, Dofs dofs, const BoundBuffer& values)
      : function(coefficient),
        dofs(std::move(dofs)),
        binding(coefficient, values),
        owner(values.owner) {}
  Input(const forms::Expr& constant, const BoundBuffer& value)
      : function(constant), binding(constant, value), owner(value.owner) {}
  template <backends::FloatingNumber T>
    requires(!std::is_reference_v<T>)
  Input(const forms::Expr& constant, T&& number)
      : function(constant), binding(constant, std::forward<T>(number)) {}

  forms::Expr function;
  std::optional<Dofs> dofs;
  forms::Binding binding;
  std::shared_ptr<const void> owner;  ///< As in a BoundBuffer.
};
using Inputs = std::vector<Input>;

/// Each call reads the coordinates and the inputs as they then are, so they may be changed in place
/// between calls. A call throws before it writes anything if an array does not fit.
class Assembler {
 public:
  /// Reads a coefficient or a constant from another array from now on.
  void set(const forms::Expr& function, const BoundBuffer& values);
  /// The same for the coordinates, which must be laid out as they were.
  void set_coordinates(const BoundBuffer& coordinates);

  const Domain& domain() const { return domain_; }
  const Inputs& inputs() const { return inputs_; }
  const Options& options() const { return options_; }

  /// A kernel's arrays are numbered: these two, and then the inputs.
  enum Slot : std::uint8_t { coordinates_slot, trial_slot, first_input_slot };

 protected:
  /// Throws unless the form has an argument in the space of each of `arguments`, and no other, and
  /// each of its functions has an input that fits. Other inputs are dropped.
  Assembler(const forms::Form& form, Domain domain, const std::vector<Dofs>& arguments,
            const Inputs& inputs, Options options, bool may_use_accelerator = false);

  /// By slot.
  std::vector<Buffer> arrays(const Buffer& trial = {}) const;

  void require_input(const Buffer& buffer, std::int64_t count, std::string_view what,
                     bool may_be_on_device = false) const;
  /// Besides, it must be writable and lie apart from the inputs and from `others`.
  void require_output(const Buffer& buffer, std::int64_t count, std::string_view what,
                      std::initializer_list<Buffer> others = {},
                      bool may_be_on_device = false) const;

 private:
  void require_fit(const Input& input) const;
  /// Throws unless it is on the host, or the kernels run on an accelerator.
  void require_within_reach(const Buffer& coordinates) const;

  Domain domain_;
  Inputs inputs_;
  Options options_;
};

}  // namespace gemcut::assembly
