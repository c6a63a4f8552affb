// A loop over the items of a part on an accelerator, with the index arrays that it reads.
#pragma once

#include <gemcut/assembly/mesh_program.hpp>
#include <gemcut/backends/device_array.hpp>
#include <gemcut/backends/runtime.hpp>

namespace gemcut::assembly {

/// The arrays that the kernels of one part share, by name and by their first item.
struct DeviceStore {
  std::size_t bytes() const;

  backends::Options options;  ///< With an accelerator, and a mapping other than the automatic one.
  std::map<std::pair<std::string, std::int64_t>, backends::DeviceArray> arrays{};
};

/// A GPU takes all items at once, and adds atomically. A CPU takes them colour by colour, with a
/// work-item for each block.
class DeviceKernel {
 public:
  /// As a MeshKernel.
  DeviceKernel(const MeshProgram& program, gem::Program body, std::vector<gem::Program> after,
               int lanes, DeviceStore* store);

  /// The inputs that it reads are on the device, and `result` is a DeviceArray or null.
  void run(std::span<const Buffer> inputs, void* result, int /*threads*/) const;

  bool reads(int slot) const;
  const std::string& source() const { return runtime_->source; }

 private:
  struct Batch {
    std::int64_t count;
    std::vector<std::optional<backends::DeviceArray>> arrays{};  ///< For each operand.
    std::vector<backends::RawArgument> scratch{};
  };

  std::shared_ptr<const backends::Runtime> runtime_;
  std::vector<std::pair<Operand::Kind, std::int64_t>> operands_;
  std::vector<Batch> batches_;
};

}  // namespace gemcut::assembly
