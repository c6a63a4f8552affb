// Marks the stores that may go past the caches.
#include <algorithm>

#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/impero/memory/stream_outputs.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {
namespace {

bool fills_a_line(const Store& store) {
  const auto& [index, width] = *store.lanes;
  const Expr offset = gem::flat_offset(store.target);
  if (width * size_of(store.target.dtype()) != cache_line_bytes ||
      gem::stride(offset, index) != 1) {
    return false;
  }
  const gem::Affine first{gem::substitute(offset, {{index, 0}})};
  return first.constant % width == 0 && std::ranges::all_of(first.terms, [width = width](auto& t) {
           return t.second % width == 0;
         });
}

}  // namespace

Kernel stream_outputs(Kernel kernel) {
  gem::ExprSet outputs;
  for (const auto& [array, intent] : kernel.parameters) {
    if (intent == Parameter::Intent::out && !array.shape().front().number()) outputs.insert(array);
  }
  if (outputs.empty()) return kernel;
  for_each_statement(kernel.body, [&](const Statement& statement) {
    for (const Expr& read : effects_of(statement).reads) outputs.erase(gem::array_of(read));
  });
  // A remainder's vectors lie anywhere, but are in a nest of their own.
  for (Statement& statement : kernel.body) {
    const std::span nest{&statement, 1};
    gem::ExprSet ragged;
    for_each<Store>(nest, [&](const Store& store) {
      const Expr& array = gem::array_of(store.target);
      if (store.lanes && outputs.contains(array) && !fills_a_line(store)) ragged.insert(array);
    });
    for_each<Store>(nest, [&](Store& store) {
      const Expr& array = gem::array_of(store.target);
      if (store.lanes && outputs.contains(array) && !ragged.contains(array)) {
        store.mode = Store::Mode::stream;
      }
    });
  }
  return kernel;
}

}  // namespace gemcut::impero
