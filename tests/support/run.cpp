// Runs compiled programs on the interpreter's values, and compares the results.
#include "support/run.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>
#include <system_error>

#include <sys/mman.h>
#include <unistd.h>

#include "support/random_graph.hpp"

namespace gemcut::test {
namespace {

using gem::DType;
using gem::Number;

/// Calls `action` with a value of the C++ type for `dtype`.
template <class Action>
void with_type(DType dtype, Action action) {
  if (dtype == DType::boolean) action(bool{});
  if (dtype == DType::int32) action(std::int32_t{});
  if (dtype == DType::int64) action(std::int64_t{});
  if (dtype == DType::float32) action(float{});
  if (dtype == DType::float64) action(double{});
  if (dtype == DType::complex64) action(std::complex<float>{});
  if (dtype == DType::complex128) action(std::complex<double>{});
}

class FencedArray {
 public:
  FencedArray(const std::vector<Number>& entries, DType dtype, bool at_end) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t bytes = entries.size() * size_of(dtype);
    const std::size_t open = (bytes + page - 1) / page * page;
    length_ = open + 2 * page;
    start_ = mmap(nullptr, length_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start_ == MAP_FAILED) throw std::system_error(errno, std::generic_category());
    char* first = static_cast<char*>(start_) + page;
    mprotect(first, open, PROT_READ | PROT_WRITE);
    std::memset(first, 0xff, open);  // A NaN, in either precision.
    with_type(dtype, [&]<class T>(T) {
      const std::span array{reinterpret_cast<T*>(first + (at_end ? open - bytes : 0)),
                            entries.size()};
      std::ranges::transform(entries, array.begin(), [](const Number& entry) {
        if constexpr (std::is_arithmetic_v<T>) return static_cast<T>(gem::as_double(entry));
        if constexpr (!std::is_arithmetic_v<T>) return T(gem::as_complex(entry));
      });
      buffer = array;
    });
  }
  FencedArray(const FencedArray&) = delete;
  FencedArray& operator=(const FencedArray&) = delete;
  ~FencedArray() { munmap(start_, length_); }

  std::vector<Number> entries() const {
    std::vector<Number> result;
    with_type(buffer.dtype, [&]<class T>(T) {
      for (const T entry : std::span(static_cast<const T*>(buffer.data), buffer.size())) {
        result.push_back(gem::convert(gem::Complex(entry), buffer.dtype));
      }
    });
    return result;
  }

  backends::Buffer buffer;

 private:
  void* start_;
  std::size_t length_;
};

gem::Values run_fenced(const backends::Executable& executable, gem::Values values, bool at_end) {
  std::map<std::string, FencedArray> arrays;
  std::vector<backends::Argument> arguments;
  for (const gem::Expr& parameter : executable.parameters()) {
    const std::string& name = parameter.symbol().name;
    if (is_run_time_size(parameter)) {
      arguments.emplace_back(name, std::get<std::int64_t>(values.at(name).front()));
    } else {
      const auto array = arrays.try_emplace(name, values.at(name), parameter.dtype(), at_end).first;
      arguments.emplace_back(name, array->second.buffer);
    }
  }
  executable(arguments);
  for (const auto& [name, array] : arrays) values[name] = array.entries();
  return values;
}

}  // namespace

gem::Values run(const backends::Executable& executable, const gem::Values& values) {
  gem::Values result = run_fenced(executable, values, true);
  // Atomic additions come in any order.
  if (executable.source().contains("atomic_add")) return result;
  for (const auto& [name, entries] : run_fenced(executable, values, false)) {
    if (!std::ranges::equal(entries, result.at(name), {}, gem::bits_of, gem::bits_of)) {
      throw std::logic_error("the result in '" + name + "' depends on where the arrays lie");
    }
  }
  return result;
}

std::string difference(const std::vector<Number>& found, const std::vector<Number>& expected,
                       double tolerance) {
  if (found.size() != expected.size()) return "the numbers of entries differ";
  double scale = 1;
  for (const Number& entry : expected) scale = std::max(scale, std::abs(gem::as_complex(entry)));
  for (std::size_t i = 0; i < found.size(); ++i) {
    const gem::Complex a = gem::as_complex(found[i]);
    const gem::Complex b = gem::as_complex(expected[i]);
    const bool is_exact = std::holds_alternative<std::int64_t>(expected[i]);
    if (std::abs(a - b) <= (is_exact ? 0 : tolerance * scale)) continue;
    std::ostringstream text;
    text.precision(17);
    text << "entry " << i << " is " << a << ", not " << b;
    return text.str();
  }
  return "";
}

std::string difference(const gem::Values& found, const gem::Values& expected, double tolerance) {
  for (const auto& [name, entries] : expected) {
    const std::string fault = difference(found.at(name), entries, tolerance);
    if (!fault.empty()) return name + ": " + fault;
  }
  return "";
}

std::string compiled_error(const gem::Program& program, const backends::Options& options,
                           const std::vector<gem::Values>& given) {
  const backends::Executable executable{program, options};
  Random random{0};
  std::string faults;
  for (const gem::Values& some : given) {
    const gem::Values values = random_values(executable.parameters(), random, some);
    faults += difference(run(executable, values), interpret(program, values));
  }
  return faults;
}

std::vector<Number> reals(const std::vector<double>& values) {
  return {values.begin(), values.end()};
}

}  // namespace gemcut::test
