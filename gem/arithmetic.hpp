// What the scalar operations do to numbers. Constant folding and the interpreter share it.
#pragma once

#include <span>
#include <string_view>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// The result in `dtype`. Not for `conditional`.
Number calculate(Op op, Function function, DType dtype, std::span<const Number> operands);

/// A sum, a product, a negation or a floor division. Integers wrap here. In generated code their
/// overflow is undefined, as it is in C.
std::int64_t integer_arithmetic(Op op, std::int64_t a, std::int64_t b);

/// The name in <math.h>, if it is there.
std::string_view name_of(Function function);

std::size_t arity_of(Function function);

/// Throws the error for a complex operand of an operation on reals.
[[noreturn]] void refuse_complex(std::string_view operation);

}  // namespace gemcut::gem
