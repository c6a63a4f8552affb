// Writes forms and expressions as UFCx: a header and a C source that need only <ufcx.h>.
#pragma once

#include <set>

#include <gemcut/forms/ufcx_kernel.hpp>

namespace gemcut::forms {

/// The functions that a caller will pass, in its order. They include any that have dropped out.
/// Where a list is not given, it is those that occur, in the order in which they were made.
struct Declared {
  std::optional<Exprs> coefficients{};
  std::optional<Exprs> constants{};
};

/// It is exported as `ufcx_form* form_<prefix>_<name>`.
struct NamedForm {
  std::string name;
  Form form;
  Declared declared{};
};

/// It is exported as `ufcx_expression* expression_<prefix>_<name>`.
struct NamedExpression {
  std::string name;
  Expr expr;
  Points points;
  std::optional<Mesh> mesh{};          ///< Needed if the expression has folded to a number.
  std::optional<Argument> argument{};  ///< Likewise, if it has one.
  Declared declared{};
};

/// Collects the text of one header and one source file. After a throw, it is of no further use.
class UfcxWriter {
 public:
  explicit UfcxWriter(std::string prefix, Options options = {});

  /// Each returns the exported symbol.
  std::string add(const NamedForm& named);
  std::string add(const NamedExpression& named);

  std::string header() const;
  std::string source() const;

 private:
  struct Listed;
  using CExprs = std::vector<coffee::Expr>;

  coffee::Expr define(coffee::Declarator declarator, coffee::Expr value);
  coffee::Expr array(coffee::Declarator entry, CExprs entries);
  coffee::Expr strings(const char* name, CExprs entries);
  UfcxKernel add_kernel(const ElementProgram& element, const Listed& functions);
  CExprs add_integrals(const Form& part, IntegralType type, const Listed& functions);
  std::string export_as(const std::string& kind, const std::string& name, CExprs fields);
  coffee::Comment banner() const;

  std::string prefix_;
  Options options_;
  backends::FileScope file_;
  std::string kernel_field_;
  coffee::Statements body_;
  coffee::Statements declarations_;
  std::set<std::string> symbols_;
};

}  // namespace gemcut::forms
