// How a program is compiled.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <gemcut/backends/options.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {
namespace {

Arch this_processor() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) return Arch::avx512;
  return __builtin_cpu_supports("avx") ? Arch::avx2 : Arch::sse2;
#elif defined(__aarch64__)
  return Arch::neon;
#else
  return Arch::iso;
#endif
}

}  // namespace

Arch parse_arch(std::string_view name) {
  constexpr std::array names{"native", "avx512", "avx2", "sse2", "neon", "iso"};
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw InputError(
        fmt::format("unknown architecture '{}'; expected one of {}", name, fmt::join(names, ", ")));
  }
  return static_cast<Arch>(found - names.begin());
}

impero::Target target_for(Arch arch) {
  switch (arch == Arch::native ? this_processor() : arch) {
    case Arch::avx512:
      return {.vector_bytes = 64, .registers = 32};
    case Arch::avx2:
      return {.vector_bytes = 32, .registers = 16};
    case Arch::sse2:
      return {.vector_bytes = 16, .registers = 16};
    case Arch::neon:
      return {.vector_bytes = 16, .registers = 32};
    default:
      return {};
  }
}

void require_within_limits(const Threads& threads) {
  if (constexpr int most = 1024; threads.count < 0 || threads.count > most) {
    throw InputError(
        fmt::format("the number of threads must be from 0 to {}, not {}", most, threads.count));
  }
}

}  // namespace gemcut::backends
