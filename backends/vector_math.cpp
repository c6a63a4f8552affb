// libmvec's names follow the x86-64 vector function ABI: _ZGV, a letter for the instruction set,
// N, the number of lanes, a v for each argument, and the scalar function's name.
#include <fmt/core.h>

#include <gemcut/backends/vector_math.hpp>
#include <gemcut/gem/arithmetic.hpp>

namespace gemcut::backends {
namespace {

using namespace coffee;
using gem::Function;

Expr has_libmvec(Function function, const char* instruction_set) {
  const bool is_old = function == Function::sin || function == Function::cos ||
                      function == Function::exp || function == Function::log ||
                      function == Function::pow;
  Expr condition = Call{"defined", {Name{"__x86_64__"}}};
  for (const char* macro : {instruction_set, "__GLIBC__"}) {
    condition = Binary{Infix::logical_and, condition, Call{"defined", {Name{macro}}}};
  }
  return Binary{Infix::logical_and, condition,
                Binary{Infix::less_equal, is_old ? 22 : 35, Name{"__GLIBC_MINOR__"}}};
}

}  // namespace

Statement define_vector_function(const std::string& name, Function function, VectorType type) {
  const std::string scalar = fmt::format("{}{}", name_of(function), type.is_single() ? "f" : "");
  std::vector<Expr> parameters{Name{"x"}, Name{"y"}, Name{"z"}};
  parameters.erase(parameters.begin() + std::ptrdiff_t(arity_of(function)), parameters.end());
  std::vector<Expr> lanes;
  for (int lane = 0; lane < type.lanes; ++lane) {
    std::vector<Expr> arguments;
    for (const Expr& parameter : parameters) arguments.push_back(Expr{Tuple{{parameter}}}[lane]);
    lanes.emplace_back(Call{scalar, std::move(arguments)});
  }
  const Call head{name, parameters};
  Define by_lanes{head, Cast{Value{type.name()}, Braces{std::move(lanes)}}};
  // Compilers make single instructions of the first two, and libmvec lacks the others. Doubles
  // in a kernel of floats may be wider than any register.
  const int bytes = type.lanes * static_cast<int>(size_of(type.dtype));
  if (function == Function::sqrt || function == Function::copysign || function > Function::log10 ||
      bytes < 16 || bytes > 64) {
    return by_lanes;
  }

  const std::string symbol = fmt::format("_ZGV{}N{}{}_{}",
                                         bytes == 64   ? 'e'
                                         : bytes == 32 ? 'd'
                                                       : 'b',
                                         type.lanes, std::string(parameters.size(), 'v'), scalar);
  const FunctionDeclaration declaration{
      Value{type.name(), symbol}, std::vector<Declarator>(parameters.size(), Value{type.name()})};
  return IfDirective{
      has_libmvec(function, bytes == 64   ? "__AVX512F__"
                            : bytes == 32 ? "__AVX2__"
                                          : "__SSE2__"),
      {Attributed{declaration, Name{"const"}}, Define{head, Call{symbol, parameters}}},
      {by_lanes}};
}

}  // namespace gemcut::backends
