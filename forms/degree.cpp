// UFL gives a whole tensor one degree, except that it looks through sums and rearrangements to find
// an entry at constant leading subscripts of a list. So a node is visited with those subscripts.
#include <algorithm>

#include <gemcut/forms/degree.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/subscript.hpp>

namespace gemcut::forms {
namespace {

using gem::Op;
using Kind = Terminal::Kind;

constexpr std::int64_t any = -1;
constexpr std::int64_t saturated = 1'000'000;

struct Visit {
  bool operator==(const Visit&) const = default;

  gem::Expr node;
  gem::Point entry{};  ///< For each axis, a subscript or `any`.
  std::vector<std::pair<Index, std::int64_t>>
      fixed{};  ///< The free indices whose values are known.
};

struct VisitHash {
  std::size_t operator()(const Visit& visit) const {
    std::uint64_t hash = gem::ExprHash{}(visit.node);
    for (const std::int64_t subscript : visit.entry) hash = gem::mix(hash, subscript);
    for (const auto& known : visit.fixed) hash = gem::mix(hash, known.second);
    return hash;
  }
};

bool is_marker(const gem::Expr& term) {
  const Terminal* terminal = terminal_of(gem::array_of(term));
  return terminal != nullptr && terminal->kind == Kind::marker;
}

std::vector<Visit> entries_of_list(const Visit& visit) {
  const auto known = std::ranges::find(visit.entry, any);
  std::vector<Visit> inputs;
  gem::Grid grid{*gem::constant_extents(visit.node.shape())};
  for (const gem::Expr& item : visit.node.operands()) {
    if (std::equal(visit.entry.begin(), known, grid.point().begin())) inputs.push_back({item});
    grid.advance();
  }
  return inputs;
}

std::vector<Visit> inputs_of(const Visit& visit) {
  const gem::Expr& node = visit.node;
  if (!is_floating(node.dtype())) return {};
  if (node.op() == Op::list_tensor) return entries_of_list(visit);
  if (node.op() == Op::indexed) {
    Visit array{node.operand(0)};
    for (const gem::Expr& subscript : gem::subscripts_of(node)) {
      const auto known =
          std::ranges::find_if(visit.fixed, [&](auto& f) { return subscript == f.first; });
      array.entry.push_back(known != visit.fixed.end() ? known->second
                                                       : subscript.as_integer().value_or(any));
    }
    return {array};
  }
  decltype(visit.fixed) fixed;
  for (std::size_t axis = 0; axis < visit.entry.size() && node.op() == Op::component_tensor;
       ++axis) {
    if (visit.entry[axis] != any) fixed.emplace_back(node.bound_indices()[axis], visit.entry[axis]);
  }
  // UFL does not look into a `variable`.
  const bool is_sum = node.op() == Op::add && std::ranges::none_of(node.operands(), is_marker);
  if (is_sum || node.op() == Op::cast) fixed = visit.fixed;
  std::vector<Visit> inputs;
  for (const gem::Expr& operand : node.operands()) inputs.push_back({operand, {}, fixed});
  return inputs;
}

/// A derivative lowers the degree in each variable only on cells that are not products of
/// intervals.
int differentiated(int degree, int order, const Mesh& mesh) {
  return is_box(mesh.cell()) ? degree : std::max(degree - order, 0);
}

int degree_of(const Terminal& terminal) {
  if (terminal.space) {
    return differentiated(terminal.space->layout().degree(), terminal.order, *terminal.mesh);
  }
  if (terminal.kind != Kind::geometry || is_piecewise_constant(terminal.quantity, *terminal.mesh)) {
    return 0;
  }
  const Mesh& mesh = *terminal.mesh;
  const int geometry = mesh.coordinates().degree();
  // UFL takes the normal to a straight edge for constant, even where the surface is twisted.
  if (terminal.quantity == Quantity::facet_normal && mesh.cell() == Cell::quadrilateral &&
      geometry == 1) {
    return 0;
  }
  const int inverse_jacobian = mesh.is_affine() ? 0 : geometry;
  if (terminal.quantity == Quantity::cell_coordinate) {
    return terminal.order == 0 ? 1 : inverse_jacobian;
  }
  return terminal.order * inverse_jacobian + differentiated(geometry, terminal.order, mesh);
}

std::int64_t combine(const gem::Expr& node, const std::vector<std::int64_t>& degrees) {
  if (const Terminal* terminal = terminal_of(node)) return degree_of(*terminal);
  if (degrees.empty()) return 0;
  const std::int64_t highest = std::ranges::max(degrees);
  if (node.op() == Op::multiply || node.op() == Op::divide) return degrees[0] + degrees[1];
  if (node.op() != Op::call || node.function() == gem::Function::fabs) return highest;
  if (node.function() != gem::Function::pow) return highest == 0 ? 0 : highest + 2;
  const std::int64_t exponent = node.operand(1).as_integer().value_or(-1);
  return exponent >= 0 ? degrees[0] * std::min(exponent, saturated) : degrees[0] + 2;
}

}  // namespace

int estimate_degree(const gem::Expr& expr) {
  std::unordered_map<Visit, std::int64_t, VisitHash> known;
  gem::walk<VisitHash>(std::vector<Visit>{{expr}}, inputs_of, [&](const Visit& visit) {
    std::vector<std::int64_t> degrees;
    for (const Visit& input : inputs_of(visit)) degrees.push_back(known.at(input));
    known.emplace(visit, std::min(combine(visit.node, degrees), saturated));
  });
  return static_cast<int>(known.at({expr}));
}

int degree_of_measure(const Mesh& mesh, int entity_dimension) {
  const int determinant = entity_dimension * differentiated(mesh.coordinates().degree(), 1, mesh);
  const bool has_root = entity_dimension < mesh.geometric_dimension() && determinant > 0;
  return has_root ? 2 * determinant + 2 : determinant;
}

}  // namespace gemcut::forms
