// The checking mode. The kernel is the usual one; what goes wrong in it is found by interpreting.
#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include <gemcut/forms/algebra.hpp>
#include <gemcut/forms/checker.hpp>
#include <gemcut/forms/choose_rule.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/retype.hpp>
#include <gemcut/gem/scalarise.hpp>

namespace gemcut::forms {
namespace {

using gem::Number;
using Numbers = std::vector<Number>;
using Kind = Terminal::Kind;

Number entry_of(const Buffer& buffer, std::int64_t k) {
  const auto at =
      k / buffer.columns * buffer.row_stride + k % buffer.columns * buffer.column_stride;
  if (buffer.dtype == DType::float32) return double{static_cast<const float*>(buffer.data)[at]};
  if (buffer.dtype == DType::float64) return static_cast<const double*>(buffer.data)[at];
  if (buffer.dtype == DType::complex128) return static_cast<const gem::Complex*>(buffer.data)[at];
  return gem::Complex{static_cast<const std::complex<float>*>(buffer.data)[at]};
}

/// One of `count` equal parts.
Numbers part_of(const Buffer& buffer, std::int64_t part, std::int64_t count) {
  Numbers entries(buffer.size() / count);
  for (std::int64_t k = 0; k < std::ssize(entries); ++k) {
    entries[k] = entry_of(buffer, part * std::ssize(entries) + k);
  }
  return entries;
}

bool is_finite(const Number& number) {
  return std::isfinite(gem::as_double(number)) && std::isfinite(gem::as_complex(number).imag());
}

std::string text_of(const Number& number) {
  const gem::Complex z = gem::as_complex(number);
  if (std::isnan(z.real()) || std::isnan(z.imag())) return "NaN";
  return z.imag() == 0 ? fmt::format("{:g}", z.real())
                       : fmt::format("{:g}{:+g}j", z.real(), z.imag());
}

std::string text_of(const Points& points, int point) {
  const auto first = points.coordinates.begin() + std::ptrdiff_t{point} * points.dimension;
  return fmt::format("the reference point ({:.4g})",
                     fmt::join(first, first + points.dimension, ", "));
}

/// Throws unless all of an array is finite.
void require_finite(const Numbers& entries, std::int64_t item, const std::string& name) {
  const auto found = std::ranges::find_if_not(entries, is_finite);
  if (found == entries.end()) return;
  throw NumericalError(item, name,
                       fmt::format("has {} as entry {}", text_of(*found), found - entries.begin()));
}

bool is_constant(const Expr& function) {
  return terminal_of(function.value())->kind == Kind::constant;
}

/// The determinant of the Jacobian, and the most that it could be with columns of those lengths.
Expr jacobian_measures(const Mesh& mesh) {
  const Expr columns = transpose(geometry(Quantity::jacobian, mesh));
  Expr lengths = 1.0;
  for (int axis = 0; axis < mesh.dimension(); ++axis) {
    lengths = lengths * sqrt(dot(columns[axis], columns[axis]));
  }
  return as_vector({geometry(Quantity::jacobian_determinant, mesh), lengths});
}

/// As `grad(w)[1]`.
std::string name_of_entry(const gem::Expr& variable, std::size_t position) {
  Terminal terminal = *terminal_of(variable);
  if (terminal.name.empty()) terminal.name = terminal.kind == Kind::constant ? "c" : "w";
  const Expr named = to_expr(terminal);
  const std::vector<int> shape = named.shape();
  std::string subscripts;
  for (auto extent = shape.rbegin(); extent != shape.rend(); position /= *extent++) {
    subscripts.insert(0, fmt::format("[{}]", position % *extent));
  }
  return named.value().symbol().name + subscripts;
}

/// Adds the values of the nodes to those of the variables. The nodes follow their operands.
void evaluate_all(const gem::Exprs& nodes, gem::ExprMap<Number>& values) {
  for (const gem::Expr& node : nodes) {
    if (node.op() == gem::Op::variable) continue;
    gem::Node copy = *node.address();
    for (gem::Expr& operand : copy.operands) {
      operand = gem::literal(values.at(operand), operand.dtype());
    }
    values[node] = gem::evaluate(gem::Expr::intern(std::move(copy))).front();
  }
}

/// The innermost node that is not finite and makes `node` so.
gem::Expr origin_of(gem::Expr node, const gem::ExprMap<Number>& values) {
  while (true) {
    gem::Exprs suspects = node.operands();
    if (node.op() == gem::Op::conditional) {
      suspects = {node.operand(gem::as_double(values.at(node.operand(0))) != 0 ? 1 : 2)};
    }
    const auto found = std::ranges::find_if(
        suspects, [&](auto& operand) { return !is_finite(values.at(operand)); });
    if (found == suspects.end()) return node;
    node = *found;
  }
}

}  // namespace

/// One item of a call.
struct Checker::Item {
  std::int64_t number, count;
  Buffer coordinates;
  std::span<const Buffer> functions;
  std::span<const Entity> entities;
};

std::vector<Checker::Integrand> integrands_of(const Form& form, Cell entity_cell,
                                              DType scalar_type) {
  std::vector<Checker::Integrand> all;
  for (const Integral& integral : group_by_quadrature(form)) {
    gem::Expr value = integral.integrand.value();
    if (!is_complex(scalar_type)) value = gem::retype({value}, gem::part_type).front();
    all.push_back({integral.integrand.value(),
                   choose_rule(integral, value, form.arguments(), entity_cell, {}).points});
  }
  return all;
}

Checker::Checker(const ElementProgram& element, std::vector<Integrand> integrands,
                 DType scalar_type)
    : element_(element), integrands_(std::move(integrands)), scalar_type_(scalar_type) {
  if (!element.mesh) return;
  const Mesh& mesh = *element.mesh;
  const int degree = mesh.is_affine() ? 0 : 2 * mesh.dimension() * mesh.coordinates().degree();
  jacobian_points_ = make_rule(mesh.cell(), degree, Scheme::gauss_jacobi).points;
  jacobian_ = compile_batch(jacobian_measures(mesh), jacobian_points_);
}

void Checker::operator()(std::int64_t count, const Buffer& tensors, const Buffer& coordinates,
                         std::span<const Buffer> functions,
                         std::span<const Entity> entities) const {
  std::vector<double> measures(std::size_t{2} * element_.sides * jacobian_points_.count);
  for (std::int64_t item = 0; item < count; ++item) {
    if (jacobian_) {
      const Numbers nodes = part_of(coordinates, item, count);
      require_finite(nodes, item, "coordinates");
      std::vector<double> reals(nodes.size());
      std::ranges::transform(nodes, reals.begin(), gem::as_double);
      (*jacobian_)(element_.sides, measures, reals);
      check_jacobian(item, measures);
    }
    const Numbers tensor = part_of(tensors, item, count);
    if (std::ranges::all_of(tensor, is_finite)) continue;
    for (std::size_t k = 0; k < functions.size(); ++k) {
      const bool is_shared = is_constant(element_.functions[k]);
      require_finite(part_of(functions[k], is_shared ? 0 : item, is_shared ? 1 : count), item,
                     element_.program.parameters[first_function + k].symbol().name);
    }
    for (const Integrand& integrand : integrands_) {
      explain(integrand, {item, count, coordinates, functions, entities});
    }
    require_finite(tensor, item, "the tensor");  // As after an overflow in single precision.
  }
}

void Checker::check_jacobian(std::int64_t item, std::span<const double> measures) const {
  const double round_off = 16 * (part_type(scalar_type_) == DType::float32
                                     ? double{std::numeric_limits<float>::epsilon()}
                                     : std::numeric_limits<double>::epsilon());
  const auto count = static_cast<std::size_t>(jacobian_points_.count);
  for (std::size_t k = 0; 2 * k < measures.size(); ++k) {
    const double determinant = measures[2 * k];
    const bool is_flat = !(std::abs(determinant) > round_off * measures[2 * k + 1]);
    if (!is_flat && (determinant > 0) == (measures[2 * (k - k % count)] > 0)) continue;
    const char* side = element_.sides == 1 ? ""
                       : k < count         ? " on the plus side"
                                           : " on the minus side";
    throw NumericalError(
        item, "det(J)",
        fmt::format("{} {} at {}, so the cell{} is {}", is_flat ? "is" : "changes sign, to",
                    text_of(determinant), text_of(jacobian_points_, int(k % count)), side,
                    is_flat ? "degenerate" : "tangled"));
  }
}

/// With shape (points, entries). An argument, and an average that may hold one, count as ones.
Numbers Checker::values_of(const gem::Expr& variable, const Points& points,
                           const Item& item) const {
  Terminal terminal = *terminal_of(variable);
  const auto is_two_sided_or_open = [](const Terminal& t) {
    return t.kind == Kind::argument || t.side == Side::minus;
  };
  if (terminal.kind == Kind::argument || terminal.kind == Kind::marker ||
      std::ranges::any_of(terminals_in({terminal.operand}), is_two_sided_or_open)) {
    return Numbers(points.count * *gem::constant_size(variable.shape()),
                   terminal.kind == Kind::marker ? 0.0 : 1.0);
  }
  const std::int64_t cells = item.count * element_.sides;
  const std::int64_t cell = item.number * element_.sides +
                            (std::exchange(terminal.side, Side::none) == Side::minus ? 1 : 0);
  const Entity entity = item.entities.empty() ? Entity{0} : item.entities[cell];
  const bool is_placed = element_.mesh && points.dimension < element_.mesh->dimension() - 1;
  Options options{.scalar_type = is_complex(scalar_type_) ? DType::complex128 : DType::float64};
  if (!is_placed) options.entity_cell = element_.entity_cell;
  const ElementProgram values = expression_program(
      to_expr(terminal),
      is_placed ? place_on_entity(points, element_.mesh->cell(), entity.number, 0) : points,
      element_.mesh, options, {gem::Output::Mode::overwrite, false});

  std::vector<Numbers> arrays{part_of(item.coordinates, cell, cells)};
  for (const Expr& function : values.functions) {
    const auto place = std::ranges::find(element_.functions, function.value(), &Expr::value);
    const Buffer& buffer = item.functions[place - element_.functions.begin()];
    arrays.push_back(is_constant(function) ? part_of(buffer, 0, 1) : part_of(buffer, cell, cells));
  }
  arrays.push_back({std::int64_t{entity.number}});
  arrays.push_back({std::int64_t{entity.permutation}});
  gem::Values inputs;
  const gem::Exprs& parameters = values.program.parameters;
  for (std::size_t k = 1; k < parameters.size(); ++k) {
    inputs[parameters[k].symbol().name] = arrays[k - 1];
  }
  return gem::interpret(values.program, inputs).at(parameters[0].symbol().name);
}

void Checker::explain(const Integrand& integrand, const Item& item) const {
  const Points& points = integrand.points;
  gem::ExprMap<Numbers> terminals;
  gem::ExprMap<std::pair<gem::Expr, std::size_t>> leaves;
  const auto leaf = [&](const gem::Expr& variable, std::size_t position) {
    if (!terminals.contains(variable)) terminals[variable] = values_of(variable, points, item);
    const gem::Symbol symbol{.name = name_of_entry(variable, position),
                             .meaning = variable.symbol().meaning};
    return leaves
        .emplace(gem::variable(symbol, {}, variable.dtype()), std::pair{variable, position})
        .first->first;
  };
  const gem::Exprs roots =
      gem::scalarise(is_complex(scalar_type_) ? integrand.value
                                              : gem::retype({integrand.value}, gem::part_type)[0],
                     leaf);
  const gem::Exprs nodes = gem::post_order(roots);
  for (int point = 0; point < points.count; ++point) {
    gem::ExprMap<Number> values;
    for (const auto& [entry, source] : leaves) {
      const Numbers& all = terminals.at(source.first);
      values[entry] = all[point * (all.size() / points.count) + source.second];
    }
    evaluate_all(nodes, values);
    const auto root =
        std::ranges::find_if(roots, [&](auto& r) { return !is_finite(values.at(r)); });
    if (root == roots.end()) continue;
    const gem::Expr origin = origin_of(*root, values);
    std::vector<std::string> operands;
    for (const gem::Expr& operand : origin.operands()) {
      operands.push_back(text_of(values.at(operand)));
    }
    constexpr std::uint32_t largest_on_a_line = 200;
    throw NumericalError(
        item.number,
        origin.tree_size() <= largest_on_a_line ? gem::Printer{}.print(origin)
                                                : gem::to_string(origin),
        fmt::format("is {} at {}{}{}", text_of(values.at(origin)), text_of(points, point),
                    operands.empty() ? "" : ", from ", fmt::join(operands, " and ")));
  }
}

}  // namespace gemcut::forms
