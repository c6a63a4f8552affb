// A program: the arrays that a kernel writes, and what goes into them.
#pragma once

#include <string>
#include <vector>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// `target += value` for every value of the target's free indices.
struct Contribution {
  Expr target;  ///< A variable without axes, or an entry of one. Subscripts may be indirect.
  Expr value;   ///< A scalar. It is repeated along any index that only the target has.
};

/// An array that becomes the sum of its contributions, or has that sum added to it. So in an
/// overwritten output, an entry that no contribution reaches is zero.
struct Output {
  enum class Mode : std::uint8_t { overwrite, add };

  Output(Expr variable, Mode mode);

  /// `target` is the whole variable, with `value` of its shape, or an entry of it.
  Output& contribute(const Expr& target, const Expr& value);

  Expr variable;
  Mode mode;
  std::vector<Contribution> contributions;
};

/// `assign(y(i), index_sum(j, A(i, j) * x(j)))`, or with whole arrays `assign(y, x + z)`.
Output assign(const Expr& target, const Expr& value);
Output add_to(const Expr& target, const Expr& value);

/// Outputs are computed in order. One that reads an earlier output sees its new value; one that
/// reads itself or a later output sees the old value.
struct Program {
  std::vector<Output> outputs;
  std::string name = "kernel";
  /// Variables and sizes to pass first, in this order, even if unused. The others follow.
  Exprs parameters{};
  /// A sum over this index runs outside the loops over its free indices, not inside them.
  std::optional<Index> tile{};
};

/// Every contribution's value, then every contribution's target.
Exprs roots_of(const Program& program);

/// `program` with the expressions of `roots_of` replaced, one for one.
Program with_roots(Program program, const Exprs& roots);

/// All variables and sizes, in the order in which they are passed. Throws if two share a name, or
/// if a variable is an output twice.
Exprs parameters_of(const Program& program);

/// `wish`, with as many underscores after it as make it the name of none of the variables.
std::string unused_name(std::string wish, const Exprs& variables);

}  // namespace gemcut::gem
