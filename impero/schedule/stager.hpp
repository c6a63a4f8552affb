// The stager: holds a node back until all that use it have been scheduled.
#pragma once

#include <gemcut/gem/expr.hpp>

namespace gemcut::impero {

/// Only computed nodes are staged. Leaves, accesses and short integer or boolean expressions are
/// written out wherever they are used, which keeps subscripts and guards in view of the bounds
/// proof, and keeps a guarded load inside its conditional.
class Stager {
 public:
  /// Counts the references in the graph, and one from outside for each of `roots`.
  explicit Stager(const gem::Exprs& roots);

  bool is_computed(const gem::Expr& node) const { return references_.contains(node); }

  /// How many references a computed node has in all.
  int references(const gem::Expr& node) const { return references_.at(node).total; }

  /// The computed nodes that `expressions` are, or are written in terms of, with repeats.
  gem::Exprs sources(const gem::Exprs& expressions) const;

  /// Drops a reference to each of their sources, and returns those that have none left.
  gem::Exprs release(const gem::Exprs& expressions);

  /// Whether every reference has been dropped.
  bool empty() const { return outstanding_ == 0; }

 private:
  struct Count {
    int total = 0;
    int left = 0;
  };
  gem::ExprMap<Count> references_;
  std::size_t outstanding_ = 0;
};

}  // namespace gemcut::impero
