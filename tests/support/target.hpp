// Where the tests with the tag [target] run their kernels.
#pragma once

#include <cstdlib>

#include <gemcut/backends/array/kernel.hpp>

namespace gemcut::test {

/// The host, unless $GEMCUT_TEST_TARGET names another.
inline backends::Device target() {
  const char* name = std::getenv("GEMCUT_TEST_TARGET");
  return backends::parse_target(name != nullptr ? name : "host");
}

/// For the tests that need an accelerator: OpenCL, unless the target is CUDA.
inline backends::Device accelerator_kind() {
  return target() == backends::Device::cuda ? target() : backends::Device::opencl;
}

inline arrays::Kernel on_target(arrays::NamedArrays outputs) {
  backends::Options options = arrays::default_options();
  options.device = target();
  return arrays::compile(std::move(outputs), options);
}

}  // namespace gemcut::test
