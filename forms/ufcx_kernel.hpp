// Writes one kernel with the signature that UFCx gives them all.
#pragma once

#include <gemcut/backends/file_scope.hpp>
#include <gemcut/forms/element_program.hpp>

namespace gemcut::forms {

inline const Convention ufcx_convention{gem::Output::Mode::add, true};

struct UfcxKernel {
  coffee::Statements definitions;
  std::string name;
  std::vector<bool> reads_coefficient;
};

/// `coefficients` and `constants` are those that lie, in this order, in the arrays `w` and `c`.
UfcxKernel write_ufcx_kernel(const ElementProgram& element, const Exprs& coefficients,
                             const Exprs& constants, const Options& options,
                             backends::FileScope& file);

}  // namespace gemcut::forms
