// Array programs in the mapping for GPUs: what it chooses, and that the results are the host's.
#include <gemcut/backends/arrays.hpp>
#include <gemcut/backends/device_code.hpp>
#include <gemcut/backends/driver.hpp>
#include <gemcut/gem/formula.hpp>

#include "support/nvcc.hpp"
#include "support/random_graph.hpp"
#include "support/run.hpp"
#include "support/target.hpp"

namespace gemcut::test::backends_work_groups {
namespace {

using namespace arrays;
using backends::Device;
using backends::DeviceCode;
using backends::DeviceLimits;
using backends::generate_for_device;
using backends::Mapping;
using backends::WorkGroups;

const gem::Expr n = size("n"), m = size("m");

Array batch_of(const char* name, Shape shape) {
  shape.insert(shape.begin(), n);
  return placeholder(name, shape);
}

gem::Program program_for(const Array& result) { return program_of({{"y", result}}); }

Array product(int order) {
  return einsum("eik,ekj->eij", {batch_of("a", {order, order}), batch_of("b", {order, order})});
}

Array on_three_axes() {
  const Array s = placeholder("s", {5, 5});
  return einsum("eijk,kc,jb,ia->eabc", {batch_of("a", {5, 5, 5}), s, s, s});
}

Array softmax() {
  const Array a = batch_of("a", {m});
  const Array e = exp(a - reshape(max(a, {1}), {n, 1}));
  return e / reshape(sum(e, {1}), {n, 1});
}

Array scattered(DType dtype) {
  return scatter_add(placeholder("z", {m + 1}, dtype), index_placeholder("map", {n}, m + 1),
                     placeholder("x", {n}, dtype));
}

/// The reals are past a GPU's constant memory, and work-items differ in where they read the others.
[[maybe_unused]] Array with_large_tables() {
  std::vector<double> reals(9000), integers(7), flags(7);
  for (std::size_t k = 0; k < reals.size(); ++k) reals[k] = std::sin(double(k * k));
  for (std::size_t k = 0; k < 7; ++k) flags[k] = (integers[k] = double(k * k % 7)) > 1 ? 1 : 0;
  const Array pick = index_placeholder("pick", {n}, 7);
  const Array rows = take(constant({3000, 3}, reals), index_placeholder("row", {n}, 3000));
  return einsum("ek,ek->e", {batch_of("a", {3}), rows}) +
         where(take(constant({7}, flags, DType::boolean), pick),
               take(constant({7}, integers, DType::int32), pick), 0.5);
}

std::map<std::string, Array> examples() {
  const Array a = batch_of("a", {m});
  return {{"small product", product(3)},
          {"three axes", on_three_axes()},
          {"long rows", einsum("eij,ej->ei", {batch_of("a", {20, 20}), batch_of("b", {20})})},
          {"three factors",
           einsum("dki,elk,ejdl->eji", {placeholder("s", {3, 19, 19}), batch_of("a", {9, 19}),
                                        batch_of("b", {2, 3, 9})})},
          {"Gram matrix", einsum("ei,ej->ij", {batch_of("a", {3}), batch_of("b", {2})})},
          {"total", sum(a * a) + min(pad(a, {{1, 0}, {1, 0}}, 1))},
          {"softmax", softmax()},
          {"scatter", scattered(DType::float64)}};
}

DeviceCode code_for(const Array& result, const WorkGroups& choice = {},
                    const DeviceLimits& limits = {}) {
  return generate_for_device(program_for(result), std::nullopt, limits,
                             {.device = Device::cuda, .work_groups = choice});
}

/// Of the largest launch, where every size is a million.
std::int64_t most_work_items(const DeviceCode& code) {
  gem::Exprs variables;
  for (const auto& parameter : code.parameters) variables.push_back(parameter.variable);
  std::int64_t most = 0;
  for (const auto& [function, groups, shape] : code.launches) {
    most = std::max(most, shape[0] * gem::Formula{groups, variables}(
                                         std::vector<std::int64_t>(variables.size(), 1'000'000)));
  }
  return most;
}

TEST_CASE("A program without a batch is spread over the device", "[backends]") {
  for (const auto& [name, result] : examples()) {
    CAPTURE(name);
    const DeviceCode code = code_for(result);
    CHECK(most_work_items(code) > 60'000);
    CHECK((occurrences(code.source, "atomicAdd") > 0) == (name == "scatter"));
  }
}

TEST_CASE("Neighbouring work-items reach neighbouring entries", "[backends]") {
  // A small item has one work-item, and its rows pass through local memory.
  CHECK(occurrences(code_for(product(3)).source, "__syncthreads") == 2);
  // A larger one is shared out entry by entry, and needs no copy.
  CHECK(occurrences(code_for(product(8)).source, "__shared__") == 0);
  CHECK(most_work_items(code_for(product(8))) >= 8'000'000);
  // A warp shares the sum along a row, but not that along a column.
  CHECK(most_work_items(code_for(sum(batch_of("a", {m}), {1}))) == 32'000'000);
  CHECK(most_work_items(code_for(sum(batch_of("a", {m}), {0}))) < 1'001'000);
}

TEST_CASE("A kernel keeps within the device's limits", "[backends]") {
  const DeviceCode roomy = code_for(on_three_axes());
  const DeviceCode tight = code_for(on_three_axes(), {}, {.group_size = 20, .local_bytes = 512});
  CHECK(occurrences(roomy.source, "__shared__") > 0);
  CHECK(roomy.parameters.back().intent != impero::Parameter::Intent::scratch);
  CHECK(occurrences(tight.source, "__shared__") == 0);
  CHECK(tight.parameters.back().intent == impero::Parameter::Intent::scratch);
  CHECK(tight.launches.front().group_shape[0] == 20);
  CHECK_REFUSED(InputError, "the device allows 256", code_for(product(3), {.size = 512}));
}

#if GEMCUT_TEST_OPENCL
std::string device_error(const gem::Program& program, backends::Options options) {
  options.device = accelerator_kind();
  const backends::Executable on_device{program, options};
  const backends::Executable on_host{program};
  Random random{0};
  std::string faults;
  for (const auto& [rows, columns] : {std::pair{1, 1}, {0, 2}, {131, 37}}) {
    const gem::Values values =
        random_values(on_host.parameters(), random,
                      {{"n", {std::int64_t{rows}}}, {"m", {std::int64_t{columns}}}});
    faults += difference(run(on_device, values), run(on_host, values));
  }
  return faults;
}

TEST_CASE("Array programs on work-groups agree with the host", "[backends][groups][slow]") {
  for (const auto& [name, result] : examples()) {
    CAPTURE(name);
    CHECK(device_error(program_for(result), {.mapping = Mapping::gpu}) == "");
  }
  CHECK(device_error(program_for(scattered(DType::float32) + scattered(DType::float32)),
                     {.mapping = Mapping::gpu}) == "");
}

TEST_CASE("Tables that constant memory cannot take are passed to OpenCL", "[backends][groups]") {
  const gem::Program program = program_for(with_large_tables());
  const DeviceCode code =
      generate_for_device(program, std::nullopt, {}, {.device = Device::opencl});
  CHECK(code.tables.size() == 3);
  CHECK(code.source.size() < 10'000);
  CHECK(device_error(program, {.mapping = Mapping::gpu}) == "");
}

TEST_CASE("A sum with more terms than work-items is exact and repeats", "[backends][groups]") {
  const gem::Program program = program_for(sum(placeholder("x", {n}, DType::int64)));
  const backends::Executable total{program,
                                   {.device = accelerator_kind(), .mapping = Mapping::gpu}};
  const std::vector<std::int64_t> x(70'001, 3);
  std::vector<std::int64_t> y(1);
  total({{"x", x}, {"y", y}, {"n", x.size()}});
  CHECK(y[0] == 210'003);
}

TEST_CASE("A user may choose the loops' roles and the size of a group", "[backends][groups]") {
  const gem::Index e{n, "e"}, i{6, "i"}, k{6, "k"};
  const gem::Expr row = gem::index_sum(
      k, gem::variable("a", {n, 6, 6})(e, i, k) * gem::variable("x", {n, m + 6})(e, k));
  const gem::Program program{{gem::assign(gem::variable("y", {n, 6})(e, i), row)}};
  const auto code = [&](const WorkGroups& choice) {
    return generate_for_device(program, std::nullopt, {},
                               {.device = Device::opencl, .work_groups = choice});
  };
  using Role = WorkGroups::Role;
  CHECK(most_work_items(code({{{"e", Role::group}, {"i", Role::work_item}}, 0, 6})) == 6'000'000);
  CHECK(most_work_items(code({{{"e", Role::serial}, {"i", Role::serial}}, 0, 1})) == 1);
  CHECK(most_work_items(code({.items = 5, .size = 7})) == 1'400'000);
  CHECK(device_error(program, {.mapping = Mapping::gpu, .work_groups = {.items = 5, .size = 7}}) ==
        "");
  CHECK_REFUSED(InputError, "a race between the iterations of the loop over 'k'",
                code({{{"k", Role::work_item}}}));
  CHECK_REFUSED(InputError, "no loop has that name", code({{{"q", Role::work_item}}}));
}
#endif

#if GEMCUT_TEST_CUDA
TEST_CASE("NVRTC builds array programs of every dtype, with no header", "[backends]") {
  const Array u = placeholder("u", {n}), z = placeholder("z", {n}, DType::complex64);
  const Array k = placeholder("k", {n}, DType::int32);
  Arrays values{isnan(u),
                isfinite(u),
                signbit(u),
                max(pad(u, {{1, 0}})) + u,
                floor_divide(k, k + 1) % 3,
                abs(sqrt(z)),
                where(u > 1, HUGE_VAL, NAN),
                with_large_tables()};
  for (int f = int(gem::Function::atanh); f <= int(gem::Function::remainder); ++f) {
    for (const Array& x : {u, astype(u, DType::float32)}) {
      const auto function = static_cast<gem::Function>(f);
      values.push_back(call(function, Arrays(f < int(gem::Function::fdim) ? 1 : 2, x)));
    }
  }
  const Array map = index_placeholder("map", {n}, n);
  for (const DType dtype : {DType::int32, DType::int64, DType::float32, DType::float64}) {
    values.push_back(scatter_add(astype(k, dtype), map, astype(k, dtype)));
  }
  const DeviceCode code = code_for(stack(values));
  CHECK(code.tables.empty());
  CHECK(backends::compile_cuda(code.source, 90).substr(1, 3) == "ELF");
}
#endif

TEST_CASE("Reductions and scatters of every dtype agree with the host", "[.][target]") {
  const DType dtype = GENERATE(DType::boolean, DType::int32, DType::int64, DType::float32,
                               DType::complex64, DType::complex128);
  CAPTURE(name_of(dtype));
  const Array a = placeholder("a", {n, m}, dtype), b = placeholder("b", {n, 3, 3}, dtype);
  const Array map = index_placeholder("map", {n, 3}, m + 1);
  NamedArrays outputs{{"total", sum(a)},
                      {"rows", sum(a, {1})},
                      {"any", any(a == 0, {0})},
                      {"squares", einsum("eik,ekj->eij", {b, b})},
                      {"scattered", scatter_add(placeholder("z", {m + 1, 3}, dtype), map, b)}};
  if (!is_complex(dtype)) outputs.emplace_back("most", max(pad(a, {{0, 0}, {1, 0}}), {1}));
  const gem::Program program = program_of(outputs);
  const backends::Executable on_device{program, {.device = target()}}, on_host{program};
  Random random{0};
  for (const auto& [rows, columns] : {std::pair{1, 1}, {0, 2}, {2, 0}, {259, 131}}) {
    const gem::Values values =
        random_values(on_host.parameters(), random,
                      {{"n", {std::int64_t{rows}}}, {"m", {std::int64_t{columns}}}});
    CHECK(difference(run(on_device, values), run(on_host, values),
                     part_type(dtype) == DType::float32 ? 1e-4 : 1e-12) == "");
  }
}

TEST_CASE("CUDA's compiler builds the array programs without a spill", "[backends]") {
  NamedArrays all{{"counts", sum(scatter_add(placeholder("ints", {m + 1}, DType::int64),
                                             index_placeholder("map", {n}, m + 1), arange(n)))}};
  std::string source =
      generate_for_device(program_of(all), std::nullopt, {}, {.device = Device::cuda}).source;
  for (const auto& [name, result] : examples()) {
    source += "namespace " + coffee::identifier_characters(name) + " {\n";
    gem::Program program = program_for(result);
    program.name = name;
    source +=
        generate_for_device(program, std::nullopt, {}, {.device = Device::cuda}).source + "}\n";
  }
  if (const auto used = compile_with_nvcc("arrays", source)) {
    CHECK(used->stack_bytes == 0);
    CHECK(used->registers <= 128);
    CHECK(used->local_bytes <= DeviceLimits{}.local_bytes);
  }
}

}  // namespace
}  // namespace gemcut::test::backends_work_groups
