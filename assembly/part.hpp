// The parts of a form that each have a kernel.
#pragma once

#include <gemcut/assembly/assembler.hpp>
#include <gemcut/assembly/items.hpp>
#include <gemcut/forms/element_program.hpp>

namespace gemcut::assembly {

/// The integrals of one type and subdomain, on the entities of one shape.
struct Part {
  /// How many items go in the vector lanes, if each has a matrix with this many entries. It is 1
  /// where each does better to fill them itself.
  int lanes(const Options& options, std::int64_t matrix_entries = 0) const;

  /// Of the part's form or of one that is made from it, to be run with that many lanes.
  forms::ElementProgram element_program(
      const forms::Form& of, Options options, int lanes,
      const std::optional<gem::Expr>& trial_dofs = std::nullopt) const;

  forms::Form form;
  IntegralType type;
  forms::Cell entity_cell;
  Items items;
};

/// `rows` and `columns` are as Items takes them.
std::vector<Part> parts_of(const forms::Form& form, const Assembler& assembler, const Dofs* rows,
                           const Dofs* columns = nullptr);

}  // namespace gemcut::assembly
