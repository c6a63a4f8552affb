// Calls of other kernels. In a lambda, one runs for each value of the indices in its arguments.
#pragma once

#include <map>

#include <gemcut/gem/array/outputs.hpp>

namespace gemcut::arrays {

/// A user's C function. It takes the arguments, scalars by value and arrays as pointers to their
/// row-major entries, and then a pointer for each result, which it must fill. It may run any number
/// of times, in any order and on any thread, so its results must depend on its arguments alone.
struct CKernel {
  struct Result {
    Shape shape{};
    DType dtype = DType::float64;
  };

  std::string name;
  std::string source;  ///< It defines the function, and may include headers.
  std::vector<Result> results;
};

/// A complex scalar is passed by pointer. It runs on the host only.
Arrays call(const CKernel& kernel, const Arrays& arguments);

/// The outputs of another array program, with `arguments` for its placeholders. Its sizes follow
/// from their shapes, or are given as arguments too. It becomes a part of the caller's graph.
std::map<std::string, Array> call(const NamedArrays& outputs,
                                  const std::map<std::string, Array>& arguments);

}  // namespace gemcut::arrays
