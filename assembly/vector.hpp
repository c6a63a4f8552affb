// Functionals and vectors over a whole domain.
#pragma once

#include <gemcut/assembly/assembler.hpp>

namespace gemcut::assembly {

class MeshKernel;

/// A form without arguments.
class Functional : public Assembler {
 public:
  Functional(const forms::Form& form, Domain domain, const Inputs& inputs = {},
             Options options = {});

  /// The real part.
  double operator()() const { return assemble().real(); }
  gem::Complex assemble() const;

 private:
  std::shared_ptr<const std::vector<MeshKernel>> kernels_;
};

/// A linear form.
class Vector : public Assembler {
 public:
  Vector(const forms::Form& form, Domain domain, Dofs rows, const Inputs& inputs = {},
         Options options = {});

  /// Overwrites `b`. The rows that are constrained become zero.
  void assemble(const Buffer& b) const;

 private:
  Dofs rows_;
  std::shared_ptr<const std::vector<MeshKernel>> kernels_;
};

}  // namespace gemcut::assembly
