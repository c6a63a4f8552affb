// The functions in a form: its arguments, coefficients and constants.
#include <gemcut/forms/algebra.hpp>
#include <gemcut/forms/functions.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem.hpp>

namespace gemcut::forms {
namespace {

using Kind = Terminal::Kind;

Expr function_in(const Space& space, Kind kind, std::string name, std::uint64_t number) {
  return to_expr({.kind = kind,
                  .name = std::move(name),
                  .shape = space.layout().shape,
                  .number = number,
                  .mesh = space.mesh(),
                  .space = space});
}

std::string argument_name(int number) {
  if (number < 0 || number > 3) {
    throw UnsupportedError("a form has at most four arguments, numbered 0 to 3, not " +
                           std::to_string(number));
  }
  return number == 0 ? "v" : number == 1 ? "u" : "u" + std::to_string(number);
}

}  // namespace

Argument::Argument(const Space& space, int number)
    : Expr(function_in(space, Kind::argument, argument_name(number), number)) {}
const Space& Argument::space() const { return *terminal_of(value())->space; }
int Argument::number() const { return static_cast<int>(terminal_of(value())->number); }

Coefficient::Coefficient(const Space& space, std::string name)
    : Expr(function_in(space, Kind::coefficient, std::move(name), Terminal::new_number())) {}
const Space& Coefficient::space() const { return *terminal_of(value())->space; }
const std::string& Coefficient::name() const { return terminal_of(value())->name; }

Constant::Constant(std::string name, std::vector<int> shape)
    : Expr(to_expr({.kind = Kind::constant,
                    .name = std::move(name),
                    .shape = std::move(shape),
                    .number = Terminal::new_number()})) {}
const std::string& Constant::name() const { return terminal_of(value())->name; }

Exprs split(const Expr& function) {
  const Terminal* terminal = terminal_of(function.value());
  if (terminal == nullptr || !terminal->space || terminal->order > 0 ||
      terminal->space->layout().part_shapes.empty()) {
    throw InputError("split(): expected an argument or a coefficient in a mixed space");
  }
  Exprs parts;
  int next = 0;
  for (const std::vector<int>& extents : terminal->space->layout().part_shapes) {
    const gem::Shape shape(extents.begin(), extents.end());
    gem::Exprs entries(*gem::constant_size(shape));
    for (gem::Expr& entry : entries) entry = function.value()(next++);
    parts.emplace_back(gem::list_tensor(shape, std::move(entries)));
  }
  return parts;
}

Exprs split(const Expr& function, std::size_t count) {
  Exprs parts = split(function);
  if (parts.size() != count) {
    throw InputError("split(): expected " + std::to_string(count) + " parts, found " +
                     std::to_string(parts.size()));
  }
  return parts;
}

Expr restricted(const Expr& a, Side side) {
  if (side == Side::none) return a;
  return Expr{map_terminals(a.value(),
                            [&](Terminal terminal) {
                              if (terminal.side != Side::none) {
                                throw InputError("'" + terminal.name + "' is restricted twice");
                              }
                              if (terminal.mesh) terminal.side = side;
                              return to_expr(std::move(terminal));
                            }),
              a.free_indices()};
}

Expr avg(const Expr& a) { return 0.5 * (plus(a) + minus(a)); }
Expr jump(const Expr& a) { return plus(a) - minus(a); }

Expr jump(const Expr& a, const Expr& normal) {
  const Expr flux = a.rank() == 0 ? a * normal : dot(a, normal);
  return plus(flux) + minus(flux);
}

Expr cell_avg(const Expr& a) { return average(Kind::cell_average, a); }
Expr facet_avg(const Expr& a) { return average(Kind::facet_average, a); }

}  // namespace gemcut::forms
