// The exceptions that gemcut throws.
#pragma once

#include <stdexcept>
#include <string>

namespace gemcut {

/// The base of every error that a user can cause or mend.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An expression, a form or a buffer that makes no sense: shapes that differ, say.
struct InputError : Error {
  using Error::Error;
};

/// Valid input that gemcut cannot compile, or that is past one of its limits.
struct UnsupportedError : Error {
  using Error::Error;
};

/// A C compiler, an OpenCL device or the cache folder is missing or has failed.
struct EnvironmentError : Error {
  using Error::Error;
};

/// A fault in gemcut itself.
struct InternalError : std::logic_error {
  explicit InternalError(const std::string& what) : logic_error("internal error: " + what) {}
};

}  // namespace gemcut
