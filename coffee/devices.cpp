// The qualifiers and attributes of OpenCL C and CUDA that take arguments.
#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include <gemcut/coffee/devices.hpp>

namespace gemcut::coffee {
namespace {

std::string opencl_type(DType dtype, int lanes) {
  constexpr std::array names{"bool", "char", "uchar", "short", "ushort", "int",
                             "uint", "long", "ulong", "float", "double"};
  if (dtype > DType::float64) throw std::invalid_argument("CLValue: OpenCL C has no complex types");
  const char* scalar = names.at(std::to_underlying(dtype));
  if (lanes == 1) return scalar;
  if (dtype == DType::boolean || !std::ranges::contains(std::array{2, 3, 4, 8, 16}, lanes)) {
    throw std::invalid_argument(fmt::format("CLValue: OpenCL C has no {}{}", scalar, lanes));
  }
  return fmt::format("{}{}", scalar, lanes);
}

std::string image_type(int dimensions, CLImage::Access access) {
  if (dimensions < 1 || dimensions > 3) {
    throw std::invalid_argument(
        fmt::format("CLImage: {} dimensions are not 1, 2 or 3", dimensions));
  }
  return fmt::format("__{}_only image{}d_t", access == CLImage::Access::read ? "read" : "write",
                     dimensions);
}

}  // namespace

CLValue::CLValue(DType dtype, std::string name, int lanes)
    : Value(opencl_type(dtype, lanes), std::move(name)) {}

CLImage::CLImage(int dimensions, Access access, std::string name)
    : Value(image_type(dimensions, access), std::move(name)) {}

CLVecTypeHint::CLVecTypeHint(Declarator kernel, Declarator type)
    : Attributed(std::move(kernel), Call{"vec_type_hint", {TypeName{std::move(type)}}}) {}

CLWorkGroupSizeHint::CLWorkGroupSizeHint(Declarator kernel, int x, int y, int z)
    : Attributed(std::move(kernel), Call{"work_group_size_hint", {x, y, z}}) {}

CLRequiredWorkGroupSize::CLRequiredWorkGroupSize(Declarator kernel, int x, int y, int z)
    : Attributed(std::move(kernel), Call{"reqd_work_group_size", {x, y, z}}) {}

CudaLaunchBounds::CudaLaunchBounds(Declarator kernel, int most_threads,
                                   std::optional<int> fewest_blocks)
    : Annotated(std::move(kernel), fewest_blocks
                                       ? Call{"__launch_bounds__", {most_threads, *fewest_blocks}}
                                       : Call{"__launch_bounds__", {most_threads}}) {}

}  // namespace gemcut::coffee
