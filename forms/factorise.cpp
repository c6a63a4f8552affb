// Argument factorisation: first in the arguments' physical values, and then, one argument at a
// time, in their samples.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/forms/factorise.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/adjoint.hpp>
#include <gemcut/gem/fingerprint.hpp>
#include <gemcut/gem/linear.hpp>

namespace gemcut::forms {
namespace {

/// Coefficients, by the number of a leaf of each argument.
using Tangent = std::map<std::vector<std::size_t>, gem::Expr>;

gem::Exprs coefficients_of(const Tangent& tangent) {
  gem::Exprs coefficients;
  for (const auto& entry : tangent) coefficients.push_back(entry.second);
  return coefficients;
}

void share_equal_coefficients(Tangent& tangent) {
  const gem::Exprs shared = gem::share_equal(coefficients_of(tangent));
  auto next = shared.begin();
  for (auto& entry : tangent) entry.second = *next++;
  std::erase_if(tangent, [](const auto& entry) { return entry.second.is_zero(); });
}

/// Takes one more argument out of each coefficient.
Tangent split(const Tangent& tangent, const gem::Exprs& leaves, const Argument& argument) {
  constexpr std::array names{"test function", "trial function", "third argument",
                             "fourth argument"};
  const char* name = names.at(argument.number());
  std::vector<gem::Linear> linears;
  try {
    linears = gem::collect_linear(coefficients_of(tangent), leaves);
  } catch (const gem::NotLinear& fault) {
    throw InputError(fmt::format("the form is not linear in the {}, which {}", name, fault.what()));
  }
  Tangent result;
  auto linear = linears.begin();
  for (const auto& entry : tangent) {
    if (!linear->rest.is_zero()) {
      throw InputError(fmt::format("the form is not linear in the {}: a term lacks it{}", name,
                                   argument.number() == 1 ? "; see lhs() and rhs()" : ""));
    }
    for (const auto& [leaf, coefficient] : linear++->coefficients) {
      std::vector<std::size_t> key = entry.first;
      key.push_back(leaf);
      result.emplace(std::move(key), coefficient);
    }
  }
  return result;
}

/// Rewrites one argument's leaves as the combinations of samples that they are.
Tangent transform(const Tangent& tangent, std::size_t argument,
                  const std::vector<gem::Linear>& definitions) {
  Tangent result;
  for (const auto& [old_key, coefficient] : tangent) {
    std::vector<std::size_t> key = old_key;
    for (const auto& [sample, weight] : definitions[old_key[argument]].coefficients) {
      key[argument] = sample;
      result[key] = result[key] + weight * coefficient;
    }
  }
  return result;
}

/// Takes off a definition the factor that has none of the placeholders, if it is such a product.
gem::Expr take_factor(gem::Expr& definition, const gem::Exprs& placeholders) {
  const bool is_negated = definition.op() == gem::Op::negate;
  const gem::Expr product = is_negated ? definition.operand(0) : definition;
  for (std::size_t k = 0; k < 2 && product.op() == gem::Op::multiply; ++k) {
    const gem::Exprs nodes = gem::post_order({product.operand(k)});
    if (std::ranges::find_first_of(nodes, placeholders) != nodes.end()) continue;
    definition = is_negated ? -product.operand(1 - k) : product.operand(1 - k);
    return product.operand(k);
  }
  return 1.0;
}

template <class SampleOf>
std::vector<Term> terms_of(const Tangent& tangent, SampleOf sample_of) {
  std::vector<Term> terms;
  for (const auto& [key, coefficient] : tangent) {
    Term& term = terms.emplace_back(Term{{}, coefficient});
    for (std::size_t a = 0; a < key.size(); ++a) term.factors.push_back(sample_of(a, key[a]));
  }
  return terms;
}

/// If the basis functions are the same at all points, it is cheaper to push them forward, in
/// vectors, than to pull a large tangent back in scalars.
bool is_better_pushed_forward(const std::vector<Term>& pulled_back, Samples& samples) {
  constexpr std::size_t few_terms = 16;
  if (pulled_back.size() <= few_terms) return false;
  return std::ranges::all_of(pulled_back, [&](const Term& term) {
    return term.factors.size() == 2 && std::ranges::all_of(term.factors, [&](const Sample& factor) {
             return factor.site == pulled_back.front().factors.front().site &&
                    samples.is_uniform(factor);
           });
  });
}

}  // namespace

std::vector<Term> factorise(const gem::Expr& scalar, const gem::Expr& scale,
                            const std::vector<Argument>& arguments, Pullback& pullback,
                            Samples& samples) {
  std::vector<gem::Exprs> factors(arguments.size());
  std::vector<gem::Exprs> placeholders(arguments.size());
  std::vector<gem::Exprs> all_leaves(std::max<std::size_t>(arguments.size(), 2));
  std::vector<std::vector<gem::Linear>> definitions;
  for (std::size_t a = 0; a < arguments.size(); ++a) {
    gem::Exprs& leaves = all_leaves.at(a);
    gem::Exprs meanings{scalar};
    for (const auto& [atom, definition] : pullback.atoms(static_cast<int>(a))) {
      leaves.push_back(atom);
      meanings.push_back(definition);
    }
    for (const gem::Expr& node : gem::post_order(meanings)) {
      const Sample* sample = samples.find(node);
      if (sample != nullptr && samples.field(sample->field).argument == static_cast<int>(a)) {
        placeholders[a].push_back(node);
      }
    }
    std::ranges::sort(placeholders[a], {}, [&](const gem::Expr& e) { return *samples.find(e); });
    // A sample that occurs by itself is a leaf too, and is its own definition.
    meanings.erase(meanings.begin());
    leaves.append_range(placeholders[a]);
    meanings.append_range(placeholders[a]);
    for (gem::Expr& meaning : meanings) factors[a].push_back(take_factor(meaning, placeholders[a]));
    definitions.push_back(gem::collect_linear(meanings, placeholders[a]));
  }
  Tangent tangent{{{}, gem::regroup_by_adjoints(scalar, all_leaves[0], all_leaves[1])}};
  for (std::size_t a = 0; a < arguments.size(); ++a) {
    tangent = split(tangent, all_leaves.at(a), arguments[a]);
  }
  share_equal_coefficients(tangent);
  for (auto& [key, coefficient] : tangent) {
    gem::Expr factor = scale;
    for (std::size_t a = 0; a < key.size(); ++a) factor = factor * factors[a][key[a]];
    coefficient = factor * coefficient;
  }
  const Tangent physical = tangent;
  for (std::size_t a = 0; a < arguments.size(); ++a) {
    tangent = transform(tangent, a, definitions[a]);
  }
  share_equal_coefficients(tangent);

  std::vector<Term> terms = terms_of(tangent, [&](std::size_t a, std::size_t leaf) {
    return *samples.find(placeholders[a][leaf]);
  });
  if (!pullback.is_affine() || !is_better_pushed_forward(terms, samples)) return terms;
  return terms_of(physical, [&](std::size_t a, std::size_t leaf) {
    Combination parts;
    for (const auto& [k, weight] : definitions[a][leaf].coefficients) {
      parts.emplace_back(*samples.find(placeholders[a][k]), weight);
    }
    return samples.combined(std::move(parts));
  });
}

void require_sesquilinear(const gem::Expr& integrand) {
  // Bits 0 and 1 say that the test function occurs plain and conjugated; the next pairs, the
  // others.
  constexpr unsigned plain = 0b0101'0101;
  gem::ExprMap<unsigned> uses;
  gem::walk<gem::ExprHash>(
      gem::Exprs{integrand}, operands_through_averages, [&](const gem::Expr& node) {
        const Terminal* terminal = terminal_of(node);
        unsigned bits = terminal != nullptr && terminal->kind == Terminal::Kind::argument
                            ? 1U << (2 * terminal->number)
                            : 0;
        for (const gem::Expr& input : operands_through_averages(node)) bits |= uses.at(input);
        const unsigned swapped = (bits & plain) << 1 | (bits >> 1 & plain);
        if (node.op() == gem::Op::conjugate) bits = swapped;
        if (node.op() == gem::Op::real_part || node.op() == gem::Op::imag_part) bits |= swapped;
        uses.emplace(node, bits);
      });
  if ((uses.at(integrand) & 0b0001) != 0) {
    throw InputError(
        "a complex form must conjugate its test function, as inner(f, v) and conj(v) do");
  }
  if ((uses.at(integrand) & 0b1010'1000) != 0) {
    throw InputError("a complex form must not conjugate its trial function");
  }
}

}  // namespace gemcut::forms
