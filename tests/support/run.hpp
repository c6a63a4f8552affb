// Runs compiled programs on the interpreter's values, and compares the results.
#pragma once

#include <array>
#include <string>

#include <gemcut/backends.hpp>

namespace gemcut::test {

/// Those that this build can run on.
inline constexpr std::array devices{
    backends::Device::host,
#if GEMCUT_TEST_OPENCL
    backends::Device::opencl,
#endif
};

/// `values` after one call. Each array lies against a page that faults when it is touched: after
/// its end in one call, and before its start in a second, whose results must be the same.
gem::Values run(const backends::Executable& executable, const gem::Values& values);

/// The first entry that differs by more than `tolerance` times the larger of 1 and the largest
/// entry of its array, or else nothing. A NaN differs from everything.
std::string difference(const std::vector<gem::Number>& found,
                       const std::vector<gem::Number>& expected, double tolerance = 1e-12);
std::string difference(const gem::Values& found, const gem::Values& expected,
                       double tolerance = 1e-12);

/// The difference from the interpreter, on random values for the parameters that `given` lacks.
std::string compiled_error(const gem::Program& program, const backends::Options& options = {},
                           const std::vector<gem::Values>& given = {{}});

/// Real numbers as the interpreter holds them.
std::vector<gem::Number> reals(const std::vector<double>& values);

/// A value for a size.
inline gem::Values with_size(const std::string& name, std::int64_t size) {
  return {{name, {size}}};
}

}  // namespace gemcut::test
