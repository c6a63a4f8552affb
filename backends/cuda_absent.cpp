// Stands in for the CUDA driver in a build without it.
#include <gemcut/backends/driver.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {
namespace {

[[noreturn]] void refuse() {
  throw EnvironmentError(
      "this gemcut was built without CUDA; configure it where CMake finds the CUDA toolkit");
}

}  // namespace

std::vector<Accelerator> find_cuda_devices() { refuse(); }

std::string compile_cuda(const std::string& /*source*/, int /*architecture*/) { refuse(); }

}  // namespace gemcut::backends
