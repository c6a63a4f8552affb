// How an element program is run for many cells or entities.
#pragma once

#include <map>

#include <gemcut/forms/element_program.hpp>
#include <gemcut/impero/batch.hpp>

namespace gemcut::forms {

/// The items share the constants.
impero::Batch batch_for(const ElementProgram& element);

/// How many items go in the vector lanes. It is 1, unless the options say otherwise, where each
/// would do better to fill them itself: if the items pick different tables, or have large matrices.
int lanes_for(const Options& options, bool share_tables, std::int64_t matrix_entries = 0);

/// The source of each part's batched kernel in the language of `options.device`, by a name for the
/// part. It needs no device, and opens with a comment on how to launch it.
std::map<std::string, std::string> device_sources(const Form& form, const Options& options);
/// The same for an expression at points. The mesh is needed if it has folded to a number.
std::string device_source(const Expr& expr, const Points& points, const Options& options,
                          const std::optional<Mesh>& mesh = std::nullopt);

}  // namespace gemcut::forms
