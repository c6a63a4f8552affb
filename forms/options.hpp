// How a form is compiled.
#pragma once

#include <optional>

#include <gemcut/backends/options.hpp>
#include <gemcut/forms/cell.hpp>
#include <gemcut/gem/number.hpp>

namespace gemcut::forms {

using backends::Accelerator;
using backends::Arch;
using backends::Device;
using backends::Linearisation;
using backends::Mapping;
using backends::Placement;
using backends::Threads;
using gem::DType;

struct Options {
  /// Of the tensor, the coefficients and the constants. Coordinates are reals of its precision.
  DType scalar_type = DType::float64;
  /// For a bilinear form, computes only the diagonal of its matrix.
  bool diagonal = false;
  /// Which facets a kernel is for, on a cell whose facets differ.
  std::optional<Cell> entity_cell{};
  Device device = Device::host;
  Arch arch = Arch::native;
  /// If set, it is given the name of each pass and the text of its result.
  std::function<void(std::string_view stage, const std::string& text)> observer{};
  /// If set, it is told of what is allowed but likely unwanted.
  std::function<void(const std::string& warning)> warn{};
  Threads threads{};  ///< For the host. UFCx kernels never start any.
  Placement placement{};
  Linearisation linearisation{};
  /// Whether each call of a Kernel or a BatchKernel ends by looking for a degenerate cell, a NaN or
  /// an infinity, and throws a NumericalError that says where the first arose.
  bool check = false;
  /// Whether a kernel for many cells puts them in the host's vector lanes. By default it does where
  /// that is faster.
  std::optional<bool> cells_in_lanes{};
  std::optional<Accelerator> accelerator{};  ///< For OpenCL and CUDA, if not the usual one.
  Mapping mapping = Mapping::automatic;
  backends::WorkGroups work_groups{};  ///< For the GPU mapping.

  backends::Options for_backend() const {
    return {.device = device,
            .arch = arch,
            .observer = observer,
            .threads = threads,
            .placement = placement,
            .linearisation = linearisation,
            .accelerator = accelerator,
            .mapping = mapping,
            .work_groups = work_groups};
  }
};

/// Throws unless `name` is that of a real or a complex dtype.
DType parse_scalar_type(std::string_view name);

}  // namespace gemcut::forms
