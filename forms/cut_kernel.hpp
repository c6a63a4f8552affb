// Cell integrals whose quadrature rule is given at each call, as cut cells need.
#pragma once

#include <gemcut/forms/kernel.hpp>

namespace gemcut::forms {

/// Copies share the compiled code. Any number of threads may call it at once, if the bases'
/// `tabulate` allows that.
class CutKernel {
 public:
  /// The form must have cell integrals over one subdomain. Their own rules and degrees are ignored.
  explicit CutKernel(const Form& form, const Options& options = {});

  /// The rule is in the reference cell, and may have any number of points. The rest is as for a
  /// Kernel.
  void operator()(const Buffer& tensor, const Buffer& coordinates, const Rule& rule,
                  const List<Binding>& bindings = {}) const;

  const std::string& source() const { return executable_.source(); }

 private:
  CutKernel(const ElementProgram& element, const Options& options);

  backends::Executable executable_;
  Exprs functions_;
  std::vector<PassedTable> tables_;
  Cell cell_;
  bool is_single_precision_;
};

}  // namespace gemcut::forms
