// How a program is compiled.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <gemcut/backends/accelerator.hpp>
#include <gemcut/impero/policy.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::backends {

/// What host code is tuned for. The code compiles and is right on any processor.
enum class Arch : std::uint8_t {
  native,  ///< The processor that gemcut runs on.
  avx512,
  avx2,
  sse2,
  neon,
  iso,  ///< Scalar ISO C11, with no extension.
};

/// Throws unless `name` is spelt as one of the above.
Arch parse_arch(std::string_view name);

impero::Target target_for(Arch arch);

/// A GPU, as OpenMP target and OpenACC reach it.
constexpr impero::Target offload_target{.registers = 32, .stack_bytes = 4 << 10, .offloads = true};

/// How work is laid over an accelerator.
enum class Mapping : std::uint8_t {
  automatic,  ///< As suits the device.
  cpu,
  gpu,
};

using impero::Linearisation;
using impero::Placement;
using impero::Threads;
using impero::WorkGroups;

/// Throws unless the count is within the limit.
void require_within_limits(const Threads& threads);

struct Options {
  Device device = Device::host;
  Arch arch = Arch::native;              ///< For the host. An OpenCL device describes itself.
  bool accumulate_into_outputs = false;  ///< See `impero::schedule`.
  /// If set, it is given the name of each pass and the text of its result.
  std::function<void(std::string_view stage, const std::string& text)> observer{};
  Threads threads{};  ///< For the host.
  Placement placement{};
  Linearisation linearisation{};
  std::optional<Accelerator> accelerator{};  ///< For OpenCL and CUDA, if not the usual one.
  Mapping mapping = Mapping::automatic;
  WorkGroups work_groups{};  ///< For the GPU mapping.
};

}  // namespace gemcut::backends
