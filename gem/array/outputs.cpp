// From named arrays to the gem program that computes them.
#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include <gemcut/gem/array/outputs.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::arrays {

using namespace gem;

namespace {

/// The node that holds all of an output's entries, and that other arrays read.
Expr array_behind(const Output& output) {
  const Expr& value = output.contributions.front().value;
  return array_of(value).shape() == output.variable.shape() ? array_of(value) : value;
}

/// Puts each output after those whose new values it reads, and before those whose old ones it does.
class Ordering {
 public:
  explicit Ordering(std::vector<Output> outputs)
      : outputs_(std::move(outputs)), earlier_(outputs_.size()) {
    Exprs values;
    for (const Output& output : outputs_) {
      positions_.emplace(output.variable, values.size());
      values.push_back(output.contributions.front().value);
    }
    for (const Expr& node : post_order(values)) {
      const auto leads_there = [&](const Expr& e) { return leads_to_output_.contains(e); };
      if (positions_.contains(node) || std::ranges::any_of(node.operands(), leads_there)) {
        leads_to_output_.insert(node);
      }
    }
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      if (!std::ranges::contains(reached(values[k], {}), outputs_[k].variable)) continue;
      updated_.insert(outputs_[k].variable);
      if (const Expr array = array_behind(outputs_[k]); array.op() != Op::variable) {
        updates_.emplace(array, outputs_[k].variable);
      }
    }
    for (std::size_t k = 0; k < outputs_.size(); ++k) note_reads(k);
  }

  std::vector<Output> ordered() const {
    std::vector<std::size_t> everything(outputs_.size());
    std::ranges::iota(everything, 0);
    std::vector<Output> result;
    std::vector<bool> done(outputs_.size());
    const auto earlier = [&](std::size_t k) { return earlier_[k]; };
    walk<std::hash<std::size_t>>(everything, earlier, [&](std::size_t k) {
      for (const std::size_t other : earlier_[k]) {
        if (!done[other]) refuse_cycle(outputs_[other].variable, outputs_[k].variable);
      }
      done[k] = true;
      result.push_back(outputs_[k]);
    });
    return result;
  }

 private:
  /// The nodes between `value` and the outputs' variables, as far as those in `stops`.
  Exprs reached(const Expr& value, const ExprMap<Expr>& stops) const {
    return post_order({value}, [&](const Expr& node) {
      return leads_to_output_.contains(node) && !stops.contains(node);
    });
  }

  /// An update that is made from another reads that one's result, unless it needs the old value
  /// too.
  ExprMap<Expr> results_for(const Output& output) const {
    if (!updated_.contains(output.variable)) return {};
    ExprMap<Expr> others = updates_;
    others.erase(array_behind(output));
    const Exprs nodes = reached(output.contributions.front().value, others);
    ExprMap<Expr> results;
    for (const Expr& node : nodes) {
      const auto found = others.find(node);
      if (found == others.end()) continue;
      if (std::ranges::contains(nodes, found->second)) return {};
      results.insert(*found);
    }
    return results;
  }

  void note_reads(std::size_t k) {
    const ExprMap<Expr> results = results_for(outputs_[k]);
    Expr& value = outputs_[k].contributions.front().value;
    for (const Expr& node : reached(value, results)) {
      const auto result = results.find(node);
      const auto read = positions_.find(result == results.end() ? node : result->second);
      if (read == positions_.end() || read->second == k) continue;
      if (updated_.contains(node)) {
        earlier_[read->second].push_back(k);
      } else {
        earlier_[k].push_back(read->second);
      }
    }
    if (!results.empty()) value = replace({value}, results).front();
  }

  [[noreturn]] void refuse_cycle(const Expr& a, const Expr& b) const {
    const bool overwrites = updated_.contains(a) || updated_.contains(b);
    throw InputError(fmt::format(
        "the outputs '{}' and '{}' each need the other{}", a.symbol().name, b.symbol().name,
        overwrites ? ", and one would overwrite its old value; give that one another name" : ""));
  }

  std::vector<Output> outputs_;
  std::vector<std::vector<std::size_t>> earlier_;
  ExprMap<std::size_t> positions_;
  ExprSet leads_to_output_;
  ExprSet updated_;        ///< The variables of the outputs that read themselves.
  ExprMap<Expr> updates_;  ///< From the arrays behind those outputs to their variables.
};

}  // namespace

Program program_of(const NamedArrays& outputs, std::string name) {
  // Outputs whose axes match share their indices, so that they can share loops and values.
  std::vector<ExprMap<Index>> shared;
  std::vector<Output> assignments;
  for (const auto& [label, array] : outputs) {
    Indices axes;
    shared.resize(std::max(shared.size(), array.rank()));
    for (const Index& own : array.axes()) {
      axes.push_back(shared[axes.size()].try_emplace(own.extent(), own).first->second);
    }
    const Expr target = variable(label, array.shape(), array.dtype());
    assignments.push_back(assign(indexed(target, axes), array.entry(axes)));
  }
  return {Ordering{std::move(assignments)}.ordered(), std::move(name)};
}

}  // namespace gemcut::arrays
