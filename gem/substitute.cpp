// Capture-avoiding substitution of integer expressions for free indices.
#include <algorithm>
#include <map>

#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// A node, with the part of a substitution that bears on it.
struct Task {
  Task(Expr expr, const Substitution& all) : node(std::move(expr)) {
    for (const auto& entry : all) {
      if (node.depends_on(entry.first)) substitution.push_back(entry);
    }
  }
  bool operator==(const Task&) const = default;

  Expr node;
  Substitution substitution;
};

struct TaskHash {
  std::size_t operator()(const Task& task) const {
    std::uint64_t hash = ExprHash{}(task.node);
    for (const auto& entry : task.substitution) hash = mix(hash, ExprHash{}(entry.second));
    return hash;
  }
};

class Substituter {
 public:
  Exprs run(const std::vector<Task>& roots) {
    walk<TaskHash>(
        roots, [&](const Task& task) { return inputs(task); },
        [&](const Task& task) { done_.emplace(task, finish(task)); });
    Exprs results;
    for (const Task& root : roots) results.push_back(done_.at(root));
    return results;
  }

 private:
  static bool binds(const Expr& node) {
    return node.op() != Op::index && !node.bound_indices().empty();
  }

  /// The node's bound indices, with a new one for each that a replacement mentions.
  Indices safe_binders(const Task& task) {
    Indices binders = task.node.bound_indices();
    for (Index& index : binders) {
      const auto mentions = [&](const auto& entry) { return entry.second.depends_on(index); };
      while (std::ranges::any_of(task.substitution, mentions)) {
        index = renamed_.try_emplace(index, index.extent(), index.name()).first->second;
      }
    }
    return binders;
  }

  std::vector<Task> inputs(const Task& task) {
    std::vector<Task> tasks;
    if (task.substitution.empty()) return tasks;
    Substitution inner = task.substitution;
    if (binds(task.node)) {
      const Indices binders = safe_binders(task);
      for (std::size_t i = 0; i < binders.size(); ++i) {
        const Index& original = task.node.bound_indices()[i];
        if (binders[i] != original) inner.emplace_back(original, binders[i]);
      }
    }
    for (const Expr& operand : task.node.operands()) tasks.emplace_back(operand, inner);
    return tasks;
  }

  Expr finish(const Task& task) {
    const Expr& node = task.node;
    if (task.substitution.empty()) return node;
    if (node.op() == Op::index) return cast(task.substitution.front().second, DType::int64);
    Exprs operands;
    for (const Task& input : inputs(task)) operands.push_back(done_.at(input));
    return binds(node) ? rebind(node, safe_binders(task), operands) : rebuild(node, operands);
  }

  std::unordered_map<Task, Expr, TaskHash> done_;
  std::map<Index, Index> renamed_;
};

}  // namespace

Expr substitute(const Expr& expr, const Substitution& substitution) {
  const Task root{expr, substitution};
  return root.substitution.empty() ? expr : Substituter{}.run({root}).front();
}

Exprs substitute(const Exprs& expressions, const Substitution& substitution) {
  std::vector<Task> roots;
  for (const Expr& expr : expressions) roots.emplace_back(expr, substitution);
  return Substituter{}.run(roots);
}

}  // namespace gemcut::gem
