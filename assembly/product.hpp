// An operator's product in one direction, on the host or on a device.
#pragma once

#include <gemcut/assembly/assembler.hpp>

namespace gemcut::assembly {

class Product {
 public:
  virtual ~Product() = default;

  /// Overwrites `y`. `arrays` are by slot, and have been checked, as has `y`.
  virtual void apply(std::vector<Buffer> arrays, const Buffer& y, bool is_constrained) = 0;

  virtual std::size_t bytes() const = 0;
  virtual std::string source() const = 0;
};

std::unique_ptr<Product> product_on_host(const forms::Form& form, const Assembler& assembler,
                                         const Dofs& rows, const Dofs& columns);
std::unique_ptr<Product> product_on_device(const forms::Form& form, const Assembler& assembler,
                                           const Dofs& rows, const Dofs& columns);

}  // namespace gemcut::assembly
