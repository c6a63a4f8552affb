// The functions of <math.h> on the host's vectors.
#pragma once

#include <gemcut/backends/dialect.hpp>

namespace gemcut::backends {

/// Defines `name` as a macro. It calls glibc's libmvec, which `-lm` links, where the compiler's
/// target has that, and otherwise the scalar function in each lane.
coffee::Statement define_vector_function(const std::string& name, gem::Function function,
                                         VectorType type);

}  // namespace gemcut::backends
