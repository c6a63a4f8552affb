// Seeded random programs give the same values from the interpreter, host C and OpenCL.
#include <fstream>
#include <set>

#include <gemcut/backends/system.hpp>
#include <gemcut/coffee/print.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/random_graph.hpp"
#include "support/run.hpp"
#include "support/target.hpp"

namespace gemcut::test::backends_random_programs {
namespace {

using namespace gem;
using backends::Arch;
using backends::Device;
using backends::Options;

constexpr int outputs = 4;
constexpr std::array architectures{Arch::native, Arch::avx512, Arch::avx2,
                                   Arch::sse2,   Arch::neon,   Arch::iso};

/// A batch that shares some of the inputs.
impero::Batch random_batch(const Program& program, Random& random) {
  impero::Batch batch{size("items")};
  for (const Expr& parameter : parameters_of(program)) {
    const bool is_output = std::ranges::contains(program.outputs, parameter, &Output::variable);
    if (!is_output && random.one_in(3)) batch.shared.push_back(parameter.symbol().name);
  }
  return batch;
}

Values interpret_each_item(const Program& program, const impero::Batch& batch, Values values) {
  const std::int64_t items = evaluate_extent(batch.count, values);
  for (std::int64_t item = 0; item < items; ++item) {
    const auto slice = [&](const Expr& parameter) {
      const std::span all{values.at(parameter.symbol().name)};
      if (impero::batched(parameter, batch) == parameter) return all;
      return all.subspan(all.size() / items * item, all.size() / items);
    };
    Values own;
    for (const Expr& parameter : parameters_of(program)) {
      own[parameter.symbol().name].assign(slice(parameter).begin(), slice(parameter).end());
    }
    own = interpret(program, own);
    for (const Output& output : program.outputs) {
      std::ranges::copy(own.at(output.variable.symbol().name), slice(output.variable).begin());
    }
  }
  return values;
}

/// The seed also picks the options, so that a few seeds meet every one.
void check_against_interpreter(std::uint64_t seed, Device device, backends::Mapping mapping = {}) {
  CAPTURE(seed);
  RandomGraph graph{mix(seed, std::uint64_t(device))};
  const Program program = graph.program(outputs);
  const Options options{.device = device,
                        .arch = architectures.at(seed % architectures.size()),
                        .accumulate_into_outputs = (seed + seed / 6) % 2 == 0,
                        .mapping = mapping};
  std::optional<impero::Batch> batch;
  if (seed % 5 < 2) batch = random_batch(program, graph.random);
  std::optional<backends::Executable> executable;
  CHECK_NOTHROW(executable.emplace(program, options, batch));
  if (!executable) return;
  const bool has_sizes = std::ranges::any_of(executable->parameters(), is_run_time_size);
  for (int round = 0; round < (has_sizes ? 2 : 1); ++round) {
    const Values values =
        random_values(executable->parameters(), graph.random,
                      with_size("items", round == 0 ? 5 : std::int64_t(seed % 2)));
    const Values expected =
        batch ? interpret_each_item(program, *batch, values) : interpret(program, values);
    CHECK(difference(run(*executable, values), expected, graph.tolerance()) == "");
  }
}

std::string source_of(const Program& program, Arch arch) {
  const impero::Target target = target_for(arch);
  backends::FileScope file{backends::host_c(), target.vector_bytes};
  const coffee::FunctionBody function = lower(backends::run_passes(program, target), file);
  return to_source(coffee::Module{{coffee::Module{file.definitions()}, function}});
}

TEST_CASE("The random programs hold every operation and function and dtype", "[backends][random]") {
  std::set<Op> ops;
  std::set<Function> functions;
  std::set<DType> dtypes;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    RandomGraph graph{mix(seed, std::uint64_t(Device::host))};
    for (const Expr& node : post_order(roots_of(graph.program(outputs)))) {
      ops.insert(node.op());
      dtypes.insert(node.dtype());
      if (node.op() == Op::call) functions.insert(node.function());
    }
  }
  CHECK(ops.size() == std::size_t(Op::index_sum) + 1);
  CHECK(functions.size() == std::size_t(Function::copysign) + 1);
  CHECK(dtypes.size() == std::size_t(DType::complex128) + 1);
}

TEST_CASE("Random programs give the interpreter's values on the host", "[backends][random][slow]") {
  for (const std::uint64_t seed : seeds(30)) check_against_interpreter(seed, Device::host);
  check_against_interpreter(125, Device::host);  // GCC would vectorise it to read past an array.
}

TEST_CASE("Random contractions give the interpreter's values with items in the lanes",
          "[backends][random]") {
  for (const std::uint64_t seed : seeds(10)) {
    CAPTURE(seed);
    RandomGraph graph{seed, true};
    const Indices free = graph.indices(2);
    const Expr value =
        graph.contraction(graph.real_dtype(), free, 3) + graph.scalar(graph.real_dtype(), free, 3);
    const Program program{
        {assign(indexed(variable("result", extents_of(free), value.dtype()), free), value)}};
    const impero::Batch batch = random_batch(program, graph.random);
    const backends::Executable executable{
        {program.name, {program}, parameters_of(program), batch, 2 << seed % 3}, {}};
    const Values values = random_values(executable.parameters(), graph.random,
                                        with_size("items", std::int64_t(seed % 19)));
    CHECK(difference(run(executable, values), interpret_each_item(program, batch, values),
                     graph.tolerance()) == "");
  }
}

#if GEMCUT_TEST_OPENCL
TEST_CASE("Random programs give the interpreter's values under OpenCL",
          "[backends][random][slow]") {
  for (const std::uint64_t seed : seeds(4)) check_against_interpreter(seed, Device::opencl);
}

TEST_CASE("Random programs give the interpreter's values on work-groups",
          "[backends][random][groups][slow]") {
  for (const std::uint64_t seed : seeds(3)) {
    check_against_interpreter(seed, accelerator_kind(), backends::Mapping::gpu);
  }
}
#endif

TEST_CASE("A program that is built twice gives the same bytes", "[backends][random]") {
  for (const std::uint64_t seed : seeds(12)) {
    CAPTURE(seed);
    const Arch arch = architectures.at(seed % architectures.size());
    const Program first = RandomGraph{seed}.program(outputs);
    const Program second = RandomGraph{seed}.program(outputs);
    CHECK((source_of(first, arch) == source_of(second, arch)));
  }
}

TEST_CASE("Generated C draws no warning and iso uses no extension", "[backends][random]") {
  const std::string path = empty_folder("warnings") / "kernel.c";
  for (const std::uint64_t seed : seeds(18)) {
    CAPTURE(seed);
    const Arch arch = architectures.at(seed % architectures.size());
    const std::string source = source_of(RandomGraph{seed}.program(outputs), arch);
    std::ofstream{path} << source;
    std::vector<std::string> command{"cc", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", path};
    // Nothing calls the kernel, and a random program may ask whether a boolean is above -2.
    command.insert(command.end(), {"-Wno-unused-function", "-Wno-type-limits"});
    if (arch == Arch::iso) {
      command.insert(command.end(), {"-std=c11", "-pedantic-errors"});
      CHECK(occurrences(source, "__") == 2 * occurrences(source, "defined(__"));
    }
    const auto [succeeded, output] = backends::run_process(command);
    CHECK(output == "");
    CHECK(succeeded);
  }
}

}  // namespace
}  // namespace gemcut::test::backends_random_programs
