// Forms and expressions as source files of batched kernels, in OpenCL C or CUDA.
#pragma once

#include <map>

#include <gemcut/forms/element_program.hpp>

namespace gemcut::forms {

/// The source of each part's batched kernel in the language of `options.device`, by a name for the
/// part. It needs no device, and opens with a comment on how to launch it.
std::map<std::string, std::string> device_sources(const Form& form, const Options& options);
/// The same for an expression at points. The mesh is needed if it has folded to a number.
std::string device_source(const Expr& expr, const Points& points, const Options& options,
                          const std::optional<Mesh>& mesh = std::nullopt);

}  // namespace gemcut::forms
