// What the kernels of one source file share.
#include <algorithm>
#include <utility>

#include <gemcut/backends/file_scope.hpp>
#include <gemcut/coffee/idioms.hpp>
#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::backends {
FileScope::FileScope(const Dialect& dialect, int alignment)
    : dialect_(dialect), alignment_(alignment) {
  for (int f = 0; !is_bessel(static_cast<gem::Function>(f)); ++f) {
    const std::string name{name_of(static_cast<gem::Function>(f))};
    names_.reserve(name);
    names_.reserve(name + dialect.single_precision_suffix);
  }
  if (dialect.groups) {
    for (const std::string& name : dialect.groups->reserved_names) names_.reserve(name);
  }
  for (const char* name : support_function_names) names_.reserve(name);
}

coffee::Value FileScope::type(gem::DType dtype, std::string name) const {
  return coffee::Value{dialect_.scalar_types.at(std::to_underlying(dtype)), std::move(name)};
}

coffee::Declarator FileScope::array(const gem::Expr& like, std::string name) const {
  coffee::Declarator declarator = type(like.dtype(), std::move(name));
  for (auto extent = like.shape().rbegin(); extent != like.shape().rend(); ++extent) {
    declarator = coffee::ArrayOf{declarator, std::max<std::int64_t>(*extent->as_integer(), 1)};
  }
  if (alignment_ == 0 || like.is_scalar()) return declarator;
  return coffee::Attributed{declarator, coffee::Call{"aligned", {alignment_}}};
}

coffee::Expr FileScope::number(const gem::Number& value, gem::DType dtype) const {
  if (dtype == gem::DType::float32) return static_cast<float>(gem::as_double(value));
  if (dtype == gem::DType::float64) return gem::as_double(value);
  return std::get<std::int64_t>(value);
}

coffee::Expr FileScope::entries(const gem::Expr& literal) const {
  std::vector<coffee::Expr> all;
  for (const gem::Number& value : literal.values()) all.push_back(number(value, literal.dtype()));
  if (all.empty()) return coffee::Braces{{0}};
  return shaped_braces(std::move(all), *gem::constant_extents(literal.shape()));
}

coffee::Expr FileScope::table(const gem::Expr& literal) {
  if (const auto known = tables_.find(literal); known != tables_.end()) return known->second;
  const std::string name = names_.numbered("table");
  coffee::Declarator declarator = array(literal, name);
  const bool is_global = constant_tables_ && !constant_tables_->contains(literal);
  declarator.specifiers =
      is_global ? dialect_.groups->global_table_specifiers : dialect_.table_specifiers;
  definitions_.emplace_back(coffee::Initializer{declarator, entries(literal)});
  return tables_.emplace(literal, coffee::Name{name}).first->second;
}

VectorType FileScope::vector_type(gem::DType dtype, int lanes) {
  const VectorType type{dtype, lanes};
  if (!std::ranges::contains(vector_types_, type)) vector_types_.push_back(type);
  return type;
}

std::string FileScope::vector_function(gem::Function function, VectorType type) {
  std::string name{name_of(function)};
  if (dialect_.define_function == nullptr) return name;
  name = "gemcut_" + name + "_" + type.name();
  vector_functions_.try_emplace(name, dialect_.define_function(name, function, type));
  return name;
}

coffee::Expr FileScope::call(SupportFunction function, std::vector<coffee::Expr> arguments) {
  if (support_functions_.insert(function).second) define(definition_of(function, dialect_));
  return coffee::Call{name_of(function), std::move(arguments)};
}

coffee::Statements FileScope::definitions() const {
  coffee::Statements all{coffee::Module{dialect_.preamble}, coffee::Line{},
                         coffee::Module{dialect_.define_types(vector_types_)}};
  if (has_backward_loop_) all.emplace_back(coffee::Module{dialect_.backward_preamble});
  if (has_held_factor_) all.emplace_back(coffee::Module{dialect_.held_factor_preamble});
  for (const auto& function : vector_functions_) all.push_back(function.second);
  all.insert(all.end(), {coffee::Line{}, coffee::Module{definitions_}});
  return all;
}

}  // namespace gemcut::backends
