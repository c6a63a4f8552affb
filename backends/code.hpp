// Generated code, and how the cache finds it before any pass has run.
#pragma once

#include <gemcut/backends/item_loop.hpp>
#include <gemcut/backends/options.hpp>
#include <gemcut/gem/encoding.hpp>

namespace gemcut::backends {

/// All that a runtime needs of a kernel.
struct Code {
  std::vector<impero::Parameter> parameters;
  std::string source;
};

/// A key, so far as the input goes.
gem::Encoder key_for(const gem::Program& program, const std::optional<impero::Batch>& batch);
gem::Encoder key_for(const ItemLoop& loop);

/// It gives up on an observer, which expects the passes to run, and on a predicate.
void encode(gem::Encoder& key, const impero::Target& target, const Options& options);

/// What `generate` gives. It is called only if the cache has nothing for this input, target and
/// options.
Code cached_code(gem::Encoder key, const impero::Target& target, const Options& options,
                 const std::function<Code()>& generate);

}  // namespace gemcut::backends
