// Combinations of device, placement, linearisation and threads.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include <gemcut/backends.hpp>

namespace gemcut::test {

struct Mode {
  std::string name;
  backends::Options options;
};

/// On each device, every placement that it allows with every linearisation. On the host, every
/// other mode puts each loop that it can on three threads. OpenCL comes in both mappings.
inline std::vector<Mode> all_modes() {
  using backends::Device;
  using backends::Linearisation;
  using Memory = backends::Placement::Memory;
  const auto by_name = [](const gem::Expr& array) {
    return array.op() == gem::Op::variable && array.symbol().name.back() % 2 == 0;
  };
  const std::vector<std::pair<std::string, Linearisation>> linearisations{
      {"default", {}},
      {"on", {Linearisation::on().flatten, false, true}},
      {"off", Linearisation::off()},
      {"by name", {by_name}},
      {"macros", {Linearisation::on().flatten, true}}};
  const std::vector<std::pair<std::string, backends::Placement>> placements{
      {"stack", {}},
      {"workspace", {Memory::workspace, 0}},
      {"heap", {Memory::heap, 0}},
      {"heap without reuse", {Memory::heap, 1000, false}},
      {"device", {Memory::device, 0}}};
  const std::vector<std::pair<std::string, Device>> devices{
      {"host", Device::host},
      {"OpenMP target", Device::openmp_target},
      {"OpenACC", Device::openacc},
#if GEMCUT_TEST_OPENCL
      {"OpenCL", Device::opencl},
#endif
  };
  std::vector<Mode> modes;
  for (const auto& [where, device] : devices) {
    for (const auto& [memory, placement] : placements) {
      if ((device == Device::opencl && placement.overflow != Memory::workspace) ||
          (device == Device::host && placement.overflow == Memory::device)) {
        continue;
      }
      for (const auto& [subscripts, linearisation] : linearisations) {
        modes.push_back({where + ", " + memory + ", " + subscripts,
                         {.device = device,
                          .threads = {modes.size() % 2 == 0 ? 3 : 1, 0},
                          .placement = placement,
                          .linearisation = linearisation}});
      }
    }
  }
  for (Mode mode : std::vector<Mode>(modes)) {
    if (mode.options.device != Device::opencl) continue;
    mode.name += ", on work-groups";
    mode.options.mapping = backends::Mapping::gpu;
    modes.push_back(mode);
  }
  return modes;
}

/// A few of them, which differ from one `draw` to the next, unless $GEMCUT_TEST_ALL_MODES is set.
inline std::vector<Mode> modes_to_test(std::size_t draw) {
  std::vector<Mode> all = all_modes();
  if (std::getenv("GEMCUT_TEST_ALL_MODES") != nullptr) return all;
  constexpr std::size_t step = 9;
  std::vector<Mode> some;
  for (std::size_t k = 3 * draw + 2; k < all.size(); k += step) some.push_back(all[k]);
  return some;
}

}  // namespace gemcut::test
