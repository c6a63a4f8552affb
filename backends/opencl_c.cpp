// The dialect of OpenCL C.
#include <fmt/core.h>

#include <gemcut/backends/dialect.hpp>
#include <gemcut/coffee/devices.hpp>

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

Statements define_types(const std::vector<VectorType>& types) {
  Statements definitions;
  for (const VectorType& type : types) {
    definitions.emplace_back(Aligned{Typedef{Value{type.name(), type.unaligned_name()}},
                                     std::int64_t(size_of(type.dtype))});
  }
  return definitions;
}

/// PoCL's `vload` and `vstore` go lane by lane, and then a sum in an array stays out of registers.
Expr private_vector(VectorType type, Expr entry) {
  return Unary{Prefix::dereference, Cast{Pointer{Value{type.unaligned_name()}},
                                         Unary{Prefix::address, std::move(entry)}}};
}

Expr from_lanes(VectorType type, Exprs lanes) {
  return Cast{Value{type.name()}, Tuple{std::move(lanes)}};
}

Statement enable(const std::string& extension) {
  return IfDef{Name{extension}, {Line{"#pragma OPENCL EXTENSION " + extension + " : enable"}}};
}

constexpr const char* prefetch = "GEMCUT_PREFETCH";

/// OpenCL's own `prefetch` does nothing in PoCL.
Statement define_prefetch() {
  const Name entry{"entry"};
  const auto defined = [](const char* macro) { return Call{"defined", {Name{macro}}}; };
  const Call head{prefetch, {entry}};
  const Cast address{Pointer{Value{"void"}}, Cast{Value{"size_t"}, Tuple{{entry}}}};
  return IfDirective{defined("__clang__") && (defined("__x86_64__") || defined("__aarch64__")),
                     {Define{head, Call{"__builtin_prefetch", {address}}}},
                     {Define{head}}};
}

/// Reals have only compare-and-swap. The first guess is zero, since a plain read would race.
Statements atomic_add(gem::DType dtype, const Expr& entry, const Expr& term) {
  const bool is_wide = size_of(dtype) == sizeof(std::int64_t);
  if (is_integer(dtype)) return {Call{is_wide ? "atom_add" : "atomic_add", {entry, term}}};
  const std::string bits = is_wide ? "ulong" : "uint";
  const Name old{"old"};
  const Name seen{"seen"};
  const Call sum{"as_" + bits, {Call{is_wide ? "as_double" : "as_float", {old}} + term}};
  const Call swap{is_wide ? "atom_cmpxchg" : "atomic_cmpxchg",
                  {Cast{Pointer{Volatile{CLGlobal{Value{bits}}}}, entry}, old, sum}};
  return {Value{bits, old.text}, Initializer{Value{bits, seen.text}, 0},
          DoWhile{{Assign{old, seen}, Assign{seen, swap}}, seen != old}};
}

}  // namespace

const Dialect& opencl_c() {
  static const Dialect dialect{
      .preamble = {enable("cl_khr_fp64"), enable("cl_khr_int64_base_atomics"), define_prefetch()},
      .scalar_types = {"uchar", "int", "long", "float", "double"},
      .kernel_specifier = "__kernel",
      .parameter_space = "__global",
      .table_specifiers = {"__constant"},
      .single_precision_suffix = "",
      .define_types = define_types,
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
      .absolute = [](VectorType, Expr vector) -> Expr { return Call{"fabs", {std::move(vector)}}; },
      .define_function = nullptr,
      .shuffle = nullptr,
      .private_vector = private_vector,
      .prefetch = prefetch,
      .groups =
          GroupSyntax{
              .group_id = Call{"get_group_id", {0}},
              .local_id = Call{"get_local_id", {0}},
              .barrier =
                  Call{"barrier", {Name{"CLK_LOCAL_MEM_FENCE"} | Name{"CLK_GLOBAL_MEM_FENCE"}}},
              .local_space = "__local",
              .local_pointer = "__local",
              .helper_specifier = "",
              .global_table_specifiers = {},
              .reserved_names = {"get_group_id", "get_local_id", "barrier"},
              .sized = [](Declarator kernel, int size) -> Declarator {
                return CLRequiredWorkGroupSize{std::move(kernel), size};
              },
              .atomic_add = atomic_add,
          },
  };
  return dialect;
}

}  // namespace gemcut::backends
