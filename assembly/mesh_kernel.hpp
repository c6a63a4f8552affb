// A compiled loop over the items of a part, with the index arrays that it reads.
#pragma once

#include <gemcut/assembly/mesh_program.hpp>
#include <gemcut/assembly/store.hpp>
#include <gemcut/backends/runtime.hpp>

namespace gemcut::assembly {

class MeshKernel {
 public:
  /// `body` and the stages `after` it come from `program`. Kernels with one store share its arrays.
  MeshKernel(const MeshProgram& program, gem::Program body, std::vector<gem::Program> after,
             int lanes, Store* store = nullptr);

  /// Adds to `result`. With `result_step`, each block has its own, that many bytes after the last.
  void run(std::span<const Buffer> inputs, void* result, int threads,
           std::size_t result_step = 0) const;

  bool reads(int slot) const;
  std::size_t block_count() const { return blocks_.size(); }
  const std::string& source() const { return runtime_->source; }

 private:
  struct Argument {
    Operand::Kind kind;
    std::int64_t number;
    std::shared_ptr<std::byte> array{};
    std::size_t bytes_per_item = 0;
  };

  std::shared_ptr<const backends::Runtime> runtime_;
  std::vector<Argument> arguments_;
  std::vector<backends::RawArgument> scratch_;
  std::vector<std::vector<Items::Run>> runs_;
  TaskGraph blocks_;
};

}  // namespace gemcut::assembly
