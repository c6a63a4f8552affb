// The dialect of CUDA C++.
#include <gemcut/backends/dialect.hpp>
#include <gemcut/coffee/devices.hpp>

namespace gemcut::backends {
namespace {

using namespace coffee;

/// NVRTC has no <math.h>.
Statement define_unless_known(const char* macro, const char* value) {
  return IfNDef{Name{macro}, {Line{std::string{"#define "} + macro + " " + value}}};
}

/// Of the 64-bit integers only the unsigned has `atomicAdd`, and it wraps as the signed one would.
Statements atomic_add(gem::DType dtype, const Expr& entry, const Expr& term) {
  if (dtype != gem::DType::int64) return {Call{"atomicAdd", {entry, term}}};
  const Value bits{"unsigned long long"};
  return {Call{"atomicAdd", {Cast{Pointer{bits}, entry}, Cast{bits, term}}}};
}

}  // namespace

// The second launch bound stops the compiler from spilling to fit more groups on a processor.
const Dialect& cuda_c() {
  static const Dialect dialect{
      .preamble = {define_unless_known("INFINITY", "(1.0f / 0.0f)"),
                   define_unless_known("NAN", "(0.0f / 0.0f)")},
      .scalar_types = {"unsigned char", "int", "long long", "float", "double"},
      .kernel_specifier = "__global__",
      .parameter_space = "",
      .table_specifiers = {"static", "__constant__", "const"},
      .single_precision_suffix = "f",
      .define_types = [](const std::vector<VectorType>&) { return Statements{}; },
      .groups =
          GroupSyntax{
              .group_id = Member{Name{"blockIdx"}, "x"},
              .local_id = Member{Name{"threadIdx"}, "x"},
              .barrier = Call{"__syncthreads", {}},
              .local_space = "__shared__",
              .local_pointer = "",
              .helper_specifier = "__device__",
              .global_table_specifiers = {"static", "__device__", "const"},
              .reserved_names = {"blockIdx", "threadIdx"},
              .sized = [](Declarator kernel, int size) -> Declarator {
                return ExternC{CudaLaunchBounds{std::move(kernel), size, 1}};
              },
              .atomic_add = atomic_add,
          },
      .restrict_keyword = "__restrict__",
  };
  return dialect;
}

}  // namespace gemcut::backends
