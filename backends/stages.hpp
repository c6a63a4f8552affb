// What the pipeline carries from pass to pass, and shows to an observer. Private to the pipeline.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <gemcut/backends/limits.hpp>
#include <gemcut/backends/options.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/impero/cost.hpp>
#include <gemcut/impero/print.hpp>
#include <gemcut/impero/verify.hpp>

namespace gemcut::backends {

/// The intermediate forms, as each pass leaves them. If observed, each is printed and verified.
class Stages {
 public:
  explicit Stages(bool observed) : observed_(observed) {}

  void record(std::string_view stage, gem::Program result) {
    program = std::move(result);
    if (observed_) texts.emplace_back(stage, gem::to_string(program));
  }

  void record(std::string_view stage, impero::Kernel result) {
    kernel = std::move(result);
    if (!observed_) return;
    texts.emplace_back(stage, impero::to_string(kernel));
    impero::check_structure(kernel);
  }

  /// For a pass that only saves time: its result is passed over if it would break a limit.
  bool offer(std::string_view stage, gem::Program result) {
    const bool fits = is_within_limits(result);
    record(stage, fits ? std::move(result) : program);
    return fits;
  }

  impero::Kernel take() { return std::move(kernel); }

  gem::Program program;
  impero::Kernel kernel;
  std::vector<std::pair<std::string_view, std::string>> texts;

 private:
  bool observed_;
};

/// The last kernel, once it is verified and the observer has been given each stage.
inline impero::Kernel reported(Stages& stages, const Options& options) {
  impero::check_structure(stages.kernel);
  for (const auto& [stage, text] : stages.texts) options.observer(stage, text);
  if (options.observer) options.observer("cost", to_string(impero::cost_of(stages.kernel)));
  return stages.take();
}

}  // namespace gemcut::backends
