// The dialect of OpenCL C.
#include <fmt/core.h>

#include <gemcut/backends/dialect.hpp>

namespace gemcut::backends {
namespace {

using namespace coffee;
using Exprs = Dialect::Exprs;

Expr load(VectorType type, Expr entry) {
  return Call{fmt::format("vload{}", type.lanes), {0, Unary{Prefix::address, std::move(entry)}}};
}

Statement store(VectorType type, Expr entry, Expr value, bool add) {
  if (add) value = load(type, entry) + value;
  return Call{fmt::format("vstore{}", type.lanes),
              {std::move(value), 0, Unary{Prefix::address, std::move(entry)}}};
}

Expr from_lanes(VectorType type, Exprs lanes) {
  return Cast{Value{type.name()}, Tuple{std::move(lanes)}};
}

}  // namespace

const Dialect& opencl_c() {
  static const Dialect dialect{
      .preamble = {IfDef{Name{"cl_khr_fp64"},
                         {Line{"#pragma OPENCL EXTENSION cl_khr_fp64 : enable"}}}},
      .scalar_types = {"uchar", "int", "long", "float", "double"},
      .kernel_specifier = "__kernel",
      .parameter_space = "__global",
      .table_specifiers = {"__constant"},
      .single_precision_suffix = "",
      .work_item_id = Cast{Value{"long"}, Call{"get_global_id", {0}}},
      .define_types = [](const std::vector<VectorType>&) { return Statements{}; },
      .load = load,
      .store = store,
      .broadcast = [](VectorType type,
                      Expr scalar) { return from_lanes(type, {std::move(scalar)}); },
      .from_lanes = from_lanes,
      .lane = [](Expr vector, int lane) -> Expr {
        return Member{std::move(vector), fmt::format("s{:x}", lane)};
      },
      .select = [](VectorType, Expr mask, Expr then, Expr otherwise) -> Expr {
        return Ternary{std::move(mask), std::move(then), std::move(otherwise)};
      },
      .absolute = [](VectorType, Expr vector) -> Expr {
        return Call{"fabs", {std::move(vector)}};
      },
      .define_function = nullptr,
      .shuffle = nullptr,
  };
  return dialect;
}

}  // namespace gemcut::backends
