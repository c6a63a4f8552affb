// Stands in for the OpenCL runtime in a build without it.
#include <gemcut/backends/runtime.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {
namespace {

[[noreturn]] void refuse() {
  throw EnvironmentError(
      "this gemcut was built without OpenCL; configure it with -DGEMCUT_OPENCL=ON");
}

}  // namespace

std::unique_ptr<Runtime> build_for_opencl(const gem::Program& /*program*/,
                                          const Options& /*options*/,
                                          const std::optional<impero::Batch>& /*batch*/) {
  refuse();
}

std::string opencl_device_name() { refuse(); }

}  // namespace gemcut::backends
