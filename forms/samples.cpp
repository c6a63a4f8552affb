// Samples: placeholders for the values of fields, and of their reference derivatives, at a site.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/forms/samples.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>

namespace gemcut::forms {

int Samples::add(Field field) {
  fields_.push_back(std::move(field));
  return static_cast<int>(fields_.size()) - 1;
}

int Samples::add(Site site) {
  sites_.push_back(std::move(site));
  return static_cast<int>(sites_.size()) - 1;
}

const Layout::Block& Samples::block_of(const Sample& sample) const {
  return fields_[sample.field].space.layout().blocks[sample.block];
}

gem::Expr Samples::new_placeholder(gem::DType dtype) {
  const auto serial = static_cast<std::int64_t>(samples_.size() + opaque_.size());
  return gem::variable({.name = "sample", .kind = gem::Symbol::Kind::temporary, .serial = serial},
                       {}, dtype);
}

gem::Expr Samples::placeholder(const Sample& sample) {
  if (const auto known = placeholders_.find(sample); known != placeholders_.end()) {
    return known->second;
  }
  const BasisTraits& traits = block_of(sample).basis->traits();
  const int order = sample.derivative[0] + sample.derivative[1] + sample.derivative[2];
  if (is_simplex(traits.cell) && !traits.rule && order > traits.degree) return 0.0;
  int& highest = orders_[{sample.site, traits.signature}];
  highest = std::max(highest, order);
  const Field& field = fields_[sample.field];
  gem::Expr variable = new_placeholder(field.dof ? field.dof(sample.side, sample.block, 0).dtype()
                                                 : gem::DType::float64);
  samples_.emplace(variable, sample);
  placeholders_.emplace(sample, variable);
  return variable;
}

gem::Expr Samples::opaque(const gem::Expr& value) {
  if (value.number()) return value;
  if (const auto known = opaque_.find(value); known != opaque_.end()) return known->second;
  gem::Expr variable = new_placeholder(value.dtype());
  opaque_.emplace(value, variable);
  values_.emplace(variable, value);
  return variable;
}

const Sample* Samples::find(const gem::Expr& placeholder) const {
  const auto found = samples_.find(placeholder);
  return found == samples_.end() ? nullptr : &found->second;
}

bool Samples::is_an_integral(const gem::Expr& placeholder) const {
  const auto found = values_.find(placeholder);
  return found != values_.end() && std::ranges::contains(gem::post_order({found->second}),
                                                         gem::Op::index_sum, &gem::Expr::op);
}

Tabulation& Samples::tabulation_for(const Sample& sample) {
  const auto& basis = block_of(sample).basis;
  const std::string& signature = basis->traits().signature;
  const int order = orders_.at({sample.site, signature});
  return tabulations_
      .try_emplace({sample.site, signature, order}, basis, sites_[sample.site], order)
      .first->second;
}

std::vector<Functions> Samples::functions_of(const Sample& sample) {
  const int role = fields_[sample.field].argument;
  const auto shared_index = [&](int piece, int axis, int extent) {
    constexpr std::string_view letters = "kijlm";  // For a coefficient, then for each argument.
    const std::string name = letters.at(role + 1) + (axis < 0 ? "" : std::to_string(axis));
    // Pieces share their indices, and so their partial sums, unless their loops would only crowd.
    const std::tuple key{name, block_of(sample).basis->traits().signature, axis == 0 ? piece : 0,
                         extent};
    return indices_.try_emplace(key, extent, name).first->second;
  };
  return tabulation_for(sample).functions(shared_index, sample.side, sample.component,
                                          sample.derivative);
}

gem::Expr Samples::contract(const Sample& sample) {
  const Field& field = fields_[sample.field];
  const bool is_relative = field.relative && sample.derivative != Derivative{};
  const gem::Expr origin = is_relative ? field.dof(sample.side, sample.block, 0) : 0.0;
  return contract(
      sample, [&](const gem::Expr& k) { return field.dof(sample.side, sample.block, k) - origin; });
}

gem::Expr Samples::contract(const Sample& sample,
                            const std::function<gem::Expr(const gem::Expr&)>& dof) {
  if (const auto step = collocation(sample)) {
    const auto& [lower, point, other, matrix] = *step;
    const gem::Expr line = gem::component_tensor({point}, contract(lower, dof));
    return gem::index_sum(other, matrix(point, other) * line(other));
  }
  gem::Expr total;
  for (const auto& [indices, number, value] : functions_of(sample)) {
    if (block_of(sample).basis->traits().rule) {  // The table is the identity.
      return dof(gem::flat_position(sites_[sample.site].indices));
    }
    total = total + gem::index_sum(indices, value * dof(number));
  }
  return total;
}

gem::Expr Samples::with_dofs(const Sample& sample, const gem::Expr& dofs) {
  if (sample.combination < 0) {
    return contract(sample, [&](const gem::Expr& k) { return dofs(in_element(sample, k)); });
  }
  gem::Expr total;
  for (const auto& [part, weight] : combinations_[sample.combination]) {
    total = total + evaluate({weight}).front() * with_dofs(part, dofs);
  }
  return total;
}

std::optional<Collocation> Samples::collocation(const Sample& sample) {
  if (!collocates_ || sample.combination >= 0) return std::nullopt;
  Sample lower = sample;
  const auto* order = std::ranges::find_if(sample.derivative, [](int n) { return n > 0; });
  if (order == sample.derivative.end()) return std::nullopt;
  const auto axis = static_cast<int>(order - sample.derivative.data());
  --lower.derivative.at(axis);
  const auto entries =
      tabulation_for(sample).differentiation(sample.component, lower.derivative, axis);
  if (!entries) return std::nullopt;

  const Index& point = sites_[sample.site].indices[axis];
  const std::string name = fmt::format("p{}", axis);
  const auto extent = static_cast<int>(*point.extent().as_integer());
  return Collocation{lower, point,
                     indices_.try_emplace({name, "", 0, extent}, extent, name).first->second,
                     gem::literal({extent, extent}, *entries)};
}

gem::Expr Samples::in_element(const Sample& sample, const gem::Expr& k) const {
  const Layout::Block& block = block_of(sample);
  const int start = sample.side == Side::minus ? fields_[sample.field].space.dof_count() : 0;
  return k * block.stride + (start + block.offset);
}

gem::Exprs Samples::evaluate(const gem::Exprs& expressions) {
  for (const gem::Expr& node : gem::post_order(expressions)) {
    const Sample* sample = find(node);
    if (sample != nullptr && !values_.contains(node)) values_.emplace(node, contract(*sample));
  }
  return gem::replace(expressions, values_);
}

const std::vector<Functions>& Samples::basis_functions(const Sample& sample) {
  if (const auto known = basis_functions_.find(sample); known != basis_functions_.end()) {
    return known->second;
  }
  if (sample.combination >= 0) {
    Functions sum{};
    for (auto [part, weight] : combinations_[sample.combination]) {
      part.field = sample.field;
      const Functions& functions = basis_functions(part).front();
      sum = {functions.indices, functions.dof,
             sum.value + evaluate({weight}).front() * functions.value};
    }
    return basis_functions_[sample] = {sum};
  }
  std::vector<Functions> all = functions_of(sample);
  for (Functions& functions : all) functions.dof = in_element(sample, functions.dof);
  return basis_functions_[sample] = std::move(all);
}

bool Samples::is_uniform(const Sample& sample) {
  const std::vector<Functions>& all = basis_functions(sample);
  return all.size() == 1 && all.front().indices.size() == 1 &&
         !gem::intersects(all.front().value.free_indices(), sites_[sample.site].indices);
}

Sample Samples::combined(Combination parts) {
  Sample sample = parts.front().first;
  sample.combination =
      static_cast<int>(std::ranges::find(combinations_, parts) - combinations_.begin());
  if (sample.combination == std::ssize(combinations_)) combinations_.push_back(std::move(parts));
  return sample;
}

}  // namespace gemcut::forms
