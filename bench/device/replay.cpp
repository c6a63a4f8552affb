// Runs the script that a Recorder has written, on this machine's device. The argument is its kind.
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>

#include <fmt/core.h>

#include <gemcut/backends/cache.hpp>

#include "table.hpp"

// The drivers ask the cache for binaries, and here there is none.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
std::string gemcut::backends::remembered(std::string_view /*kind*/, std::string /*key*/,
                                         const std::function<std::string()>& compute,
                                         const std::filesystem::path& /*root*/) {
  return compute();
}

namespace bench {
namespace {

using gemcut::backends::Driver;
using Step = std::function<void()>;

template <class T>
T next(std::istream& line) {
  T value{};
  if (!(line >> value)) throw std::runtime_error("a line of the script is cut short");
  return value;
}

std::string contents_of(const std::string& path) {
  const std::ifstream file{path, std::ios::binary};
  if (!file) throw std::runtime_error("cannot read " + path);
  return (std::ostringstream{} << file.rdbuf()).str();
}

template <class Word>
void write_extrapolated(const Driver& driver, void* memory, std::size_t bytes,
                        const std::string& start, std::size_t length) {
  std::vector<Word> a(bytes / sizeof(Word) + 1);
  std::memcpy(a.data(), start.data(), start.size());
  const std::size_t p = start.size() / sizeof(Word) / 2;
  for (std::size_t i = 2 * p; i < length; ++i) a[i] = 2 * a[i - p] - a[i - 2 * p];
  driver.write(memory, a.data(), bytes);
}

class Replay {
 public:
  explicit Replay(const Driver& driver) : driver_(driver), table_(driver) {}

  void run(std::istream& script) {
    for (std::string text; std::getline(script, text);) {
      text.starts_with("trial") ? time(text, script) : step_for(text)();
    }
  }

 private:
  void time(const std::string& heading, std::istream& script) {
    std::istringstream line{heading};
    Trial trial{};
    next<std::string>(line);
    void* result = objects_.at(next<int>(line)).get();
    line >> trial.units >> trial.bytes >> trial.flops >> trial.result_size >> trial.expected.sum >>
        trial.expected.scale;
    std::getline(line >> std::ws, trial.name);
    std::vector<Step> steps;
    for (std::string text; std::getline(script, text) && text != "end";) {
      steps.push_back(step_for(text));
    }
    table_.add(trial, result, [&] {
      for (const Step& step : steps) step();
    });
  }

  Step step_for(const std::string& text) {
    std::istringstream line{text};
    const auto word = next<std::string>(line);
    std::shared_ptr<void>& object = objects_[next<int>(line)];
    if (word == "free") return [&] { object.reset(); };
    if (word == "launch") return launch(object.get(), line);
    if (word == "load") {
      return [&, source = contents_of(next<std::string>(line))] { object = driver_.load(source); };
    }
    const auto bytes = next<std::size_t>(line);
    if (word == "allocate") return [&, bytes] { object = driver_.allocate(bytes); };
    if (word == "zero") return [&, bytes] { driver_.zero(object.get(), bytes); };
    if (word == "read") {
      return [&, bytes] { driver_.read(object.get(), std::vector<char>(bytes).data(), bytes); };
    }
    const std::string start = contents_of(next<std::string>(line));
    const auto write =
        next<int>(line) == 4 ? write_extrapolated<std::uint32_t> : write_extrapolated<double>;
    return [&, bytes, start, write, length = next<std::size_t>(line)] {
      write(driver_, object.get(), bytes, start, length);
    };
  }

  Step launch(void* module, std::istream& line) {
    const auto function = next<std::string>(line);
    const auto groups = next<std::int64_t>(line);
    const std::array shape{next<int>(line), next<int>(line), next<int>(line)};
    std::vector<Driver::Operand> operands;
    for (int memory = 0; line >> memory;) {
      operands.push_back({objects_[memory].get(), next<std::int64_t>(line)});
    }
    return [=, this]() mutable { driver_.launch(module, function, operands, groups, shape); };
  }

  const Driver& driver_;
  Table table_;
  std::map<int, std::shared_ptr<void>> objects_;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  using namespace gemcut::backends;
  std::istringstream script{bench::contents_of("script.txt")};
  bench::Replay{Accelerator::usual(parse_target(argc > 1 ? argv[1] : "")).driver()}.run(script);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
