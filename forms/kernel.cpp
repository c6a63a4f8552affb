// Compiled forms that are called from C++.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/forms/kernel.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::forms {
namespace {

constexpr Convention convention{gem::Output::Mode::overwrite, false};
constexpr std::size_t first_function = 2;  // After the tensor and the coordinates.

impero::Batch batch_for(const ElementProgram& element) {
  const gem::Exprs& parameters = element.program.parameters;
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::any_of(parameters,
                               [&](const gem::Expr& p) { return p.symbol().name == name; });
  };
  std::string count = "count";
  while (is_taken(count)) count += '_';
  impero::Batch batch{gem::size(count)};
  for (std::size_t k = 0; k < element.functions.size(); ++k) {
    if (terminal_of(element.functions[k].value())->kind != Terminal::Kind::constant) continue;
    batch.shared.push_back(parameters[first_function + k].symbol().name);
  }
  return batch;
}

ElementProgram program_for(const Form& form, const Options& options) {
  const auto parts = form.parts();
  if (parts.size() > 1) {
    throw InputError(
        fmt::format("the form has {} kinds of integral, by type and subdomain; compile each of its "
                    "parts(), by Form::part()",
                    parts.size()));
  }
  if (!parts.empty())
    return integral_program(form.part(parts[0].first, parts[0].second), options, convention);
  throw InputError("the form is zero, and has no integral to compile");
}

}  // namespace

KernelBase::KernelBase(const ElementProgram& element, const Options& options, bool batched)
    : executable_(element.program, options.for_backend(),
                  batched ? std::optional{batch_for(element)} : std::nullopt),
      selector_count_(element.program.parameters.size() - first_function -
                      element.functions.size()),
      entity_cell_(element.entity_cell) {
  for (const Expr& function : element.functions) functions_.push_back(function.value());
  if (element.mesh) entity_cells_ = entity_cells(element.mesh->cell(), dimension_of(entity_cell_));
}

void KernelBase::call(const Buffer& tensor, const Buffer& coordinates,
                      std::span<const Binding> bindings, std::span<const Entity> entities,
                      std::optional<std::int64_t> count) const {
  thread_local std::vector<backends::Argument>
      arguments;  // Kept, so that a call does not allocate.
  arguments.clear();
  arguments.emplace_back("", tensor);
  arguments.emplace_back("", coordinates);
  for (const gem::Expr& function : functions_) {
    const auto binding =
        std::ranges::find_if(bindings, [&](auto& b) { return b.function.value() == function; });
    if (binding == bindings.end()) {
      throw InputError(fmt::format("no values are given for '{}'",
                                   executable_.parameters()[arguments.size()].symbol().name));
    }
    arguments.emplace_back("", binding->values);
  }
  for (const Entity& entity : entities) {
    if (selector_count_ == 0)
      throw InputError("the kernel is for whole cells, but is given entities");
    if (entity.number >= 0 && entity.number < std::ssize(entity_cells_) &&
        entity_cells_[entity.number] != entity_cell_) {
      throw InputError(fmt::format("the kernel is for a {}, but entity {} is a {}",
                                   name_of(entity_cell_), entity.number,
                                   name_of(entity_cells_[entity.number])));
    }
  }
  if (selector_count_ > 0 && entities.empty() && count != 0) {
    throw InputError(
        fmt::format("the kernel is for a {} of the cell, so say which", name_of(entity_cell_)));
  }
  for (std::size_t k = 0; k < selector_count_; ++k) {
    const std::int32_t* first = entities.empty() ? nullptr
                                : k == 0         ? &entities[0].number
                                                 : &entities[0].permutation;
    arguments.emplace_back(
        "", Buffer{first, std::ssize(entities), 1, sizeof(Entity) / sizeof(std::int32_t), 1});
  }
  if (count) arguments.emplace_back("", *count);
  executable_.call(arguments);
}

Kernel compile(const Form& form, const Options& options) {
  return {program_for(form, options), options};
}

BatchKernel compile_batch(const Form& form, const Options& options) {
  return {program_for(form, options), options};
}

Kernel compile(const Expr& expr, const Points& points, const Options& options) {
  return {expression_program(expr, points, std::nullopt, options, convention), options};
}

BatchKernel compile_batch(const Expr& expr, const Points& points, const Options& options) {
  return {expression_program(expr, points, std::nullopt, options, convention), options};
}

}  // namespace gemcut::forms
