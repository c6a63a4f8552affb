// Lists devices, and picks the usual one.
#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include <gemcut/backends/driver.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {
namespace {

/// Never destroyed, because a driver may have been unloaded by the time that it would be.
const std::vector<Accelerator>& best_first(std::vector<Accelerator> found) {
  std::ranges::stable_sort(found, {}, [](const Accelerator& one) {
    return std::pair{!one.info().has_doubles, one.info().limits.is_cpu};
  });
  return *new std::vector<Accelerator>(std::move(found));
}

}  // namespace

Device parse_target(std::string_view name) {
  if (name == "host") return Device::host;
  if (name == "opencl") return Device::opencl;
  if (name == "cuda") return Device::cuda;
  throw InputError(fmt::format("unknown target '{}'; expected host, opencl or cuda", name));
}

std::vector<Accelerator> Accelerator::all(Device kind) {
  if (!is_accelerator(kind)) throw InputError("only OpenCL and CUDA have devices to list");
  if (kind == Device::opencl) {
    static const auto* found = &best_first(find_opencl_devices());
    return *found;
  }
  static const auto* found = &best_first(find_cuda_devices());
  return *found;
}

Accelerator Accelerator::usual(Device kind) {
  const char* wanted = std::getenv("GEMCUT_DEVICE");
  const std::vector<Accelerator> found = all(kind);
  std::string names;
  for (const Accelerator& one : found) {
    if (wanted == nullptr || one.info().name.find(wanted) != std::string::npos) return one;
    names += "\n  " + one.info().name;
  }
  if (!found.empty()) {
    throw EnvironmentError(
        fmt::format("no device's name holds '{}', as $GEMCUT_DEVICE asks:{}", wanted, names));
  }
  throw EnvironmentError(
      kind == Device::opencl
          ? "there is no OpenCL device; install a driver, such as PoCL (pocl-opencl-icd)"
          : "there is no CUDA device, or its driver is not installed");
}

const DeviceInfo& Accelerator::info() const { return driver_->info; }

void Accelerator::finish() const { driver_->finish(); }

}  // namespace gemcut::backends
