// Groups a list of terminals into loops, and gives each computed node its temporary.
#include <algorithm>

#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/routine.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/schedule/build_loops.hpp>

namespace gemcut::impero {
namespace {

using gem::Op;
using Kind = Terminal::Kind;

/// The loops around a terminal, outermost first, each numbered by when it was opened.
using Path = std::vector<std::size_t>;

template <class List>
std::size_t common_prefix(const List& a, const List& b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

class LoopBuilder {
 public:
  LoopBuilder(const std::vector<Terminal>& terminals, const Stager& stager, Kernel& kernel)
      : terminals_(terminals), stager_(stager), kernel_(kernel) {}

  Block build() {
    trace_lifetimes();
    for (std::size_t i = 0; i < terminals_.size(); ++i) {
      close_loops(i == 0 ? 0 : common_prefix(paths_[i], paths_[i - 1]));
      const Indices& loops = terminals_[i].loops;
      while (open_.size() < loops.size()) open_.push_back({loops[open_.size()], {}});
      emit(terminals_[i], i);
    }
    close_loops(0);
    return std::move(root_);
  }

 private:
  void trace_lifetimes() {
    Path path;
    std::size_t opened = 0;
    for (std::size_t i = 0; i < terminals_.size(); ++i) {
      const Indices& loops = terminals_[i].loops;
      path.resize(i == 0 ? 0 : common_prefix(loops, terminals_[i - 1].loops));
      while (path.size() < loops.size()) path.push_back(opened++);
      paths_.push_back(path);
      for (const Expr& source : stager_.sources(terminals_[i].inputs())) last_use_[source] = i;
    }
  }

  Block& block_at(std::size_t depth) { return depth == 0 ? root_ : open_[depth - 1].body; }

  void close_loops(std::size_t depth) {
    while (open_.size() > depth) {
      Loop loop = std::move(open_.back());
      open_.pop_back();
      if (!loop.body.empty()) block_at(open_.size()).emplace_back(std::move(loop));
    }
  }

  /// `expr` in terms of temporaries. It recurses only through nodes that are not computed, whose
  /// size the stager bounds.
  Expr written_out(const Expr& expr) const {
    return stager_.is_computed(expr) ? values_.at(expr) : from_operands(expr);
  }

  Expr from_operands(const Expr& node) const {
    Exprs operands;
    if (node.op() == Op::indexed && temporaries_.contains(node.operand(0))) {
      for (const Expr& subscript : gem::subscripts_of(node)) {
        operands.push_back(written_out(subscript));
      }
      return entry_of(node.operand(0), operands);
    }
    for (const Expr& operand : node.operands()) operands.push_back(written_out(operand));
    return gem::rebuild(node, operands);
  }

  Expr entry_of(const Expr& node, const Exprs& subscripts) const {
    const auto& [array, axes] = temporaries_.at(node);
    Exprs all(axes.begin(), axes.end());
    all.append_range(subscripts);
    return gem::indexed(array, std::move(all));
  }

  /// Declares the node's temporary in the innermost loop around terminal `first` and its last use.
  /// The results of a call live as long as the call, which is then the `owner`.
  void allocate(const Expr& node, std::size_t first) { allocate(node, first, node); }

  void allocate(const Expr& node, std::size_t first, const Expr& owner) {
    const std::size_t depth = common_prefix(paths_[first], paths_[last_use_.at(owner)]);
    const Indices& loops = terminals_[first].loops;
    const Indices axes(loops.begin() + std::ptrdiff_t(depth),
                       loops.begin() + std::ptrdiff_t(node.free_indices().size()));
    gem::Shape shape = gem::extents_of(axes);
    shape.append_range(node.shape());
    const auto space = shape.empty() ? Allocate::Space::registers : Allocate::Space::stack;
    const bool is_named = node.op() == Op::intermediate && !node.symbol().name.empty();
    const std::string stem = node.op() == Op::index_sum ? "sum" : "t";
    const Expr array =
        kernel_.new_temporary(is_named ? node.symbol().name : stem, shape, node.dtype());
    block_at(depth).emplace_back(Allocate{array, space});
    temporaries_.emplace(node, std::pair{array, axes});
    if (node.is_scalar()) values_.emplace(node, entry_of(node, {}));
  }

  bool can_inline(const Expr& node, const Expr& value, std::size_t position) const {
    constexpr std::uint32_t largest_inlined = 200;
    const std::size_t use = last_use_.at(node);
    if (stager_.references(node) > 1 || paths_[use] != paths_[position] ||
        value.tree_size() > largest_inlined) {
      return false;
    }
    // Vector code may write the operand of a function, or a branch, out more than once.
    const Op user = terminals_[use].node.op();
    if (user == Op::reduce) return false;
    return terminals_[use].kind != Kind::evaluate || (user != Op::call && user != Op::conditional);
  }

  void store(const Expr& target, const Expr& value, Store::Mode mode = Store::Mode::assign) {
    block_at(open_.size()).emplace_back(Store{target, value, mode});
  }

  Expr first_entry(const Expr& array) const {
    const Exprs origin(array.shape().size(), 0);
    return temporaries_.contains(array) ? entry_of(array, origin) : gem::indexed(array, origin);
  }

  void call(const Expr& node, std::size_t position) {
    Exprs arguments;
    for (const Expr& operand : node.operands()) {
      arguments.push_back(operand.is_scalar() ? written_out(operand) : first_entry(operand));
    }
    const Exprs& results = routine_of(node).results;
    for (std::size_t k = 0; k < results.size(); ++k) {
      const Expr result = result_of(node, k, results[k].shape(), results[k].dtype());
      allocate(result, position, node);
      arguments.push_back(first_entry(result));
    }
    store(arguments.back(), with_arguments(node, arguments));
  }

  /// Where a reduce keeps its one total, or its pair.
  Exprs totals_of(const Expr& node) const {
    if (node.is_scalar()) return {values_.at(node)};
    return {entry_of(node, {0}), entry_of(node, {1})};
  }

  void initialise(const Expr& node) {
    if (node.op() == Op::reduce) {
      const Exprs totals = totals_of(node);
      for (std::size_t k = 0; k < totals.size(); ++k) store(totals[k], identities_of(node)[k]);
      return;
    }
    const Indices axes = gem::indices_for(node.shape());
    const Store fill{entry_of(node, Exprs(axes.begin(), axes.end())), gem::zeros({}, node.dtype())};
    append(block_at(open_.size()), nested_in(axes, {fill}));
  }

  void accumulate(const Expr& node) {
    Exprs terms;
    for (const Expr& operand : node.operands()) terms.push_back(written_out(operand));
    if (node.op() != Op::reduce) {
      return store(entry_of(node, {terms.begin() + 1, terms.end()}), terms[0], Store::Mode::add);
    }
    const Exprs totals = totals_of(node);
    Exprs next = combine(node.reduction(), totals, terms);
    if (totals.size() == 2) {
      const Expr real = kernel_.new_temporary("t", {}, node.dtype());
      block_at(open_.size()).emplace_back(Allocate{real, Allocate::Space::registers});
      store(real, std::exchange(next.front(), real));
      store(totals.back(), next.back());
    } else if (const Expr& term = node.operand(0); term.op() == Op::conditional &&
                                                   term.operand(2) == identities_of(node).front() &&
                                                   stager_.sources({term.operand(0)}).empty()) {
      // This shows `split_loops` that the other iterations do nothing.
      next.front() = conditional(term.operand(0), next.front(), totals.front());
    }
    store(totals.front(), next.front());
  }

  void evaluate(const Expr& node, std::size_t position) {
    if (node.op() == Op::external) return call(node, position);
    if (node.is_scalar()) {
      const Expr value = from_operands(node);
      if (can_inline(node, value, position)) {
        values_.emplace(node, value);
      } else {
        allocate(node, position);
        store(values_.at(node), value);
      }
      return;
    }
    allocate(node, position);
    if (node.op() != Op::list_tensor) {
      const Indices& axes = node.bound_indices();
      store(entry_of(node, Exprs(axes.begin(), axes.end())), written_out(node.operand(0)));
      return;
    }
    gem::Grid grid{*gem::constant_extents(node.shape())};
    for (const Expr& item : node.operands()) {
      store(entry_of(node, Exprs(grid.point().begin(), grid.point().end())), written_out(item));
      grid.advance();
    }
  }

  void emit(const Terminal& terminal, std::size_t position) {
    const Expr& node = terminal.node;
    switch (terminal.kind) {
      case Kind::evaluate:
        return evaluate(node, position);
      case Kind::initialise:
        allocate(node, position);
        return initialise(node);
      case Kind::accumulate:
        return accumulate(node);
      case Kind::noop:
        return;
      case Kind::return_value:
        return store(from_operands(terminal.target), written_out(node), terminal.mode);
      case Kind::return_accumulate:
        return store(from_operands(terminal.target), written_out(node.operand(0)),
                     Store::Mode::add);
    }
  }

  const std::vector<Terminal>& terminals_;
  const Stager& stager_;
  Kernel& kernel_;
  std::vector<Path> paths_;
  gem::ExprMap<std::size_t> last_use_;
  gem::ExprMap<std::pair<Expr, Indices>> temporaries_;  // With the loops that each outlives.
  gem::ExprMap<Expr> values_;                           // How to write each computed scalar.
  Block root_;
  std::vector<Loop> open_;
};

}  // namespace

Block build_loops(const std::vector<Terminal>& terminals, const Stager& stager, Kernel& kernel) {
  return LoopBuilder{terminals, stager, kernel}.build();
}

}  // namespace gemcut::impero
