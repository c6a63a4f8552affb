// What a thread's last call of a kernel had checked, so that a like call need not check it again.
#pragma once

#include <gemcut/backends/array/kernel.hpp>

namespace gemcut::arrays {

/// Calls are alike if their arguments differ only in where the arrays lie, and in their reals.
class LastCall {
 public:
  /// This thread's, which a few other kernels share. No two kernels have one `serial`.
  static LastCall& of(std::uint64_t serial);

  /// After a call that succeeded. `checked` has what the executable was given.
  void keep(std::uint64_t serial, const backends::Executable& executable,
            std::span<const Argument> arguments, std::span<const backends::Argument> checked);

  /// False, with nothing written, if the call needs its full checks.
  bool repeat(std::uint64_t serial, const backends::Executable& executable,
              std::span<const Argument> arguments);

 private:
  static constexpr std::size_t most = backends::Executable::most_quick_arguments;
  static constexpr std::size_t most_axes = 5;

  enum class Kind : std::uint8_t { array, size, real };

  struct Known {
    std::string_view name;  ///< The kernel's own copy.
    std::uint8_t parameter, rank;
    Kind kind;
    DType dtype;
    std::array<View::Axis, most_axes> axes;
  };

  std::uint64_t serial_;
  std::size_t count_;
  std::array<Known, most> known_;
  // These two have an item for each parameter.
  std::array<backends::RawArgument, most> raw_;
  std::array<std::int64_t, most> sizes_;
};

}  // namespace gemcut::arrays
