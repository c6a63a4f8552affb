// The small C functions that kernels call.
#include <gemcut/backends/support_functions.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::backends {
namespace {

using namespace coffee;

FunctionBody function(Declarator result, std::vector<Declarator> parameters, Statements body) {
  return {Static{FunctionDeclaration{std::move(result), std::move(parameters)}}, std::move(body)};
}

Declarator helper(Declarator result, const Dialect& dialect) {
  if (!dialect.groups || dialect.groups->helper_specifier.empty()) return result;
  return Specified{dialect.groups->helper_specifier, std::move(result)};
}

Statement atomic_add(const char* name, gem::DType dtype, const Dialect& dialect) {
  const Name entry{"entry"};
  const Name term{"term"};
  const std::string& type = dialect.scalar_types.at(std::size_t(dtype));
  Declarator pointee = Value{type, entry.text};
  if (!dialect.parameter_space.empty()) pointee = Qualified{dialect.parameter_space, pointee};
  return function(helper(Value{"void", name}, dialect), {Pointer{pointee}, Value{type, term.text}},
                  dialect.groups.value().atomic_add(dtype, entry, term));
}

Statement floor_divide(const char* name, const Dialect& dialect) {
  const Name x{"x"};
  const Name y{"y"};
  const std::string& integer = dialect.scalar_types.at(std::size_t(gem::DType::int64));
  Statements all;
  if (dialect.directives && !dialect.directives->device_function.empty()) {
    all.emplace_back(Pragma{dialect.directives->device_function});
  }
  all.emplace_back(function(
      helper(Value{integer, name}, dialect), {Value{integer, x.text}, Value{integer, y.text}},
      {Comment{"Dividing by these two could trap."}, If{y == 0 || y == -1, {Return{x * y}}},
       Return{x / y - (x % y != 0 && (x < 0) != (y < 0))}}));
  return Module{all};
}

constexpr int alignment = impero::cache_line_bytes;

Statement allocate(const char* name, const std::string& header, Expr (*how)(Expr)) {
  const Name bytes{"bytes"};
  constexpr double exact = 0x1p53;
  const Expr rounded = (Cast{POD{DType::uint64}, bytes} / alignment + 1) * alignment;
  return Module{
      {Include{header}, function(Pointer{Value{"void", name}}, {Value{"double", bytes.text}},
                                 {Return{Ternary{bytes < exact, how(rounded), 0}}})}};
}

Statement release(const char* name, Expr (*how)(Expr)) {
  const Name memory{"memory"};
  return function(Value{"void", name}, {Pointer{Value{"void", memory.text}}},
                  {If{memory, {how(memory)}}});
}

Statement team_size(const char* name) {
  const Name threads{"threads"};
  const Name openmp{"_OPENMP"};
  const Ternary wanted{threads > 0, Cast{Value{"int"}, threads}, Call{"omp_get_max_threads", {}}};
  return Module{{IfDef{openmp, {Include{"omp.h"}}},
                 function(Value{"int", name}, {POD{DType::int64, threads.text}},
                          {IfDef{openmp,
                                 {Return{Ternary{Call{"omp_in_parallel", {}}, 1, wanted}}},
                                 {Cast{Value{"void"}, threads}, Return{1}}}})}};
}

/// Narrower vectors fill a line in parts, and then gain nothing.
Statement with_avx512(Statement statement, Statement otherwise) {
  return IfDef{Name{"__AVX512F__"}, {std::move(statement)}, {std::move(otherwise)}};
}

Statement streams(const char* name) {
  const Name array{"array"};
  const Name bytes{"bytes"};
  constexpr int largest_cached = 32 << 20;
  return function(
      Value{"int", name},
      {Pointer{Const{Value{"void", array.text}}}, POD{DType::int64, bytes.text}},
      {Return{bytes > largest_cached && Cast{Value{"uintptr_t"}, array} % alignment == 0}});
}

/// GCC and Clang have no built-in function for these in common.
Statement stream(const std::string& name) {
  const std::string head = "#define " + name + "(streams, type, entry, ...) ";
  const std::string plain = "*(type *)&(entry) = (__VA_ARGS__)";
  const std::string past =
      R"c(__asm__("vmovntdq %1, %0" : "=m"(*(type *)&(entry)) : "v"(__VA_ARGS__)))c";
  return with_avx512(Line{head + "do { if (streams) " + past + "; else " + plain + "; } while (0)"},
                     Line{head + "(" + plain + ")"});
}

Statement fence(const std::string& name) {
  const std::string head = "#define " + name + "() ";
  return with_avx512(Line{head + R"c(__asm__ volatile("sfence" ::: "memory"))c"},
                     Line{head + "((void)0)"});
}

}  // namespace

Statement definition_of(SupportFunction function, const Dialect& dialect) {
  const char* name = name_of(function);
  switch (function) {
    case SupportFunction::floor_divide:
      return floor_divide(name, dialect);
    case SupportFunction::allocate:
      return allocate(name, "stdlib.h", [](Expr bytes) -> Expr {
        return Call{"aligned_alloc", {alignment, std::move(bytes)}};
      });
    case SupportFunction::release:
      return release(name, [](Expr memory) -> Expr { return Call{"free", {std::move(memory)}}; });
    case SupportFunction::allocate_on_device:
      return allocate(name, dialect.directives.value().header, dialect.directives->allocate);
    case SupportFunction::release_on_device:
      return release(name, dialect.directives.value().release);
    case SupportFunction::team_size:
      return team_size(name);
    case SupportFunction::streams:
      return streams(name);
    case SupportFunction::stream:
      return stream(name);
    case SupportFunction::fence:
      return fence(name);
    default:
      return atomic_add(
          name,
          gem::DType(int(function) - int(SupportFunction::add_int32) + int(gem::DType::int32)),
          dialect);
  }
}

}  // namespace gemcut::backends
