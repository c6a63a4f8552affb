// The qualifiers and attributes of OpenCL C, CUDA and ISPC.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <gemcut/coffee/declarator.hpp>

namespace gemcut::coffee {

/// A scalar or vector as OpenCL C spells it: `uchar`, `float4`.
struct CLValue : Value {
  explicit CLValue(DType dtype, std::string name = "", int lanes = 1);
};

/// `__read_only image2d_t name`
struct CLImage : Value {
  enum class Access : std::uint8_t { read, write };
  CLImage(int dimensions, Access access, std::string name);
};

struct CLKernel : Specified {
  explicit CLKernel(Declarator inner) : Specified("__kernel", std::move(inner)) {}
};

// An address space qualifies a type as `const` does: `Pointer{CLGlobal{x}}` points into it.

struct CLGlobal : Qualified {
  explicit CLGlobal(Declarator inner) : Qualified("__global", std::move(inner)) {}
};

struct CLLocal : Qualified {
  explicit CLLocal(Declarator inner) : Qualified("__local", std::move(inner)) {}
};

struct CLConstant : Qualified {
  explicit CLConstant(Declarator inner) : Qualified("__constant", std::move(inner)) {}
};

struct CLPrivate : Qualified {
  explicit CLPrivate(Declarator inner) : Qualified("__private", std::move(inner)) {}
};

struct CLVecTypeHint : Attributed {
  CLVecTypeHint(Declarator kernel, Declarator type);
};

struct CLWorkGroupSizeHint : Attributed {
  CLWorkGroupSizeHint(Declarator kernel, int x, int y = 1, int z = 1);
};

struct CLRequiredWorkGroupSize : Attributed {
  CLRequiredWorkGroupSize(Declarator kernel, int x, int y = 1, int z = 1);
};

struct CudaGlobal : Specified {
  explicit CudaGlobal(Declarator inner) : Specified("__global__", std::move(inner)) {}
};

struct CudaDevice : Specified {
  explicit CudaDevice(Declarator inner) : Specified("__device__", std::move(inner)) {}
};

struct CudaHost : Specified {
  explicit CudaHost(Declarator inner) : Specified("__host__", std::move(inner)) {}
};

struct CudaShared : Specified {
  explicit CudaShared(Declarator inner) : Specified("__shared__", std::move(inner)) {}
};

struct CudaConstant : Specified {
  explicit CudaConstant(Declarator inner) : Specified("__constant__", std::move(inner)) {}
};

struct CudaLaunchBounds : Annotated {
  CudaLaunchBounds(Declarator kernel, int most_threads,
                   std::optional<int> fewest_blocks = std::nullopt);
};

struct IspcUniform : Qualified {
  explicit IspcUniform(Declarator inner) : Qualified("uniform", std::move(inner)) {}
};

struct IspcVarying : Qualified {
  explicit IspcVarying(Declarator inner) : Qualified("varying", std::move(inner)) {}
};

struct IspcExport : Specified {
  explicit IspcExport(Declarator inner) : Specified("export", std::move(inner)) {}
};

struct IspcTask : Specified {
  explicit IspcTask(Declarator inner) : Specified("task", std::move(inner)) {}
};

}  // namespace gemcut::coffee
