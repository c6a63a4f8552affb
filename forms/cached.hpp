// What is made from forms, through the disk cache. A hit repeats the warnings of its miss.
#pragma once

#include <filesystem>
#include <variant>

#include <gemcut/forms/ufcx.hpp>

namespace gemcut::forms {

/// Each gives what the function without `cached_` does.
ElementProgram cached_integral_program(const Form& form, const Options& options,
                                       const Convention& convention);
ElementProgram cached_expression_program(const Expr& expr, const Points& points,
                                         const Options& options, const Convention& convention);

struct UfcxFiles {
  std::vector<std::string> symbols;  ///< For each item.
  std::string header, source;
};

using UfcxItem = std::variant<NamedForm, NamedExpression>;

/// What a UfcxWriter makes of the items. `root` is that of the Cache, if not the usual one.
UfcxFiles cached_ufcx(const std::string& prefix, const std::vector<UfcxItem>& items,
                      const Options& options, const std::filesystem::path& root = {});

}  // namespace gemcut::forms
