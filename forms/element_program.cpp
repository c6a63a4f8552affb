// Turns integrals, or an expression at points, into a gem program for one cell or entity.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/forms/choose_rule.hpp>
#include <gemcut/forms/element_program.hpp>
#include <gemcut/forms/factorise.hpp>
#include <gemcut/forms/parameters.hpp>
#include <gemcut/forms/summands.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/passes/contraction.hpp>
#include <gemcut/gem/passes/order_contractions.hpp>
#include <gemcut/gem/retype.hpp>

namespace gemcut::forms {
namespace {

using gem::Indices;

/// Multiplies from left to right. With the coefficient last, the real tables stay factors of their
/// own when it is split into real and imaginary parts.
gem::Expr as_written(const gem::Contraction& sum) {
  gem::Expr total;
  for (const gem::Monomial& term : sum.terms) {
    total = total + std::ranges::fold_left(term, gem::Expr{1.0}, std::multiplies{});
  }
  return gem::index_sum(sum.summed, total);
}

class ProgramBuilder {
 public:
  ProgramBuilder(Place place, const gem::Exprs& roots, std::vector<Argument> arguments,
                 const gem::Shape& tensor_shape, const Options& options,
                 const Convention& convention)
      : place_(std::move(place)),
        arguments_(std::move(arguments)),
        scalar_type_(options.scalar_type),
        convention_(convention),
        samples_(convention.cells_in_lanes),
        parameters_(place_, roots, arguments_, tensor_shape, scalar_type_, convention, samples_),
        output_(parameters_.tensor(), convention.mode),
        pullback_(samples_, parameters_.inputs) {
    if (options.check) {
      throw UnsupportedError("the option check is only for compile() and compile_batch()");
    }
    if (convention.passes_points) passed_.emplace(place_.mesh.cell(), parameters_.variables);
  }

  Pullback& pullback() { return pullback_; }
  const Site& site(int number) const { return samples_.site(number); }

  int add_site(Rule rule, bool by_axis) {
    return samples_.add(Site{place_.mesh.cell(), place_.entity_cell, std::move(rule),
                             parameters_.selectors, by_axis});
  }

  int add_passed_site() { return samples_.add(Site{place_.mesh.cell(), *passed_}); }

  /// Adds `weight * scale * scalar`, summed over `summed`, to the tensor at `leading` and the DoFs.
  void add(const gem::Expr& scalar, const gem::Expr& scale, const gem::Expr& weight,
           const Indices& summed, const gem::Exprs& leading, bool diagonal) {
    // By target, and by the indices to sum over.
    std::vector<std::pair<std::pair<gem::Expr, Indices>, std::vector<gem::Monomial>>> sums;
    for (Summand& summand : summands(scalar, scale, weight, summed)) {
      std::vector<Sample>& factors = summand.factors;
      if (diagonal && !move_to_diagonal(factors)) continue;
      gem::Monomial scalars{summand.weight, summand.coefficient};
      // Functions that were pushed forward are the same at all points, and so stay out of the sum.
      if (!factors.empty() && factors.front().combination >= 0) {
        scalars = {gem::index_sum(std::exchange(summand.summed, {}), scalars[0] * scalars[1])};
      }
      for (const auto& [subscripts, monomial] : products(factors, leading, scalars, diagonal)) {
        gem::find_or_add(sums, {output_.variable.at(subscripts), summand.summed})
            .push_back(monomial);
      }
    }
    for (const auto& [key, monomials] : sums) {
      const gem::Contraction sum{key.second, monomials, DType::float64};
      gem::Expr& value = gem::find_or_add(values_, key.first);
      value = value + (sum.summed.empty() ? gem::ordered(sum) : as_written(sum));
    }
  }

  ElementProgram finish(std::string name) {
    for (const auto& [target, value] : values_) output_.contribute(target, value);
    gem::Program program{{output_}, std::move(name), parameters_.variables};
    if (convention_.trial_dofs) program.parameters.push_back(*convention_.trial_dofs);
    if (passed_) program.parameters.append_range(passed_->parameters());
    if (part_type(scalar_type_) == DType::float32) program = in_single_precision(program);
    const bool needs_permutations =
        parameters_.selectors && parameters_.selectors->permutation &&
        (place_.sides == 1 || pullback_.uses_minus_side() || parameters_.has_entity_mesh);
    return {std::move(program),
            parameters_.functions,
            place_.mesh,
            place_.entity_cell,
            place_.sides,
            needs_permutations,
            passed_ ? passed_->tables() : std::vector<PassedTable>{}};
  }

