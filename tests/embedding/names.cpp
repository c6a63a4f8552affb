// Whatever users call things, and wherever their folders are, each front end gives the right
// result.
#include <fstream>
#include <iomanip>
#include <numeric>
#include <set>

#include <ufcx.h>

#include <gemcut/backends/arrays.hpp>
#include <gemcut/backends/device_code.hpp>
#include <gemcut/forms/device_source.hpp>

#include "assembly/sample_mesh.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/nvcc.hpp"
#include "support/run.hpp"

namespace gemcut::test::embedding_names {
namespace {

using namespace std::string_literals;
using backends::Device;
using Names = std::vector<std::string>;

/// It tries to leave an identifier, a string, a directive and each kind of comment.
const std::string unruly = "é \"'*/ {} {0} %s\n#error\r?\?/\n\\";

const Names awkward{unruly, "a b", "a_b", "température", "\xff", "a\0b"s, "9", "_Bool", "__global",
                    // Keywords of C, OpenCL C and CUDA.
                    "int", "restrict", "kernel", "half", "class", "this",
                    // Macros and objects of their headers.
                    "NAN", "errno", "I", "stdout", "P_tmpdir", "CLK_sRGBA", "cudaStreamDefault",
                    "blockDim"};

/// The awkward names, and the identifiers in the source that `write` gives for plain ones.
template <class Write>
Names names_against(Write write) {
  const std::string source = write(Names{"plain", "simple", "usual"});
  std::set<std::string> names(awkward.begin(), awkward.end());
  std::map<std::string, int> counts;  // Of `t0`, `t1` and so on, the first two will do.
  const std::string letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
  for (auto at = source.find_first_of(letters); at != std::string::npos;) {
    const auto end = source.find_first_not_of(letters + "0123456789", at);
    const std::string name = source.substr(at, end - at);
    int& count = counts[name.substr(0, name.find_first_of("0123456789"))];
    if (name.front() != '_' && count < 2 && names.insert(name).second) ++count;
    at = source.find_first_of(letters, end);
  }
  return {names.begin(), names.end()};
}

/// It has a temporary of run-time size, a table, a function, a division and a reduction.
gem::Program program_with(const Names& names) {
  const gem::Expr n = gem::size(unruly + "n");
  const gem::Index i{n, unruly}, j{n, "for"}, k{8, names.back()};
  gem::Expr total = 0;
  for (const std::string& name : names) total = 0.5 * total + gem::variable(name, {8})(k);
  const gem::Expr table = literal({8}, reals({1, 2, 3, 4, 5, 6, 7, 8}), gem::DType::float64);
  const gem::Expr x = gem::variable(unruly + "x", {n});
  const gem::Expr wave = gem::component_tensor({j}, call(gem::Function::sin, {x(j)}));
  const gem::Expr value = index_sum(j, wave(j) * wave(floor_divide(i + j, 2))) * total * table(k);
  return {{assign(gem::variable(unruly + "y", {n, 8})(i, k), value)}, unruly};
}

TEST_CASE("A program's names clash with nothing in its code", "[embedding]") {
  using Memory = backends::Placement::Memory;
  const std::vector<backends::Options> all{
      {.threads = {2, 0}, .placement = {Memory::heap, 0}},
      {.device = Device::openmp_target, .linearisation = {.macros = true}},
#if GEMCUT_TEST_OPENCL
      {.device = Device::opencl, .mapping = backends::Mapping::cpu},
      {.device = Device::opencl, .mapping = backends::Mapping::gpu},
#endif
  };
  const backends::Options options = GENERATE_COPY(from_range(all));
  const Names names = names_against(
      [&](const Names& plain) { return backends::compile(program_with(plain), options).source(); });
  CHECK(compiled_error(program_with(names), options, {with_size(unruly + "n", 5)}) == "");
}

TEST_CASE("A program's names clash with nothing in CUDA", "[embedding]") {
  const auto write = [](const Names& names) {
    return backends::generate_for_device(program_with(names), {}, {}, {.device = Device::cuda})
        .source;
  };
  const std::string source = write(names_against(write));
  CHECK_THAT(source, !has("#error"));
  compile_with_nvcc("names", source);
}

TEST_CASE("An array program's arrays and intermediates may have any names", "[embedding]") {
  using namespace arrays;
  const gem::Expr n = size(unruly + "n");
  const Reals x{1, 2};
  std::vector<Argument> arguments;
  Array total = full({n}, 0.0);
  for (const std::string& name : awkward) {
    const Storage storage = arguments.size() % 2 == 0 ? Storage::stored : Storage::function;
    total = (total + placeholder(name, {n})).named(name).with(storage);
    arguments.emplace_back(name, x);
  }
  Reals y(2);
  arguments.emplace_back("return", y);
  compile({{"return", total}})(arguments);
  CHECK(y == added(x, double(awkward.size() - 1), x));
}

/// A constant for each name, and a few coefficients. With all of them 1, the form is the mass
/// matrix.
struct Named {
  Named(const forms::Space& space, const Names& names) {
    using namespace forms;
    Expr sum = 0;
    for (const std::string& name : names) {
      Expr term = constants.emplace_back(name);
      if (name == unruly || name == "int" || name == "plain") {
        term = term * coefficients.emplace_back(space, name);
      }
      sum = sum + term;
    }
    const auto [u, v] = arguments(space);
    form = sqrt(sum / double(names.size())) * u * v * dx({.degree = 2});
  }

