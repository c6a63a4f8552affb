// Calls of functions that lie outside the graph.
#include <algorithm>

#include <gemcut/gem/routine.hpp>

namespace gemcut::gem {
namespace {

class Callee final : public Meaning {
 public:
  explicit Callee(Routine routine) : routine(std::move(routine)), parts_(this->routine.results) {
    if (const auto& program = this->routine.program) {
      for (const Expr& root : roots_of(*program)) parts_.push_back(root);
    }
  }

  std::strong_ordering compare(const Meaning& meaning) const override {
    const auto& other = dynamic_cast<const Callee&>(meaning);
    if (const auto order = routine.source <=> other.routine.source; std::is_neq(order)) {
      return order;
    }
    if (routine.by_value != other.routine.by_value) {
      return routine.by_value <=> other.routine.by_value;
    }
    if (parts_ == other.parts_) return std::strong_ordering::equal;
    return std::ranges::lexicographical_compare(parts_, other.parts_, precedes)
               ? std::strong_ordering::less
               : std::strong_ordering::greater;
  }

  Routine routine;

 private:
  Exprs parts_;
};

Expr make_external(std::shared_ptr<const Symbol> symbol, Exprs arguments) {
  return Expr::intern({.op = Op::external,
                       .dtype = DType::int32,
                       .operands = std::move(arguments),
                       .symbol = std::move(symbol)});
}

}  // namespace

Exprs call(Routine routine, Exprs arguments) {
  Exprs results = routine.results;
  Symbol symbol{.name = routine.name};
  symbol.meaning = std::make_shared<const Callee>(std::move(routine));
  const Expr node =
      make_external(std::make_shared<const Symbol>(std::move(symbol)), std::move(arguments));
  for (std::size_t k = 0; k < results.size(); ++k) {
    results[k] = result_of(node, k, results[k].shape(), results[k].dtype());
  }
  return results;
}

const Routine& routine_of(const Expr& external) {
  return dynamic_cast<const Callee&>(*external.symbol().meaning).routine;
}

Expr with_arguments(const Expr& external, Exprs arguments) {
  return make_external(external.address()->symbol, std::move(arguments));
}

Expr result_of(const Expr& external, std::size_t position, Shape shape, DType dtype) {
  return Expr::intern({.op = Op::result,
                       .dtype = dtype,
                       .operands = {external},
                       .shape = std::move(shape),
                       .values = {static_cast<std::int64_t>(position)}});
}

std::size_t position_of(const Expr& result) {
  return static_cast<std::size_t>(std::get<std::int64_t>(result.values().front()));
}

}  // namespace gemcut::gem
