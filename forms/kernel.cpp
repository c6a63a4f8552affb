// Compiled forms that are called from C++.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/forms/batch.hpp>
#include <gemcut/forms/cached.hpp>
#include <gemcut/forms/checker.hpp>
#include <gemcut/forms/kernel.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::forms {
namespace {

Convention convention_for(int lanes) { return {gem::Output::Mode::overwrite, false, lanes > 1}; }

Options unchecked(Options options) {
  options.check = false;
  return options;
}

/// Lanes of cells are for one thread of the host, and flatten each array.
int lanes_of_batch(const Options& options, bool is_on_cells, std::int64_t matrix_entries) {
  const bool is_plain = options.threads.count == 1 && !options.linearisation.flatten;
  return options.device == Device::host
             ? lanes_for(options, is_on_cells && is_plain, matrix_entries)
             : 1;
}

/// An element program, and its checker if the options ask for one.
using Checked = std::pair<ElementProgram, std::shared_ptr<const Checker>>;

Checked program_for(const Form& part, const Options& options, int lanes) {
  const ElementProgram element =
      cached_integral_program(part, unchecked(options), convention_for(lanes));
  if (!options.check) return {element, nullptr};
  const DType type = options.scalar_type;
  return {element,
          std::make_shared<Checker>(element, integrands_of(part, element.entity_cell, type), type)};
}

Checked program_for(const Expr& expr, const Points& points, const Options& options) {
  const ElementProgram element =
      cached_expression_program(expr, points, unchecked(options), convention_for(1));
  if (!options.check) return {element, nullptr};
  const std::vector<Checker::Integrand> integrands{{expr.value(), points}};
  return {element, std::make_shared<Checker>(element, integrands, options.scalar_type)};
}

backends::Executable executable_for(const ElementProgram& element, const Options& options,
                                    std::optional<int> lanes) {
  if (!lanes) return backends::Executable{element.program, options.for_backend()};
  if (lanes == 1) {
    return backends::Executable{element.program, options.for_backend(), batch_for(element)};
  }
  backends::Options flat = options.for_backend();
  flat.linearisation = {};
  const gem::Program& program = element.program;
  return {{program.name, {program}, parameters_of(program), batch_for(element), *lanes}, flat};
}

/// The entities' numbers, and their permutations.
std::array<Buffer, 2> selectors_of(std::span<const Entity> entities) {
  const auto column = [&](std::int32_t Entity::* member) {
    return Buffer{entities.empty() ? nullptr : &(entities[0].*member), std::ssize(entities), 1,
                  sizeof(Entity) / sizeof(std::int32_t), 1};
  };
  return {column(&Entity::number), column(&Entity::permutation)};
}

}  // namespace

KernelBase::KernelBase(const ElementProgram& element, const Options& options,
                       std::optional<int> batch_lanes, std::shared_ptr<const Checker> checker)
    : executable_(executable_for(element, options, batch_lanes)),
      selector_count_(element.program.parameters.size() - first_function -
                      element.functions.size()),
      entity_cell_(element.entity_cell),
      checker_(std::move(checker)) {
  for (const Expr& function : element.functions) functions_.push_back(function.value());
  if (element.mesh) entity_cells_ = entity_cells(element.mesh->cell(), dimension_of(entity_cell_));
}

const Buffer& values_in(std::span<const Binding> bindings, const gem::Expr& function,
                        const std::string& name) {
  for (const Binding& binding : bindings) {
    if (binding.is_for(function)) return binding.values();
  }
  throw InputError(fmt::format("no values are given for '{}'", name));
}

const Buffer& KernelBase::values_for(std::size_t function,
                                     std::span<const Binding> bindings) const {
  return values_in(bindings, functions_[function],
                   executable_.parameters()[first_function + function].symbol().name);
}

void KernelBase::check(std::span<const Entity> entities, bool may_be_empty) const {
  if (selector_count_ == 0 && !entities.empty()) {
    throw InputError("the kernel is for whole cells, but is given entities");
  }
  if (entities.empty() && !may_be_empty) {
    throw InputError(
        fmt::format("the kernel is for {} of the cell, so say which", with_article(entity_cell_)));
  }
  for (const Entity& entity : entities) {
    if (entity.number >= 0 && entity.number < std::ssize(entity_cells_) &&
        entity_cells_[entity.number] != entity_cell_) {
      throw InputError(fmt::format("the kernel is for {}, but entity {} is {}",
                                   with_article(entity_cell_), entity.number,
                                   with_article(entity_cells_[entity.number])));
    }
  }
}

bool KernelBase::try_call(const Buffer& tensor, const Buffer& coordinates,
                          std::span<const Binding> bindings, const List<Entity>& entities) const {
  std::array<const Buffer*, backends::Executable::most_quick_arguments> buffers;
  std::size_t size = 0;
  if (checker_ || executable_.parameters().size() > buffers.size()) return false;
  buffers[size++] = &tensor;
  buffers[size++] = &coordinates;
  for (std::size_t k = 0; k < functions_.size(); ++k) buffers[size++] = &values_for(k, bindings);
  if (selector_count_ == 0) return entities.empty() && executable_.try_call({buffers.data(), size});
  check(entities, false);
  const std::array<Buffer, 2> selectors = selectors_of(entities);
  for (std::size_t k = 0; k < selector_count_; ++k) buffers[size++] = &selectors[k];
  return executable_.try_call({buffers.data(), size});
}

void KernelBase::call(const Buffer& tensor, const Buffer& coordinates,
                      std::span<const Binding> bindings, std::span<const Entity> entities,
                      std::optional<std::int64_t> count) const {
  std::vector<backends::Argument> arguments{{"", tensor}, {"", coordinates}};
  for (std::size_t k = 0; k < functions_.size(); ++k) {
    arguments.emplace_back("", values_for(k, bindings));
  }
  check(entities, selector_count_ == 0 || count == 0);
  const std::array<Buffer, 2> selectors = selectors_of(entities);
  for (std::size_t k = 0; k < selector_count_; ++k) arguments.emplace_back("", selectors[k]);
  if (count) arguments.emplace_back("", *count);
  if (checker_ && std::ranges::any_of(arguments, [](auto& a) { return a.buffer.on_device; })) {
    throw InputError("a kernel with the option check takes its arrays on the host");
  }
  executable_.call(arguments);
  if (!checker_) return;
  std::vector<Buffer> functions(functions_.size());
  for (std::size_t k = 0; k < functions.size(); ++k) functions[k] = values_for(k, bindings);
  (*checker_)(count.value_or(1), tensor, coordinates, functions, entities);
}

Kernel compile(const Form& form, const Options& options) {
  const auto [element, checker] = program_for(only_part(form), options, 1);
  return {element, options, checker};
}

BatchKernel compile_batch(const Form& form, const Options& options) {
  const Form part = only_part(form);
  std::int64_t entries = part.rank() < 2 || options.diagonal ? 0 : 1;
  for (const Argument& argument : part.arguments()) entries *= argument.space().dof_count();
  const int lanes = lanes_of_batch(
      options, part.with_vanished().front().measure.type == IntegralType::cell, entries);
  const auto [element, checker] = program_for(part, options, lanes);
  return {element, options, checker, lanes};
}

Kernel compile(const Expr& expr, const Points& points, const Options& options) {
  const auto [element, checker] = program_for(expr, points, options);
  return {element, options, checker};
}

BatchKernel compile_batch(const Expr& expr, const Points& points, const Options& options) {
  const auto [element, checker] = program_for(expr, points, options);
  return {element, options, checker, lanes_of_batch(options, false, 0)};
}

}  // namespace gemcut::forms
