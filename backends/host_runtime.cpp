// Runs kernels on the host, as functions in a library that the JIT builds.
#include <new>

#include <gemcut/backends/jit.hpp>
#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/backends/runtime.hpp>
#include <gemcut/coffee/print.hpp>

namespace gemcut::backends {
namespace {

using Intent = impero::Parameter::Intent;

constexpr auto entry_name = "gemcut_entry";
constexpr auto list_name = "gemcut_arguments";
constexpr std::align_val_t scratch_alignment{64};

/// A function with one signature for every kernel. It takes the RawArguments as pairs of words.
coffee::Statement entry_point(const impero::Kernel& kernel, const std::string& function) {
  using namespace coffee;
  constexpr int words = sizeof(RawArgument) / sizeof(void*);
  const Name list{list_name};
  std::vector<Expr> arguments;
  for (const impero::Parameter& parameter : kernel.parameters) {
    const Expr pointer = Subscript{list, words * std::ssize(arguments)};
    arguments.push_back(parameter.intent == Intent::size
                            ? Unary{Prefix::dereference, Cast{Pointer{POD{DType::int64}}, pointer}}
                            : pointer);
  }
  return FunctionBody{FunctionDeclaration{Value{"void", entry_name},
                                          {Pointer{Const{Pointer{Value{"void", list.text}}}}}},
                      {Call{function, std::move(arguments)}}};
}

class HostRuntime final : public Runtime {
 public:
  HostRuntime(const impero::Kernel& kernel, std::string text)
      : library_(build_library(text)),
        entry_(reinterpret_cast<Entry>(library_.symbol(entry_name))) {
    parameters = kernel.parameters;
    source = std::move(text);
  }

  void launch(std::span<RawArgument> arguments, std::int64_t /*items*/) const override {
    const auto release = [](void* memory) { operator delete(memory, scratch_alignment); };
    std::vector<std::unique_ptr<void, decltype(release)>> scratch;
    for (std::size_t i = arguments.size(); i-- > 0 && parameters[i].intent == Intent::scratch;) {
      scratch.emplace_back();
      scratch.back().reset(arguments[i].data = operator new(arguments[i].bytes, scratch_alignment));
    }
    entry_(arguments.data());
  }

 private:
  using Entry = void (*)(const RawArgument*);
  SharedLibrary library_;
  Entry entry_;
};

std::unique_ptr<Runtime> build(impero::Kernel kernel, const impero::Target& target) {
  kernel.name = "gemcut_" + kernel.name;  // Clear of all that <math.h> declares.
  FileScope file{host_c(), target.vector_bytes};
  file.names().reserve(entry_name);
  file.names().reserve(list_name);
  const coffee::FunctionBody function = lower(kernel, file);
  const coffee::Module module{{coffee::Module{file.definitions()}, coffee::Line{}, function,
                               coffee::Line{}, entry_point(kernel, function.declaration.name)}};
  return std::make_unique<HostRuntime>(kernel, to_source(module));
}

}  // namespace

std::unique_ptr<Runtime> build_for_host(const gem::Program& program, const Options& options,
                                        const std::optional<impero::Batch>& batch) {
  const impero::Target target = target_for(options.arch);
  return build(run_passes(program, target, options, batch), target);
}

std::unique_ptr<Runtime> build_for_host(const ItemLoop& loop, const Options& options) {
  const impero::Target target = target_for(options.arch);
  return build(run_passes(loop, target, options), target);
}

}  // namespace gemcut::backends
