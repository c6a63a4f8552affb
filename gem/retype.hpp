// Changes the dtypes throughout a graph, to compute it at another precision or without complex
// numbers.
#pragma once

#include <functional>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// Throws if a literal is not a value of its new dtype.
Exprs retype(const Exprs& roots, const std::function<DType(DType)>& new_dtype);

}  // namespace gemcut::gem
