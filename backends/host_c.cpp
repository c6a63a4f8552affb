// The dialect of C for the host.
#include <cmath>

#include <gemcut/backends/dialect.hpp>
#include <gemcut/backends/vector_math.hpp>

namespace gemcut::backends {
namespace {

using namespace coffee;
using Exprs = Dialect::Exprs;

Expr as(const std::string& type, Expr value) { return Cast{Value{type}, std::move(value)}; }

/// GCC 12 takes Zen 4 and 5 for Zen 3, which has no AVX-512. By its costs, a wide vector is loaded
/// anew for each product that uses it, and a register tile is then bound by its loads. Other
/// kernels keep Zen's costs, which suit their arithmetic on addresses better.
Statement tuning_for_wide_vectors() {
  const Line pragma{R"c(#pragma GCC target("tune=icelake-server"))c"};
  return IfNDef{Name{"__clang__"},
                {IfDef{Name{"__AVX512F__"}, {IfDef{Name{"__tune_znver3__"}, {pragma}}}}}};
}

/// GCC before 12 lacks `__builtin_shufflevector`, and Clang lacks `__builtin_shuffle`.
///
/// GCC 12 has two faults with vector types, and GCC 16 the second. Neither touches C without them:
/// - Predictive commoning loses additions where the vectors that one iteration stores partly
///   overlap those of the next, as in `y[i + j] += x[i]`.
/// - With AVX-512, if-conversion takes the scalar `c` of `c ? a * b : d` for a mask, which selects
///   only lane 0. That loop is kept if the straight-line vectoriser then changes any part of it.
///
/// The pragmas hold whoever compiles the file. The two other passes that they turn off gain nothing
/// here, and take a quarter of the time.
Statement compiler_specifics() {
  const Name a{"a"};
  const Name b{"b"};
  const Name picks{"__VA_ARGS__"};
  const Call head{"GEMCUT_SHUFFLE", {Name{"mask"}, a, b, picks}};
  return IfDef{
      Name{"__clang__"},
      {Define{head, Call{"__builtin_shufflevector", {a, b, picks}}}},
      {Define{head, Call{"__builtin_shuffle", {a, b, as("mask", Braces{{picks}})}}},
       IfDirective{Binary{Infix::less, Name{"__GNUC__"}, 16},
                   {Line{R"c(#pragma GCC optimize("no-predictive-commoning"))c"}}},
       Line{R"c(#pragma GCC optimize("no-tree-loop-if-convert", "no-tree-slp-vectorize"))c"},
       Line{R"c(#pragma GCC optimize("no-gcse", "no-tree-bit-ccp"))c"}}};
}

/// Where a loop runs down an array and reads a part of each row, the loop vectoriser of GCC 12
/// and 16 loads the whole width of a row from there, which may end past the array. Scalar C is
/// exposed to this too.
Statement without_loop_vectoriser() {
  const auto defined = [](const char* macro) { return Call{"defined", {Name{macro}}}; };
  return IfDirective{Binary{Infix::logical_and, defined("__GNUC__"),
                            Unary{Prefix::logical_not, defined("__clang__")}},
                     {Line{R"c(#pragma GCC optimize("no-tree-loop-vectorize"))c"}}};
}

Statements define_types(const std::vector<VectorType>& types) {
  Statements definitions;
  for (const VectorType& type : types) {
    const int lane_bytes = static_cast<int>(size_of(type.dtype));
    const auto vector_of = [&](DType lane, const std::string& name) {
      return Attributed{Specified{"typedef", POD{lane, name}},
                        Call{"vector_size", {lane_bytes * type.lanes}}};
    };
    const DType real = type.is_single() ? DType::float32 : DType::float64;
    definitions.emplace_back(vector_of(real, type.name()));
    definitions.emplace_back(Attributed{
        Attributed{vector_of(real, type.unaligned_name()), Call{"aligned", {lane_bytes}}},
        Name{"may_alias"}});
    definitions.emplace_back(
        vector_of(type.is_single() ? DType::int32 : DType::int64, type.mask_name()));
  }
  if (!types.empty()) definitions.push_back(compiler_specifics());
  return definitions;
}

Expr at(Declarator pointee, Expr entry) {
  return Unary{Prefix::dereference,
               Cast{Pointer{std::move(pointee)}, Unary{Prefix::address, std::move(entry)}}};
}

Expr load(VectorType type, Expr entry) {
  return at(Const{Value{type.unaligned_name()}}, std::move(entry));
}

Statement store(VectorType type, Expr entry, Expr value, bool add) {
  return Assign{at(Value{type.unaligned_name()}, std::move(entry)), std::move(value),
                add ? std::optional{Infix::add} : std::nullopt};
}

Expr from_lanes(VectorType type, Exprs lanes) { return as(type.name(), Braces{std::move(lanes)}); }

/// Subtracting zero changes no value, not even -0, so compilers drop it.
Expr broadcast(VectorType type, Expr scalar) {
  const auto* number = std::get_if<Floating>(&scalar.node().value);
  const Expr zero = from_lanes(type, {0});
  return number != nullptr && number->value == 0 && !std::signbit(number->value)
             ? zero
             : std::move(scalar) - zero;
}

Expr masked(VectorType type, Expr vector, Expr mask) {
  return Binary{Infix::bit_and, as(type.mask_name(), std::move(vector)), std::move(mask)};
}

Expr select(VectorType type, Expr mask, Expr then, Expr otherwise) {
  const Expr bits = as(type.mask_name(), std::move(mask));
  return as(type.name(),
            Binary{Infix::bit_or, masked(type, std::move(then), bits),
                   masked(type, std::move(otherwise), Unary{Prefix::complement, bits})});
}

Expr absolute(VectorType type, Expr vector) {
  return as(type.name(),
            masked(type, std::move(vector), Name{type.is_single() ? "INT32_MAX" : "INT64_MAX"}));
}

Expr shuffle(VectorType type, Expr a, Expr b, const std::vector<int>& picks) {
  Exprs arguments{Name{type.mask_name()}, std::move(a), std::move(b)};
  arguments.append_range(picks);
  return Call{"GEMCUT_SHUFFLE", std::move(arguments)};
}

}  // namespace

const Dialect& host_c() {
  static const Dialect dialect{
      .preamble = {Include{"math.h"}, Include{"stdint.h"}},
      .scalar_types = {"uint8_t", "int32_t", "int64_t", "float", "double"},
      .kernel_specifier = "static",
      .parameter_space = "",
      .table_specifiers = {"static", "const"},
      .single_precision_suffix = "f",
      .define_types = define_types,
      .load = load,
      .store = store,
      .broadcast = broadcast,
      .from_lanes = from_lanes,
      .lane = [](Expr vector, int lane) -> Expr { return Subscript{std::move(vector), lane}; },
      .select = select,
      .absolute = absolute,
      .define_function = define_vector_function,
      .shuffle = shuffle,
      .prefetch = "__builtin_prefetch",
      .backward_preamble = {without_loop_vectoriser()},
      .held_factor_preamble = {tuning_for_wide_vectors()},
  };
  return dialect;
}

}  // namespace gemcut::backends
