// The parts of a form that each have a kernel.
#include <algorithm>

#include <gemcut/assembly/part.hpp>
#include <gemcut/forms/batch.hpp>
#include <gemcut/forms/cached.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::assembly {

int Part::lanes(const Options& options, std::int64_t matrix_entries) const {
  return lanes_for(options, type == IntegralType::cell || items.is_grouped(), matrix_entries);
}

forms::ElementProgram Part::element_program(const forms::Form& of, Options options, int lanes,
                                            const std::optional<gem::Expr>& trial_dofs) const {
  options.entity_cell = entity_cell;
  return forms::cached_integral_program(
      of, options, {gem::Output::Mode::overwrite, false, lanes > 1, trial_dofs});
}

std::vector<Part> parts_of(const forms::Form& form, const Assembler& assembler, const Dofs* rows,
                           const Dofs* columns) {
  const Domain& domain = assembler.domain();
  const Options& options = assembler.options();
  std::vector<Part> parts;
  for (const auto& [type, subdomain] : form.parts()) {
    const IndexArray all = domain.entities(type, subdomain);
    const std::vector<forms::Cell> shapes =
        entity_cells(domain.mesh().cell(), entity_dimension(type, domain.mesh()));
    std::map<forms::Cell, std::vector<std::int32_t>> by_shape;
    for (const forms::Cell shape : shapes) by_shape[shape];
    for (auto entity = all->begin(); entity != all->end(); entity += width_of(type)) {
      const forms::Cell shape = shapes[type == IntegralType::cell ? 0 : entity[1]];
      if (sides_of(type) == 2 && shapes[entity[3]] != shape) {
        throw InputError("the two sides of an interior facet have different shapes");
      }
      std::copy_n(entity, width_of(type), std::back_inserter(by_shape[shape]));
    }
    for (auto& [shape, entities] : by_shape) {
      Items items{type, std::move(entities), domain, rows, columns};
      if (type != IntegralType::cell && columns == nullptr && !is_accelerator(options.device)) {
        items.group_by_placement(domain, lanes_for(options, true));
      }
      parts.push_back({form.part(type, subdomain), type, shape, std::move(items)});
    }
  }
  return parts;
}

}  // namespace gemcut::assembly