  std::vector<forms::Constant> constants;
  std::vector<forms::Coefficient> coefficients;
  forms::Form form;
};

TEST_CASE("A form's functions may have any names", "[embedding]") {
  using namespace forms;
  const SampleCell cell{Cell::triangle};
  const Space V{cell.mesh, lagrange(1)};
  const auto [u, v] = arguments(V);
  const Reals expected = cell.tensor(u * v * dx);
  const Reals ones(1000, 1);

  SECTION("in a batch") {
    const auto kernel_for = [&](const Named& named) { return compile_batch(named.form); };
    const Named named{
        V, names_against([&](const auto& plain) { return kernel_for({V, plain}).source(); })};
    std::vector<Binding> bindings;
    for (const Constant& c : named.constants) bindings.emplace_back(c, 1.0);
    for (const Coefficient& w : named.coefficients) {
      bindings.emplace_back(w, std::span{ones}.first(3));
    }
    Reals found(9);
    kernel_for(named)(1, found, cell.coordinates, bindings);
    CHECK(distance(found, expected) < 1e-13);
  }
  SECTION("in UFCx") {
    std::string symbol;
    const auto write = [&](const Names& names) {
      UfcxWriter writer{unruly};
      symbol = writer.add({unruly + "\xff×λ", Named{V, names}.form});
      return writer.header() + writer.source();
    };
    const backends::SharedLibrary library{backends::build_library(
        write(names_against(write)), {.flags = {"-I", GEMCUT_TEST_UFCX_FOLDER, "-trigraphs"}})};
    const ufcx_form& form = **static_cast<ufcx_form**>(library.symbol(symbol.c_str()));
    const Names listed(form.constant_name_map, form.constant_name_map + form.num_constants);
    CHECK(std::ranges::count(listed, unruly) == 1);
    const Reals nodes{0, 0, 0, 1, 0, 0, 0, 1, 0};
    Reals found(9);
    form.form_integrals[0]->tabulate_tensor_float64(found.data(), ones.data(), ones.data(),
                                                    nodes.data(), nullptr, nullptr, nullptr);
    CHECK(found[0] == Approx(1 / 12.0));
  }
  SECTION("in the source for a device") {
    const Form form = Named{V, awkward}.form;
    compile_with_nvcc("named form", device_sources(form, {.device = Device::cuda}).at("cell"));
#if GEMCUT_TEST_OPENCL
    check_opencl_builds(device_sources(form, {.device = Device::opencl}).at("cell"));
#endif
  }
}

TEST_CASE("An operator's inputs may have any names", "[embedding]") {
  using namespace assembly;
  const SampleMesh box{forms::Cell::triangle, 2};
  const Dofs dofs = box.dofs(1);
  const Reals ones(dofs.count(), 1);
  const auto operator_for = [&](const Names& names) {
    const Named named{dofs.space(), names};
    Inputs inputs;
    for (const forms::Constant& c : named.constants) inputs.emplace_back(c, 1.0);
    for (const forms::Coefficient& w : named.coefficients) inputs.emplace_back(w, dofs, ones);
    return Operator{named.form, box.whole, dofs, inputs};
  };
  Reals y(ones.size());
  operator_for(names_against([&](const auto& plain) {
    return operator_for(plain).source();
  })).apply(ones, y);
  CHECK(std::reduce(y.begin(), y.end()) == Approx(1));
}

TEST_CASE("The compiler, the cache and temporary files may be in any folder", "[embedding]") {
  const std::filesystem::path folder = empty_folder("odd paths") / "it's a \"$földer\"; *";
  create_directories(folder);
  std::ofstream{folder / "my cc"} << "#!/bin/sh\nexec cc \"$@\"\n";
  permissions(folder / "my cc", std::filesystem::perms::owner_all);
  std::ostringstream with_a_flag;
  with_a_flag << std::quoted((folder / "my cc").string()) << " -DUNUSED";
  const std::string command =
      GENERATE(true, false) ? with_a_flag.str() : (folder / "my cc").string();
  const ScopedVariable compiler{"CC", command};
  const ScopedVariable cache{"GEMCUT_CACHE_DIR", folder};
  const ScopedVariable temporary{"TMPDIR", folder};
  const SampleCell cell{forms::Cell::triangle, unmoved};
  CHECK(cell.value(2 * forms::dx(cell.mesh)) == Approx(1));
}

}  // namespace
}  // namespace gemcut::test::embedding_names
