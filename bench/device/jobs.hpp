// What is timed on a device: two probes of its limits, operators, element matrices, contractions.
#pragma once

#include <span>

#include <gemcut/backends/buffer.hpp>
#include <gemcut/backends/options.hpp>

namespace bench {

/// An argument of `size` doubles, which goes through `pattern` over and over.
struct Repeated {
  std::vector<double> pattern;
  std::int64_t size;
};

/// Takes the inputs, and then the result.
using Run = std::function<void(std::span<const gemcut::backends::Buffer>)>;

struct Work {
  double units, bytes, flops;
  std::vector<Repeated> inputs;
  std::int64_t result_size;
  /// If not 1, the result is so many copies of that for the inputs' patterns alone.
  std::int64_t copies;
  std::function<Run(const gemcut::backends::Options&)> compile;
};

struct Job {
  std::string name;
  std::function<Work()> prepare;
};

std::vector<Job> probes(std::int64_t size);
/// CEED's BP1, BP3 and BP5, with about so many DoFs.
std::vector<Job> operators(std::int64_t dofs);
/// Element matrices and contractions.
std::vector<Job> batches(std::int64_t elements);

}  // namespace bench
