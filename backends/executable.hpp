// A compiled program, which checks its arguments at each call.
#pragma once

#include <initializer_list>
#include <string_view>

#include <gemcut/backends/buffer.hpp>
#include <gemcut/backends/runtime.hpp>
#include <gemcut/gem/formula.hpp>

namespace gemcut::backends {

/// The value of a variable, `{"x", array}`, or of a size, `{"n", 10}`.
struct Argument {
  Argument() = default;
  Argument(std::string_view name, Buffer buffer) : name(name), buffer(buffer) {}
  template <std::integral T>
  Argument(std::string_view name, T size) : name(name), size(static_cast<std::int64_t>(size)) {}

  std::string_view name;
  Buffer buffer;
  std::optional<std::int64_t> size;
};

/// Throws the InputError "argument 'x' <fault>".
[[noreturn]] void refuse_argument(const gem::Expr& parameter, const std::string& fault);

/// Copies share the compiled code, and any number of threads may call it at once.
class Executable {
 public:
  /// With a batch, the program runs once for each of its items.
  explicit Executable(const gem::Program& program, const Options& options = {},
                      const std::optional<impero::Batch>& batch = std::nullopt);
  /// On the host, with the default linearisation. No array may be interleaved or padded.
  Executable(const ItemLoop& loop, const Options& options);

  /// Throws, before anything is written, unless each parameter is given once, with its dtype and
  /// its shape, index arrays are in range, and no output overlaps another array.
  void operator()(std::span<const Argument> arguments) const;
  void operator()(std::initializer_list<Argument> arguments) const {
    (*this)(std::span{arguments.begin(), arguments.size()});
  }

  /// The same with one argument for each of `parameters`, in order. Their names are not read.
  void call(std::span<const Argument> arguments) const;

  /// The quick part of `call`, for small programs of constant shapes. It allocates nothing. Where
  /// it returns false it has written nothing, and `call` will either run the program or say why
  /// not.
  bool try_call(std::span<const Buffer* const> arguments) const;
  static constexpr std::size_t most_quick_arguments = 16;

  /// Runs the program on dense arrays with the sizes of an earlier `call`'s, unless they overlap.
  bool try_repeat(std::span<RawArgument> arguments) const;
  /// Whether `try_repeat` may be used: there is no batch, no scratch and no index array to check.
  bool may_repeat() const;

  /// The variables and sizes, with the shapes that a caller must give.
  const gem::Exprs& parameters() const { return parameters_; }

  /// Of the parameter at this position. Its extents are formulas in the parameters.
  std::span<const gem::Formula> extents(std::size_t k) const { return expected_[k].formulas; }
  bool writes(std::size_t k) const { return expected_[k].is_output; }
  bool reads(std::size_t k) const {
    return runtime_->parameters[k].intent != impero::Parameter::Intent::out;
  }

  /// The generated C, OpenCL C or CUDA.
  const std::string& source() const { return runtime_->source; }

 private:
  /// What can be known of an array parameter before a call.
  struct Expected {
    gem::DType dtype;
    bool is_output;
    std::vector<std::int64_t> extents;  ///< If constant.
    std::int64_t count;                 ///< Of entries, or -1 if each call must be checked in full.
    std::optional<std::int64_t> bound;  ///< Of an index array, if constant.
    std::vector<gem::Formula> formulas;
    std::optional<gem::Formula> bound_formula;
  };

  Executable(gem::Exprs parameters, const std::optional<impero::Batch>& batch,
             const Options& options, std::shared_ptr<const Runtime> runtime);

  void check_and_launch(std::span<const Argument> arguments) const;

  gem::Exprs parameters_;
  std::vector<Expected> expected_;
  std::vector<std::vector<gem::Formula>> scratch_extents_;
  bool is_batched_;
  std::shared_ptr<const Runtime> runtime_;
};

inline Executable compile(const gem::Program& program, const Options& options = {}) {
  return Executable{program, options};
}

}  // namespace gemcut::backends
