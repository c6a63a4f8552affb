// Samples: placeholders for the values of fields, and of their reference derivatives, at a site.
//
// An integrand is pulled back to a scalar function of samples, and is differentiated and factorised
// as that. Only then are the samples turned into contractions of DoFs with tables.
#pragma once

#include <deque>

#include <gemcut/forms/space.hpp>
#include <gemcut/forms/tabulation.hpp>

namespace gemcut::forms {

/// Something with DoFs: an argument, a coefficient, or the coordinates.
struct Field {
  Space space;
  /// The entry of a kernel's parameter that holds DoF `k` of a block. Empty for an argument.
  std::function<gem::Expr(Side side, int block, const gem::Expr& k)> dof{};
  /// Whether adding one number to all of its DoFs leaves its derivatives as they are, so that they
  /// can be taken of differences. Those are exact even in a cell far from the origin.
  bool relative = false;
  int argument = -1;  ///< Its position among the arguments, if it is one.
};

struct Sample {
  auto operator<=>(const Sample&) const = default;

  int field;
  int site;
  Side side;
  int block;
  int component = 0;  ///< Of the block's reference value.
  Derivative derivative{};
  int combination = -1;  ///< If not negative, it is that sum of samples; see `Samples::combined`.
};

/// Samples of one block of an argument, each with its weight.
using Combination = std::vector<std::pair<Sample, gem::Expr>>;

/// How a derivative follows from the values of a lower one along a line of points:
/// `sample[point] = sum{other}(matrix[point, other] * lower[other])`.
struct Collocation {
  Sample lower;
  Index point, other;
  gem::Expr matrix;
};

class Samples {
 public:
  /// With `collocates`, derivatives are taken at the points where that is exact and cheaper.
  explicit Samples(bool collocates = false) : collocates_(collocates) {}

  int add(Field field);
  int add(Site site);
  const Field& field(int number) const { return fields_[number]; }
  const Site& site(int number) const { return sites_[number]; }

  /// The placeholder, or zero if the basis is a polynomial of too low a degree.
  gem::Expr placeholder(const Sample& sample);
  /// A placeholder for a value that is already evaluated, and so has no derivative.
  gem::Expr opaque(const gem::Expr& value);
  /// What a placeholder samples, if it does.
  const Sample* find(const gem::Expr& placeholder) const;

  /// Whether an opaque placeholder stands for a sum over the points of a site.
  bool is_an_integral(const gem::Expr& placeholder) const;

  /// The expressions with every placeholder evaluated. They may have no argument's.
  gem::Exprs evaluate(const gem::Exprs& expressions);

  /// For a sample of an argument: its basis functions, with their DoFs in the whole element.
  const std::vector<Functions>& basis_functions(const Sample& sample);

  /// Whether a sample's basis functions are one table that is the same at all points.
  bool is_uniform(const Sample& sample);

  /// A sample that stands for a weighted sum of samples.
  Sample combined(Combination parts);
  /// The value of a sample of an argument that has these DoFs.
  gem::Expr with_dofs(const Sample& sample, const gem::Expr& dofs);
  std::optional<Collocation> collocation(const Sample& sample);

 private:
  const Layout::Block& block_of(const Sample& sample) const;
  /// The number, in the whole element, of DoF `k` of the sample's block.
  gem::Expr in_element(const Sample& sample, const gem::Expr& k) const;
  Tabulation& tabulation_for(const Sample& sample);
  /// Fields of one role and one basis share their indices, so that their loops can fuse.
  std::vector<Functions> functions_of(const Sample& sample);
  gem::Expr contract(const Sample& sample);
  gem::Expr contract(const Sample& sample, const std::function<gem::Expr(const gem::Expr&)>& dof);
  gem::Expr new_placeholder(gem::DType dtype);

  bool collocates_;
  std::deque<Field> fields_;
  std::deque<Site> sites_;
  std::map<Sample, gem::Expr> placeholders_;
  gem::ExprMap<Sample> samples_;
  gem::ExprMap<gem::Expr> opaque_;                     // By value.
  gem::ExprMap<gem::Expr> values_;                     // By placeholder.
  std::map<std::pair<int, std::string>, int> orders_;  // The highest, by site and basis.
  std::map<std::tuple<int, std::string, int>, Tabulation> tabulations_;
  std::map<std::tuple<std::string, std::string, int, int>, Index> indices_;
  std::vector<Combination> combinations_;
  std::map<Sample, std::vector<Functions>> basis_functions_;
};

}  // namespace gemcut::forms
