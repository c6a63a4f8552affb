// Writes the expressions of a loop tree as C expressions. Private to the lowering.
#pragma once

#include <map>

#include <gemcut/backends/file_scope.hpp>
#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::backends {

/// The variables, indices and tables that some C mentions.
struct Uses {
  void add(const gem::Expr& expr) {
    if (set.insert(expr).second) in_order.push_back(expr);
  }

  gem::ExprSet set;
  gem::Exprs in_order;
};

/// What the variables and indices of one kernel are called in C.
struct Bindings {
  gem::ExprMap<std::string> variables;
  std::map<gem::Index, std::string> indices;
  gem::ExprSet vectors;   ///< The temporaries that are declared as one vector.
  gem::ExprSet on_stack;  ///< The arrays that are declared there, and the views of them.
  gem::ExprMap<std::pair<std::string, const impero::AccessMacro*>> macros;
  Uses used;
};

/// For the expressions of one statement, which are small, so it recurses.
class ExpressionLowering {
 public:
  ExpressionLowering(FileScope& file, Bindings& bindings, std::optional<impero::Lanes> lanes = {})
      : file_(file), bindings_(bindings), lanes_(std::move(lanes)) {}

  /// A scalar, or a vector if `expr` varies with the lane.
  coffee::Expr lower(const gem::Expr& expr);

  /// A vector, even if `expr` is the same in all lanes.
  coffee::Expr lower_vector(const gem::Expr& expr);

  /// An access, as something to assign to. In a vector statement, that of lane 0.
  coffee::Expr entry(const gem::Expr& access);

  /// The vector at an access, as something to assign to, if the dialect can write it so.
  std::optional<coffee::Expr> vector_in_place(const gem::Expr& access);

  /// A variable or a table, as a whole.
  coffee::Expr name(const gem::Expr& array);

  VectorType vector_type(const gem::Expr& expr) {
    return file_.vector_type(expr.dtype(), lanes_->width);
  }

 private:
  bool varies(const gem::Expr& expr) const { return lanes_ && expr.depends_on(lanes_->index); }
  coffee::Expr subscript(const gem::Expr& expr);
  coffee::Expr load(const gem::Expr& access);
  coffee::Expr gather(const gem::Expr& list);
  std::optional<coffee::Expr> shuffled(const gem::Expr& list);
  coffee::Expr sum(const gem::Expr& a, const gem::Expr& b);
  coffee::Expr quotient(const gem::Expr& expr);
  coffee::Expr call(const gem::Expr& expr);
  coffee::Expr call_routine(const gem::Expr& external);
  coffee::Expr choice(const gem::Expr& expr);
  coffee::Expr mask(const gem::Expr& condition);

  FileScope& file_;
  Bindings& bindings_;
  std::optional<impero::Lanes> lanes_;
};

}  // namespace gemcut::backends
