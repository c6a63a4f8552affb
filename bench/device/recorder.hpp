// A driver that runs nothing, but writes down what it is asked for replay.cpp to do elsewhere.
//
// A line of the script is a word and its operands. Memory and modules go by numbers.
//
//   load MODULE FILE
//   allocate MEMORY BYTES, free MEMORY, zero MEMORY BYTES, read MEMORY BYTES
//   write MEMORY BYTES FILE WORD LENGTH   The file holds two periods of words of WORD bytes. Each
//                                         later word extrapolates them, up to LENGTH; then zeros.
//   launch MODULE FUNCTION GROUPS X Y Z, and for each operand MEMORY SIZE, of which one is 0
//   trial MEMORY ...                      The fields of a Trial. The lines up to `end` are timed.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>

#include "table.hpp"

namespace bench {

class Recorder final : public gemcut::backends::Driver {
 public:
  Recorder(gemcut::backends::Device kind, std::filesystem::path folder);

  /// As `Table::add`.
  void add(const Trial& trial, void* result, const std::function<void()>& queue) const;

  Memory allocate(std::size_t bytes) const override;
  Memory adopt(void* memory, std::size_t bytes) const override;
  void zero(void* memory, std::size_t bytes) const override;
  void write(void* memory, const void* from, std::size_t bytes) const override;
  void read(void* memory, void* to, std::size_t bytes) const override;
  Module load(const std::string& source) const override;
  void launch(void* module, const std::string& function, std::span<Operand> operands,
              std::int64_t groups, std::array<int, 3> shape) const override;
  void finish() const override {}

 private:
  /// Gives the name of the file, which equal contents share.
  std::string save(const std::string& contents, const char* suffix) const;

  std::filesystem::path folder_;
  mutable std::ofstream script_;
  mutable std::map<std::string, std::string> files_;
  mutable int last_number_ = 0;
};

}  // namespace bench
