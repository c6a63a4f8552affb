// Writes small tensor algebra out in scalars.
#include <fmt/core.h>

#include <gemcut/gem/dense.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/scalarise.hpp>

namespace gemcut::gem {
namespace {

struct Scalars {
  using Value = Expr;

  static std::int64_t extent(const Expr& extent) {
    if (const auto constant = extent.as_integer()) return *constant;
    throw UnsupportedError("cannot unroll the run-time extent " + describe(extent));
  }

  Expr leaf(const Expr& node, std::size_t position) const {
    return node.op() == Op::literal ? literal(node.values()[position], node.dtype())
                                    : variable_entry(node, position);
  }

  static Expr number(Number value, DType dtype) { return literal(value, dtype); }
  static std::optional<std::int64_t> integer(const Expr& value) { return value.as_integer(); }
  static Expr apply(const Expr& node, const Exprs& operands) { return rebuild(node, operands); }
  static Expr add(const Expr& a, const Expr& b, DType /*dtype*/) { return a + b; }
  static void fold(const Expr& node, std::span<Expr> totals, const Exprs& terms) {
    std::ranges::copy(combine(node.reduction(), {totals.begin(), totals.end()}, terms),
                      totals.begin());
  }

  static Expr out_of_bounds(const Expr& access) {
    throw InputError(describe(access) + " has a subscript that is out of range, or not constant");
  }

  static void admit(const Expr& node, double count) {
    if (count > max_scalarised_entries) {
      throw UnsupportedError(fmt::format("{} has {} components, past the limit of {}",
                                         describe(node), count, max_scalarised_entries));
    }
  }

  const std::function<Expr(const Expr&, std::size_t)>& variable_entry;
};

}  // namespace

Exprs scalarise(const Expr& expr, const std::function<Expr(const Expr&, std::size_t)>& leaf) {
  Scalars scalars{leaf};
  return DenseEvaluator{scalars}.evaluate(expr);
}

}  // namespace gemcut::gem
