// The cheapest split is a minimum cut. Each node is needed or not, and computed or not. One that is
// computed needs its operands, and one that is needed but not computed is stored.
#include <cmath>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/passes/split_invariant.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// Vertices end up on the side of the source, which means "yes", or of the sink.
class Network {
 public:
  static constexpr std::size_t source = 0;
  static constexpr std::size_t sink = 1;
  static constexpr double forbidden = 1e12;

  explicit Network(std::size_t vertices) : graph_(vertices) {}

  /// A cost that is paid if `yes` is on the side of the source and `no` is not.
  void charge(std::size_t yes, std::size_t no, double cost) {
    const auto forward = add_edge(yes, no, graph_).first;
    const auto backward = add_edge(no, yes, graph_).first;
    graph_[forward] = {std::llround(std::min(cost, forbidden) * resolution), 0, backward};
    graph_[backward] = {0, 0, forward};
  }

  /// The least total cost.
  double cut() {
    const auto flow = boost::boykov_kolmogorov_max_flow(
        graph_, get(&Arc::capacity, graph_), get(&Arc::residual, graph_),
        get(&Arc::reverse, graph_), get(&Vertex::side, graph_), get(boost::vertex_index, graph_),
        source, sink);
    return double(flow) / resolution;
  }

  bool is_yes(std::size_t vertex) const { return graph_[vertex].side == graph_[source].side; }

 private:
  static constexpr double resolution = 64;
  using Edge =
      boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>::edge_descriptor;
  struct Vertex {
    boost::default_color_type side{};
  };
  struct Arc {
    long long capacity = 0;
    long long residual = 0;
    Edge reverse{};
  };

  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, Vertex, Arc> graph_;
};

double entry_count(const Expr& node) {
  return expected_volume(concatenate(node.free_indices(), indices_for(node.shape())));
}

double cost_of_computing(const Expr& node, const CostModel& model, const LoadCosts& loads) {
  if (node.op() == Op::variable) return loads.input * entry_count(node);
  const double sweep = model.sweep(node.free_indices(), node.dtype());
  switch (node.op()) {
    case Op::literal:
    case Op::index:
    case Op::indexed:
    case Op::negate:
      return 0;
    case Op::index_sum:
      return sweep * (1 + 0.25 * expected_volume(node.bound_indices()));
    case Op::add:
      return 0.25 * sweep;  // Most are fused with a product.
    case Op::divide:
      return 10 * sweep;
    case Op::call:
      return (node.function() == Function::fabs ? 1 : 30) * sweep;
    default:
      return sweep;
  }
}

/// Values with the same free indices and dtype lie side by side in one array.
InvariantSplit with_stored(const Program& program, const Exprs& stored, const std::string& stem) {
  std::vector<std::pair<std::pair<Indices, DType>, Exprs>> groups;
  for (const Expr& node : stored) {
    find_or_add(groups, {node.free_indices(), node.dtype()}).push_back(node);
  }

  Program once{{}, program.name + "_setup"};
  ExprMap<Expr> loads;
  for (const auto& [key, nodes] : groups) {
    const Index which{nodes.size(), "m"};
    const Indices axes = concatenate(key.first, {which});
    const Expr array =
        variable(stem + std::to_string(once.outputs.size()), extents_of(axes), key.second);
    once.outputs.push_back(assign(indexed(array, axes), list_tensor(nodes)(which)));
    Exprs subscripts(axes.begin(), axes.end());
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      subscripts.back() = k;
      loads.emplace(nodes[k], indexed(array, subscripts));
    }
  }
  Program each_run = with_roots(program, replace(roots_of(program), loads));
  each_run.parameters.clear();
  return {std::move(once), std::move(each_run), 0};
}

}  // namespace

InvariantSplit split_invariant(const Program& program, const Exprs& varying, const CostModel& model,
                               const LoadCosts& loads, const std::string& stem) {
  const Exprs roots = roots_of(program);
  const Exprs nodes = post_order(roots);
  ExprSet varies(varying.begin(), varying.end());
  for (const Output& output : program.outputs) varies.insert(output.variable);

  ExprMap<std::size_t> needed;  // The next vertex says whether the node is computed.
  Network network{2 * nodes.size() + 2};
  for (const Expr& node : nodes) {
    const std::size_t need = needed.emplace(node, 2 * needed.size() + 2).first->second;
    for (const Expr& operand : node.operands()) {
      if (varies.contains(operand)) varies.insert(node);
      network.charge(need + 1, needed.at(operand), Network::forbidden);
    }
    const bool may_store = !varies.contains(node) && node.is_scalar() && is_real(node.dtype()) &&
                           constant_size(extents_of(node.free_indices())) &&
                           node.op() != Op::negate && !may_be_out_of_bounds(node);
    network.charge(need, need + 1,
                   may_store ? loads.stored * entry_count(node) : Network::forbidden);
    network.charge(need + 1, Network::sink, cost_of_computing(node, model, loads));
  }
  for (const Expr& root : roots) {
    network.charge(Network::source, needed.at(root), Network::forbidden);
  }
  const double cost = network.cut();

  const auto is_computed = [&](const Expr& node) { return network.is_yes(needed.at(node) + 1); };
  Exprs stored = post_order(roots, is_computed);
  std::erase_if(stored, is_computed);
  InvariantSplit split = with_stored(program, stored, stem);
  split.cost = cost;
  return split;
}

}  // namespace gemcut::gem
