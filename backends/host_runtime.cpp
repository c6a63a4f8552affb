// Runs kernels on the host, as functions in a library that the JIT builds.
#include <algorithm>
#include <new>

#include <pthread.h>

#include <gemcut/backends/code.hpp>
#include <gemcut/backends/jit.hpp>
#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/backends/runtime.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::backends {
namespace {

using Intent = impero::Parameter::Intent;

constexpr auto entry_name = "gemcut_entry";
constexpr auto list_name = "gemcut_arguments";
constexpr auto threads_name = "gemcut_threads";
constexpr std::align_val_t scratch_alignment{impero::cache_line_bytes};

bool is_forked = false;
[[maybe_unused]] const int fork_watch = pthread_atfork(nullptr, nullptr, [] { is_forked = true; });

bool has_threads(const std::vector<impero::Parameter>& parameters) {
  return !parameters.empty() && parameters.back().intent == Intent::threads;
}

/// A function with one signature for every kernel. It takes the RawArguments as pairs of words.
coffee::Statement entry_point(const impero::Kernel& kernel, const std::string& function) {
  using namespace coffee;
  constexpr int words = sizeof(RawArgument) / sizeof(void*);
  const Name list{list_name};
  const Name threads{threads_name};
  std::vector<Expr> arguments;
  for (const impero::Parameter& parameter : kernel.parameters) {
    const Expr pointer = Subscript{list, words * std::ssize(arguments)};
    arguments.push_back(parameter.intent == Intent::size
                            ? Unary{Prefix::dereference, Cast{Pointer{POD{DType::int64}}, pointer}}
                            : pointer);
  }
  Statements body;
  if (has_threads(kernel.parameters)) {
    arguments.back() = threads;
  } else {
    body.emplace_back(Cast{Value{"void"}, threads});
  }
  const Call call{function, std::move(arguments)};
  if (!may_fail(kernel)) body.emplace_back(call);
  body.emplace_back(Return{may_fail(kernel) ? Expr{call} : Expr{0}});
  return FunctionBody{FunctionDeclaration{Value{"int", entry_name},
                                          {Pointer{Const{Pointer{Value{"void", list.text}}}},
                                           Value{"int", threads.text}}},
                      body};
}

class HostRuntime final : public Runtime {
 public:
  HostRuntime(Code code, const BuildOptions& build, int threads)
      : library_(build_library(code.source, build)),
        entry_(reinterpret_cast<Entry>(library_.symbol(entry_name))),
        threads_(threads) {
    parameters = std::move(code.parameters);
    if (has_threads(parameters)) parameters.pop_back();
    has_scratch_ = !parameters.empty() && parameters.back().intent == Intent::scratch;
    source = std::move(code.source);
  }

  void launch(std::span<RawArgument> arguments, std::int64_t /*items*/) const override {
    has_scratch_ ? run_with_scratch(arguments) : run(arguments);
  }

 private:
  void run(std::span<RawArgument> arguments) const {
    if (entry_(arguments.data(), is_forked ? 1 : threads_) != 0) throw std::bad_alloc{};
  }

  void run_with_scratch(std::span<RawArgument> arguments) const {
    const auto release = [](RawArgument* argument) {
      operator delete(std::exchange(argument->data, nullptr), scratch_alignment);
    };
    std::vector<std::unique_ptr<RawArgument, decltype(release)>> provided;
    for (std::size_t i = arguments.size(); i-- > 0 && parameters[i].intent == Intent::scratch;) {
      if (arguments[i].data != nullptr) continue;
      provided.emplace_back(&arguments[i]);
      arguments[i].data = operator new(arguments[i].bytes, scratch_alignment);
    }
    run(arguments);
  }

  using Entry = int (*)(const RawArgument*, int threads);
  SharedLibrary library_;
  Entry entry_;
  int threads_;
  bool has_scratch_;
};

const Dialect& dialect_for(Device device) {
  if (device == Device::openmp_target) return openmp_target_c();
  return device == Device::openacc ? openacc_c() : host_c();
}

/// Without the first, a user's function named `step` would lose to the C library's as it is loaded.
std::vector<std::string> flags_for(const gem::Program& program) {
  const gem::Exprs nodes = gem::post_order(roots_of(program));
  if (!std::ranges::contains(nodes, gem::Op::external, &gem::Expr::op)) return {};
  return {"-fno-semantic-interposition", "-Werror=implicit-function-declaration"};
}

/// Without OpenMP, a threaded kernel runs on one thread. Offloading has no such substitute.
BuildOptions build_options(const Code& code, const Dialect& dialect,
                           std::vector<std::string> flags) {
  if (!dialect.directives && !has_threads(code.parameters)) return {.flags = std::move(flags)};
  const std::string flag = dialect.directives ? dialect.directives->compiler_flag : "-fopenmp";
  if (dialect.directives || compiler_has(flag)) flags.push_back(flag);
  return {.flags = std::move(flags)};
}

Code write(impero::Kernel kernel, const Dialect& dialect, const impero::Target& target) {
  kernel.name = "gemcut_" + kernel.name;  // Clear of all that <math.h> declares.
  FileScope file{dialect, target.vector_bytes};
  for (const char* name : {entry_name, list_name, threads_name}) file.names().reserve(name);
  const coffee::FunctionBody function = lower(kernel, file);
  const coffee::Module module{{coffee::Module{file.definitions()}, coffee::Line{}, function,
                               coffee::Line{}, entry_point(kernel, function.declaration.name)}};
  return {kernel.parameters, to_source(module)};
}

template <class RunPasses>
std::unique_ptr<Runtime> build(gem::Encoder key, const Options& options,
                               std::vector<std::string> flags, RunPasses run_passes_for) {
  require_within_limits(options.threads);
  const Dialect& dialect = dialect_for(options.device);
  const impero::Target target = dialect.directives ? offload_target : target_for(options.arch);
  Code code = cached_code(std::move(key), target, options,
                          [&] { return write(run_passes_for(target), dialect, target); });
  const BuildOptions how = build_options(code, dialect, std::move(flags));
  return std::make_unique<HostRuntime>(std::move(code), how, options.threads.count);
}

}  // namespace

bool may_start_threads() { return !is_forked; }

std::unique_ptr<Runtime> build_for_host(const gem::Program& program, const Options& options,
                                        const std::optional<impero::Batch>& batch) {
  return build(key_for(program, batch), options, flags_for(program),
               [&](auto& target) { return run_passes(program, target, options, batch); });
}

std::unique_ptr<Runtime> build_for_host(const ItemLoop& loop, const Options& options) {
  return build(key_for(loop), options, {},
               [&](auto& target) { return run_passes(loop, target, options); });
}

}  // namespace gemcut::backends