 private:
  Summands summands(const gem::Expr& scalar, gem::Expr scale, gem::Expr weight,
                    const Indices& summed) {
    const bool is_vector = arguments_.size() == (convention_.trial_dofs ? 2 : 1);
    // Where the measure varies from point to point, the weights join it for one product.
    if (is_vector && convention_.cells_in_lanes && !pullback_.is_affine()) {
      scale = samples_.opaque(std::exchange(weight, 1.0)) * scale;
    }
    const std::vector<Term> terms = factorise(scalar, scale, arguments_, pullback_, samples_);
    gem::Exprs coefficients;
    for (const Term& term : terms) coefficients.push_back(term.coefficient);
    coefficients = samples_.evaluate(coefficients);

    Summands all;
    for (const Term& term : terms) {
      Indices indices = summed;
      for (const Sample& factor : term.factors) {
        indices = gem::unite(indices, pullback_.open_indices(factor.site));
      }
      all.push_back({term.factors, indices, weight, coefficients[all.size()]});
    }
    if (convention_.trial_dofs) all = with_trial_dofs(all, *convention_.trial_dofs, samples_);
    return is_vector && convention_.cells_in_lanes ? with_collocated_derivatives(all, samples_)
                                                   : all;
  }

  static gem::Program in_single_precision(gem::Program program) {
    const auto narrow = [](DType dtype) {
      return dtype == DType::float64      ? DType::float32
             : dtype == DType::complex128 ? DType::complex64
                                          : dtype;
    };
    program.parameters = gem::retype(program.parameters, narrow);
    program.outputs.front().variable = program.parameters.front();
    return with_roots(program, gem::retype(roots_of(program), narrow));
  }

  /// Turns a sample of the trial function into the test function's, if the term is on the diagonal.
  static bool move_to_diagonal(std::vector<Sample>& factors) {
    factors[1].field = factors[0].field;
    return factors[0].block == factors[1].block && factors[0].side == factors[1].side;
  }

  /// `scalars` times each choice of a piece of each factor's basis, with its place in the tensor.
  std::vector<std::pair<gem::Exprs, gem::Monomial>> products(const std::vector<Sample>& factors,
                                                             const gem::Exprs& leading,
                                                             const gem::Monomial& scalars,
                                                             bool diagonal) {
    std::vector<std::pair<gem::Exprs, gem::Monomial>> all{{leading, scalars}};
    for (const Sample& factor : factors) {
      for (const auto& [subscripts, monomial] : std::exchange(all, {})) {
        for (const Functions& functions : samples_.basis_functions(factor)) {
          const bool repeats_the_row = diagonal && !subscripts.empty();
          if (repeats_the_row && functions.dof != subscripts.back()) continue;
          auto& [place, product] = all.emplace_back(subscripts, monomial);
          if (!repeats_the_row) place.push_back(functions.dof);
          product.insert(product.end() - 1, functions.value);
        }
      }
    }
    return all;
  }

