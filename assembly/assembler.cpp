// What functionals, vectors, matrices and operators share.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/assembly/assembler.hpp>
#include <gemcut/backends/strided.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::assembly {
namespace {

std::string name_of(const forms::Expr& function) {
  const forms::Terminal& terminal = *forms::terminal_of(function.value());
  const char* kind = terminal.space ? "coefficient" : "constant";
  return terminal.name.empty() ? fmt::format("an unnamed {}", kind)
                               : fmt::format("the {} '{}'", kind, terminal.name);
}

void require_numbering(const Dofs& dofs, const forms::Space& space, const Domain& domain,
                       std::string_view what) {
  if (dofs.space() != space) {
    throw InputError(fmt::format("the DoFs for {} are those of another space", what));
  }
  if (std::ssize(*dofs.cell_nodes()) != domain.cell_count() * dofs.nodes_per_cell()) {
    throw InputError(fmt::format("the DoFs for {} are those of another domain", what));
  }
}

}  // namespace

Assembler::Assembler(const forms::Form& form, Domain domain, const std::vector<Dofs>& arguments,
                     const Inputs& inputs, Options options, bool may_use_accelerator)
    : domain_(std::move(domain)), options_(std::move(options)) {
  if (options_.device != forms::Device::host &&
      !(may_use_accelerator && is_accelerator(options_.device))) {
    throw UnsupportedError(
        "assembly runs on the host, except that an operator may use OpenCL or CUDA");
  }
  backends::require_within_limits(options_.threads);
  if (form.rank() != std::ssize(arguments)) {
    throw InputError(fmt::format("expected a form of rank {}, found one of rank {}",
                                 arguments.size(), form.rank()));
  }
  const auto require_the_mesh = [&](const std::optional<forms::Mesh>& mesh) {
    if (mesh && mesh != domain_.mesh()) {
      throw UnsupportedError(
          "the form has a function or a measure on another mesh than the domain's");
    }
  };
  for (const forms::Integral& integral : form.integrals()) require_the_mesh(integral.measure.mesh);
  for (const forms::Terminal& terminal : forms::terminals_in(form.roots())) {
    require_the_mesh(terminal.mesh);
  }
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    require_numbering(arguments[k], form.arguments()[k].space(), domain_,
                      k == 0 ? "the test function" : "the trial function");
  }
  require_within_reach(domain_.coordinates());
  const gem::DType given = domain_.coordinates().dtype;
  if (const auto real = part_type(options_.scalar_type); given != real) {
    throw InputError(fmt::format("the coordinates hold {}, but must hold {}", gem::name_of(given),
                                 gem::name_of(real)));
  }

  forms::Exprs functions = forms::coefficients_in(form.roots());
  functions.append_range(forms::constants_in(form.roots()));
  for (const forms::Expr& function : functions) {
    const auto is_its = [&](const Input& input) { return input.binding.is_for(function.value()); };
    const auto count = std::ranges::count_if(inputs, is_its);
    if (count != 1) {
      throw InputError(fmt::format("{} {}", name_of(function),
                                   count == 0 ? "is given no values" : "is given twice"));
    }
    require_fit(inputs_.emplace_back(*std::ranges::find_if(inputs, is_its)));
  }
}

void Assembler::require_fit(const Input& input) const {
  const auto& space = forms::terminal_of(input.function.value())->space;
  const std::string what = name_of(input.function);
  if (space.has_value() != input.dofs.has_value()) {
    throw InputError(fmt::format("{} must be given {} DoFs", what, space ? "with its" : "without"));
  }
  if (space) require_numbering(*input.dofs, *space, domain_, what);
  require_input(input.binding.values(),
                space ? input.dofs->count() : *gem::constant_size(input.function.value().shape()),
                what, is_accelerator(options_.device));
}

void Assembler::require_within_reach(const Buffer& coordinates) const {
  if (!is_accelerator(options_.device)) require_on_host(coordinates, "the coordinates");
}

void Assembler::set_coordinates(const BoundBuffer& coordinates) {
  require_within_reach(coordinates);
  domain_.set_coordinates(coordinates);
}

void Assembler::set(const forms::Expr& function, const BoundBuffer& values) {
  for (Input& input : inputs_) {
    if (!input.binding.is_for(function.value())) continue;
    Input changed = input;
    changed.binding = {function, values};
    changed.owner = values.owner;
    require_fit(changed);
    input = changed;
  }
}

std::vector<Buffer> Assembler::arrays(const Buffer& trial) const {
  std::vector<Buffer> all{domain_.coordinates(), trial};
  for (const Input& input : inputs_) all.push_back(input.binding.values());
  return all;
}

void Assembler::require_input(const Buffer& buffer, std::int64_t count, std::string_view what,
                              bool may_be_on_device) const {
  if (!may_be_on_device) require_on_host(buffer, what);
  require_dense(buffer, count, options_.scalar_type, what);
}

void Assembler::require_output(const Buffer& buffer, std::int64_t count, std::string_view what,
                               std::initializer_list<Buffer> others, bool may_be_on_device) const {
  require_input(buffer, count, what, may_be_on_device);
  if (!buffer.writable) throw InputError(fmt::format("{} is const, but is to be written", what));
  std::vector<Buffer> read = arrays();
  read.insert(read.end(), others);
  if (std::ranges::any_of(read, [&](const Buffer& other) { return overlap(buffer, other); })) {
    throw InputError(fmt::format("{} overlaps an array that is read to compute it", what));
  }
}

}  // namespace gemcut::assembly
