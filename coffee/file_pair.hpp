// A header and a source file from one module.
#pragma once

#include <string>

#include <gemcut/coffee/statement.hpp>

namespace gemcut::coffee {

struct FilePair {
  Module header;
  Module source;
};

/// The header gets the includes and macros; then the types, each after those it needs and in a
/// guard of its own; then templates, inline functions, and a declaration of all else that is not
/// static. The source includes it as `header_name`, and keeps the rest in the module's order.
///
///     module                    header                      source
///     int f(Pair p) {...}       struct Pair {...};          #include "pair.h"
///     struct Pair {...};        int f(Pair p);              int f(Pair p) {...}
///
/// A guard is named for the type and its definition, so two headers may hold the same type, and two
/// that define it differently do not compile together. What the move would change is refused: an
/// `#undef`, a `#pragma pack`, or a static object that an inline function uses.
FilePair split(const Statement& module, const std::string& header_name);

}  // namespace gemcut::coffee