  Place place_;
  std::vector<Argument> arguments_;
  DType scalar_type_;
  Convention convention_;
  std::optional<PassedPoints> passed_;
  Samples samples_;
  Parameters parameters_;
  gem::Output output_;
  Pullback pullback_;
  std::vector<std::pair<gem::Expr, gem::Expr>> values_;  // By target.
};

Cell entity_cell_for(const Mesh& mesh, int dimension, const Options& options) {
  const std::vector<Cell> cells = entity_cells(mesh.cell(), dimension);
  const Cell cell = options.entity_cell.value_or(cells.front());
  const auto count = std::ranges::count(cells, cell);
  if (count == 0 || (!options.entity_cell && count < std::ssize(cells))) {
    throw InputError(fmt::format(
        "set the option entity_cell to a shape that the entities of dimension {} of {} have",
        dimension, with_article(mesh.cell())));
  }
  return cell;
}

/// The diagonal of a matrix that is assembled must be the assembly of the diagonals.
void require_a_diagonal(const Form& form, IntegralType type) {
  const Space& space = form.arguments()[0].space();
  if (space != form.arguments()[1].space()) {
    throw InputError("a diagonal needs test and trial functions in one space");
  }
  for (const Layout::Block& block : space.layout().blocks) {
    if (block.basis->traits().transforms_dofs) {
      throw UnsupportedError(
          "the diagonal alone is not known for an element whose DoFs are transformed with the "
          "cell's orientation");
    }
    if (type == IntegralType::interior_facet && block.basis->traits().shares_dofs) {
      throw UnsupportedError(
          "the diagonal alone is not known for an interior facet integral whose two cells share "
          "DoFs");
    }
  }
}

}  // namespace

int entity_dimension(IntegralType type, const Mesh& mesh) {
  if (type == IntegralType::vertex) return 0;
  if (type == IntegralType::ridge && mesh.dimension() < 2) {
    throw InputError("an interval has no ridges");
  }
  return mesh.dimension() - (type == IntegralType::cell ? 0 : type == IntegralType::ridge ? 2 : 1);
}

Form only_part(const Form& form) {
  const auto parts = form.parts();
  if (parts.size() > 1) {
    throw InputError(
        fmt::format("the form has {} kinds of integral, by type and subdomain; compile each of its "
                    "parts(), by Form::part()",
                    parts.size()));
  }
  if (!parts.empty()) return form.part(parts[0].first, parts[0].second);
  const std::vector<Integral> zeros = form.with_vanished();
  const auto is_like_the_first = [&](auto& z) { return z.measure.type == zeros[0].measure.type; };
  if (zeros.empty() || !std::ranges::all_of(zeros, is_like_the_first)) {
    throw InputError("the form is zero, and has no one type of integral to compile");
  }
  return form;
}

Mesh mesh_of(const Form& form) {
  const Mesh mesh = *form.with_vanished().at(0).measure.mesh;
  for (const Integral& integral : form.integrals()) {
    if (integral.measure.mesh != mesh) {
      throw UnsupportedError("the form's integrals are over different meshes");
    }
  }
  return mesh;
}

ElementProgram integral_program(const Form& form, const Options& options,
                                const Convention& convention) {
  const Mesh mesh = mesh_of(form);
  const IntegralType type = form.with_vanished().front().measure.type;
  const bool interior = type == IntegralType::interior_facet;
  const Place place{mesh, entity_cell_for(mesh, entity_dimension(type, mesh), options),
                    interior ? 2 : 1, interior};
  const bool diagonal = options.diagonal && form.rank() == 2;
  if (diagonal) require_a_diagonal(form, type);
  gem::Shape shape;
  for (const Argument& argument : form.arguments()) {
    shape.emplace_back(place.sides * argument.space().dof_count());
  }
  if (diagonal || convention.trial_dofs) shape.pop_back();

  ProgramBuilder builder{place, form.roots(), form.arguments(), shape, options, convention};
  Pullback& pullback = builder.pullback();
  const auto add_site = [&](const Integral& integral) {
    Rule rule = choose_rule(integral, pullback.specialised(integral.integrand.value()),
                            form.arguments(), place.entity_cell, options);
    const int rank = convention.trial_dofs ? 1 : form.rank();
    const bool by_axis =
        is_worth_factorising(rule, place.entity_cell, integral, rank, convention.cells_in_lanes);
    return builder.add_site(std::move(rule), by_axis);
  };
  for (const Integral& integral : group_by_quadrature(form)) {
    const gem::Expr& integrand = integral.integrand.value();
    if (is_complex(options.scalar_type)) require_sesquilinear(integrand);
    const int site = convention.passes_points ? builder.add_passed_site() : add_site(integral);
    gem::Expr scalar = pullback.at_site(integrand, site).front();
    gem::Expr scale = pullback.entity_map(site).scale();
    for (const Expr& direction : integral.shape_directions) {
      scalar = pullback.shape_derivative(std::exchange(scale, 1.0) * scalar, direction);
    }
    builder.add(scalar, scale, builder.site(site).weights(), builder.site(site).indices, {},
                diagonal);
  }
  return builder.finish(fmt::format("{}_integral", name_of(type)));
}

ElementProgram expression_program(const Expr& expr, const Points& points, std::optional<Mesh> mesh,
                                  const Options& options, const Convention& convention) {
  const gem::Expr& value = expr.value();
  for (const Terminal& t : terminals_in({value})) {
    if (t.mesh && (!mesh || t.mesh->dimension() > mesh->dimension())) mesh = t.mesh;
  }
  const std::vector<Argument> arguments = arguments_in({value});
  if (arguments.size() > 1) {
    throw UnsupportedError("an expression at points can have one argument at most");
  }
  if (!value.free_indices().empty()) {
    throw InputError("an expression at points cannot have free indices");
  }
  // Any mesh serves an expression that is on none, since its coordinates are never read.
  const Mesh domain = mesh ? *mesh : Mesh{static_cast<Cell>(std::clamp(points.dimension, 1, 3))};
  if (points.dimension != domain.dimension() && points.dimension != domain.dimension() - 1) {
    throw InputError(fmt::format("points of dimension {} are neither in {} nor on its facets",
                                 points.dimension, with_article(domain.cell())));
  }
  const Place place{domain, entity_cell_for(domain, points.dimension, options), 1, true};
  gem::Shape shape{points.count, *gem::constant_size(value.shape())};
  for (const Argument& argument : arguments) shape.emplace_back(argument.space().dof_count());

  ProgramBuilder builder{place, {value}, arguments, shape, options, convention};
  const int site = builder.add_site({points, std::vector<double>(points.count, 1.0)}, false);
  int entry = 0;
  for (const gem::Expr& scalar : builder.pullback().at_site(value, site)) {
    builder.add(scalar, 1.0, 1.0, {}, {builder.site(site).indices.front(), entry++}, false);
  }
  ElementProgram result = builder.finish("point_values");
  result.mesh = mesh;
  return result;
}

}  // namespace gemcut::forms
