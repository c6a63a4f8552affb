// Defines the routines that a file's kernels call: users' C, and helper functions.
#include <sstream>

#include <fmt/core.h>

#include <gemcut/backends/file_scope.hpp>
#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/routine.hpp>

namespace gemcut::backends {
namespace {

/// The macros that a user's C may leave behind, whose names would not look like those of macros.
std::vector<std::string> macros_in(const std::string& source) {
  std::vector<std::string> names{"I"};  // Of <complex.h>.
  std::istringstream words{source};
  for (std::string word; words >> word;) {
    if (word.ends_with("define") && words >> word) names.push_back(word.substr(0, word.find('(')));
  }
  return names;
}

}  // namespace

const std::string& FileScope::routine(const gem::Expr& external) {
  const gem::Expr key = with_arguments(external, {});
  if (const auto known = routines_.find(key); known != routines_.end()) return known->second;
  const gem::Routine& routine = routine_of(external);
  if (&dialect_ != &host_c()) {
    throw UnsupportedError(
        fmt::format("the C kernel '{}' can be called on the host only", routine.name));
  }
  if (routine.program) {
    impero::Kernel kernel = run_passes(*routine.program, {});
    kernel.name = "gemcut_" + kernel.name;
    const coffee::FunctionBody function = lower(kernel, *this);
    define(function);
    return routines_[key] = function.declaration.name;
  }
  try {
    coffee::require_identifier(routine.name);
  } catch (const std::invalid_argument& error) {
    throw InputError(error.what());
  }
  names_.reserve(routine.name);
  if (sources_.insert(routine.source).second) {
    for (const std::string& name : macros_in(routine.source)) names_.reserve(name);
    define(coffee::Line{routine.source});
  }
  return routines_[key] = routine.name;
}

}  // namespace gemcut::backends
