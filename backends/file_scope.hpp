// What the kernels of one source file share: names, tables, vector types and helper functions.
#pragma once

#include <map>
#include <set>

#include <gemcut/backends/dialect.hpp>
#include <gemcut/backends/support_functions.hpp>
#include <gemcut/coffee/names.hpp>
#include <gemcut/gem/expr.hpp>

namespace gemcut::backends {

class FileScope {
 public:
  /// Arrays are aligned to `alignment` bytes, unless that is zero.
  FileScope(const Dialect& dialect, int alignment);

  const Dialect& dialect() const { return dialect_; }
  coffee::Names& names() { return names_; }

  coffee::Value type(gem::DType dtype, std::string name = "") const;
  /// An aligned array with the constant shape and the dtype of `like`.
  coffee::Declarator array(const gem::Expr& like, std::string name) const;
  coffee::Expr number(const gem::Number& value, gem::DType dtype) const;
  /// A table's, in braces.
  coffee::Expr entries(const gem::Expr& literal) const;

  /// The other tables then go in a device's global memory.
  void keep_in_constant_memory(gem::ExprSet tables) { constant_tables_ = std::move(tables); }

  // Each of these is defined in the file when it is first asked for.
  coffee::Expr table(const gem::Expr& literal);
  VectorType vector_type(gem::DType dtype, int lanes);
  std::string vector_function(gem::Function function, VectorType type);
  coffee::Expr call(SupportFunction function, std::vector<coffee::Expr> arguments);
  /// The name of the function that an external node calls.
  const std::string& routine(const gem::Expr& external);

  /// Adds a macro or a function of a kernel's own.
  void define(coffee::Statement definition) { definitions_.push_back(std::move(definition)); }
  void note_backward_loop() { has_backward_loop_ = true; }
  void note_held_factor() { has_held_factor_ = true; }
  /// Whether the code is tuned for a processor, and so may use the extensions of GCC and Clang.
  bool has_extensions() const { return alignment_ != 0; }

  /// All that must precede the kernels.
  coffee::Statements definitions() const;

 private:
  const Dialect& dialect_;
  int alignment_;
  bool has_backward_loop_ = false;
  bool has_held_factor_ = false;
  coffee::Names names_;
  gem::ExprMap<coffee::Expr> tables_;
  std::optional<gem::ExprSet> constant_tables_;
  std::vector<VectorType> vector_types_;
  std::map<std::string, coffee::Statement> vector_functions_;
  std::set<SupportFunction> support_functions_;
  gem::ExprMap<std::string> routines_;
  std::set<std::string> sources_;
  coffee::Statements definitions_;
};

}  // namespace gemcut::backends
