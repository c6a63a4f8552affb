// Times what surrounds a kernel.
#include "compiler.hpp"

#include <fmt/core.h>

#include <gemcut/backends.hpp>
#include <gemcut/backends/arrays.hpp>
#include <gemcut/coffee/print.hpp>

namespace bench {
namespace {

using namespace gemcut;
using namespace gemcut::arrays;

const gem::Expr n = size("n");

/// From building the graph to the text of the C.
void time_generation(const char* name, const std::function<NamedArrays()>& build) {
  const double seconds = seconds_of([&] {
    const impero::Target target = backends::target_for(backends::Arch::native);
    const impero::Kernel kernel =
        backends::run_passes(program_of(build()), target, default_options());
    backends::FileScope file{backends::host_c(), target.vector_bytes};
    const coffee::FunctionBody function = backends::lower(kernel, file);
    to_source(coffee::Module{{coffee::Module{file.definitions()}, function}});
  });
  fmt::print("| Generating C for {} | {:.2f} s |\n", name, seconds);
}

NamedArrays independent_nests(int count) {
  NamedArrays outputs;
  for (int k = 0; k < count; ++k) {
    const std::string number = std::to_string(k);
    const Array a = placeholder("a" + number, {size("n" + number), 2 + k % 7});
    outputs.emplace_back("y" + number, sum(a * a + k, {1}));
  }
  return outputs;
}

/// Each operation reads the one before it, and one from `reach` steps back.
NamedArrays graph(int operations, std::size_t reach) {
  Arrays arrays(reach, placeholder("x", {n}));
  for (int k = 0; k < operations; ++k) {
    const Array& other = arrays[arrays.size() - reach];
    arrays.push_back(k % 2 == 0 ? arrays.back() * other : arrays.back() + other);
  }
  return {{"y", arrays.back()}};
}

}  // namespace

void time_the_compiler() {
  const Kernel kernel =
      compile({{"y", matmul(placeholder("A", {n, 3, 3}), placeholder("x", {n, 3, 1}))}});
  const std::vector<double> a(9);
  const std::vector<double> x(3);
  std::vector<double> y(3);
  const double call = seconds_of([&] { kernel({{"A", a}, {"x", x}, {"y", y}}); }, 200'000);
  fmt::print("| What | Time |\n|---|---|\n| A call from C++, on one 3×3 matrix | {:.2f} µs |\n",
             call * 1e6);
  time_generation("500 independent loop nests", [] { return independent_nests(500); });
  time_generation("a graph of 10,000 operations", [] { return graph(10'000, 17); });
  time_generation("a graph of 100,000 operations", [] { return graph(100'000, 17); });
  time_generation("a chain 100,000 deep", [] { return graph(100'000, 1); });
}

}  // namespace bench
