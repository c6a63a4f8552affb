// Checks and times jobs on a device, or records them for another machine. device.py gives it its
// arguments: the target, the mapping, the DoFs, the elements, a folder or "", and parts of names.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/backends.hpp>
#include <gemcut/gem.hpp>

#include "jobs.hpp"
#include "recorder.hpp"

namespace bench {
namespace {

using namespace gemcut::backends;

/// It is filled on the device, so that a recording holds only the pattern.
DeviceArray on_device(const Repeated& input, const Options& options) {
  using namespace gemcut::gem;
  const Index i{size("n")};
  const Expr period = std::ssize(input.pattern);
  const Executable repeat{{{assign(variable("y", {i.extent()})(i),
                                   variable("x", {period})(floor_remainder(i, period)))}},
                          options};
  DeviceArray array{*options.accelerator, DType::float64, input.size};
  repeat(
      {{"n", input.size}, {"x", DeviceArray{*options.accelerator, input.pattern}}, {"y", array}});
  return array;
}

/// If it is not to be timed, the host may compute just one of the work's copies.
Trial on_host(const std::string& name, const Work& work, bool is_timed) {
  const bool is_whole = is_timed || work.copies == 1;
  std::vector<std::vector<double>> arrays;
  for (const auto& [pattern, size] : work.inputs) {
    std::vector<double>& array = arrays.emplace_back(is_whole ? size : std::ssize(pattern));
    for (std::size_t k = 0; k < array.size(); ++k) array[k] = pattern[k % pattern.size()];
  }
  arrays.emplace_back(work.result_size / (is_whole ? 1 : work.copies));
  const std::vector<Buffer> buffers(arrays.begin(), arrays.end());
  const Run run = work.compile({.threads = {.count = 0}});
  run(buffers);
  return {name,
          work.units,
          work.bytes,
          work.flops,
          work.result_size,
          checksum_of(arrays.back(), work.result_size),
          is_timed ? seconds_for([&] { run(buffers); }) : 0};
}

template <class Sink>
void try_all(const std::vector<Job>& jobs, const Options& options, Sink&& sink, bool times_host) {
  for (const Job& job : jobs) {
    const Work work = job.prepare();
    const Trial trial = on_host(job.name, work, times_host);
    std::vector<DeviceArray> arrays;
    for (const Repeated& input : work.inputs) arrays.push_back(on_device(input, options));
    arrays.emplace_back(*options.accelerator, gemcut::gem::DType::float64, work.result_size);
    const std::vector<Buffer> buffers(arrays.begin(), arrays.end());
    const Run run = work.compile(options);
    run(buffers);
    sink.add(trial, arrays.back().memory(), [&] { run(buffers); });
  }
}

void run(const std::vector<std::string>& arguments) {
  Options options{.device = parse_target(arguments.at(0)),
                  .mapping = static_cast<Mapping>(std::stoi(arguments.at(1)))};
  const std::int64_t dofs = std::stoll(arguments.at(2));
  const std::string& folder = arguments.at(4);
  const std::span parts = std::span{arguments}.subspan(5);
  std::vector<Job> jobs = probes(20 * dofs);
  for (const auto& some : {operators(dofs), batches(std::stoll(arguments[3]))}) {
    std::ranges::copy_if(some, std::back_inserter(jobs), [&](const Job& job) {
      return parts.empty() || std::ranges::any_of(parts, [&](const std::string& part) {
               return job.name.find(part) != part.npos;
             });
    });
  }
  if (folder.empty()) {
    options.accelerator = Accelerator::usual(options.device);
    try_all(jobs, options, Table{options.accelerator->driver()}, true);
  } else {
    const auto recorder = std::make_shared<Recorder>(options.device, folder);
    options.accelerator = Accelerator{recorder};
    try_all(jobs, options, *recorder, false);
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  bench::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
