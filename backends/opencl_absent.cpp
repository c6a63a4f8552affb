// Stands in for the OpenCL driver in a build without it.
#include <gemcut/backends/driver.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {
namespace {

[[noreturn]] void refuse() {
  throw EnvironmentError(
      "this gemcut was built without OpenCL; configure it with -DGEMCUT_OPENCL=ON");
}

}  // namespace

std::vector<Accelerator> find_opencl_devices() { refuse(); }

Accelerator Accelerator::of_queue(_cl_command_queue* /*queue*/) { refuse(); }

}  // namespace gemcut::backends
