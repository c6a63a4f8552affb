// The dialects of C that offload by directives: OpenMP target and OpenACC.
#include <gemcut/backends/dialect.hpp>

namespace gemcut::backends {
namespace {

using namespace coffee;

Dialect host_c_with(Directives directives) {
  Dialect dialect = host_c();
  dialect.directives = std::move(directives);
  return dialect;
}

Clause map(const char* direction) { return {"map", {}, direction}; }

Expr default_device() { return Call{"omp_get_default_device", {}}; }

}  // namespace

const Dialect& openmp_target_c() {
  static const Dialect dialect = host_c_with({
      .compiler_flag = "-fopenmp",
      .header = "omp.h",
      .data_region = "omp target data",
      .parallel_loop = "omp target teams distribute parallel for",
      .device_function = "",
      .transfer = {{{map("alloc"), map("from")}, {map("to"), map("tofrom")}}},
      .present = map("alloc"),
      .device_pointer = {"is_device_ptr"},
      .allocate = [](Expr bytes) -> Expr {
        return Call{"omp_target_alloc", {std::move(bytes), default_device()}};
      },
      .release = [](Expr memory) -> Expr {
        return Call{"omp_target_free", {std::move(memory), default_device()}};
      },
  });
  return dialect;
}

const Dialect& openacc_c() {
  static const Dialect dialect = host_c_with({
      .compiler_flag = "-fopenacc",
      .header = "openacc.h",
      .data_region = "acc data",
      .parallel_loop = "acc parallel loop",
      .device_function = "acc routine seq",
      .transfer = {{{Clause{"create"}, Clause{"copyout"}}, {Clause{"copyin"}, Clause{"copy"}}}},
      .present = {"present"},
      .device_pointer = {"deviceptr"},
      .allocate = [](Expr bytes) -> Expr { return Call{"acc_malloc", {std::move(bytes)}}; },
      .release = [](Expr memory) -> Expr { return Call{"acc_free", {std::move(memory)}}; },
  });
  return dialect;
}

}  // namespace gemcut::backends
