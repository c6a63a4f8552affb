// The rewrites that suit an element vector.
#include <gemcut/forms/summands.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/index_set.hpp>

namespace gemcut::forms {
namespace {

void merge(Summands& summands, Summand more) {
  const auto like = std::ranges::find_if(summands, [&](const Summand& s) {
    return s.factors == more.factors && s.summed == more.summed && s.weight == more.weight;
  });
  if (like == summands.end()) {
    summands.push_back(std::move(more));
  } else {
    like->coefficient = like->coefficient + more.coefficient;
  }
}

}  // namespace

Summands with_trial_dofs(const Summands& summands, const gem::Expr& dofs, Samples& samples) {
  Summands result;
  std::map<Sample, gem::Expr> values;
  for (Summand summand : summands) {
    const Sample trial = summand.factors.back();
    if (!values.contains(trial)) values.emplace(trial, samples.with_dofs(trial, dofs));
    summand.factors.pop_back();
    summand.coefficient = summand.coefficient * values.at(trial);
    merge(result, std::move(summand));
  }
  return result;
}

Summands with_collocated_derivatives(const Summands& summands, Samples& samples) {
  Summands result;
  for (Summand summand : summands) {
    while (const auto step = samples.collocation(summand.factors.front())) {
      const auto& [lower, point, other, matrix] = *step;
      const gem::Expr weighted = std::exchange(summand.weight, 1.0) * summand.coefficient;
      summand.coefficient = gem::index_sum(
          other, matrix(other, point) * gem::component_tensor({point}, weighted)(other));
      summand.factors = {lower};
    }
    merge(result, std::move(summand));
  }
  return result;
}

}  // namespace gemcut::forms
