// From named arrays to the gem program that computes them.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include <gemcut/gem/array/outputs.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::arrays {

using namespace gem;

namespace {

/// Each output after those that it reads by name.
std::vector<Output> in_dependency_order(const std::vector<Output>& outputs) {
  ExprMap<std::size_t> positions;
  Exprs values;
  std::vector<std::size_t> everything;
  for (const Output& output : outputs) {
    positions.emplace(output.variable, values.size());
    everything.push_back(values.size());
    values.push_back(output.contributions.front().value);
  }
  ExprSet leads_to_output;
  for (const Expr& node : post_order(values)) {
    if (positions.contains(node) || std::ranges::any_of(node.operands(), [&](auto& e) {
          return leads_to_output.contains(e);
        })) {
      leads_to_output.insert(node);
    }
  }
  const auto read_by = [&](std::size_t k) {
    std::vector<std::size_t> read;
    for (const Expr& node :
         post_order({values[k]}, [&](auto& e) { return leads_to_output.contains(e); })) {
      const auto found = positions.find(node);
      if (found != positions.end() && found->second != k) read.push_back(found->second);
    }
    return read;
  };
  std::vector<Output> ordered;
  std::vector<bool> done(outputs.size());
  walk<std::hash<std::size_t>>(everything, read_by, [&](std::size_t k) {
    for (const std::size_t other : read_by(k)) {
      if (done[other]) continue;
      throw InputError(fmt::format("the outputs '{}' and '{}' each need the other",
                                   outputs[other].variable.symbol().name,
                                   outputs[k].variable.symbol().name));
    }
    done[k] = true;
    ordered.push_back(outputs[k]);
  });
  return ordered;
}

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
  return {in_dependency_order(assignments), std::move(name)};
}

}  // namespace gemcut::arrays
