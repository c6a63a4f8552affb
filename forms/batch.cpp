// How an element program is run for many cells or entities.
#include <algorithm>

#include <gemcut/forms/batch.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::forms {
impero::Batch batch_for(const ElementProgram& element) {
  const gem::Exprs& parameters = element.program.parameters;
  impero::Batch batch{gem::size(unused_name("count", parameters))};
  for (std::size_t k = 0; k < element.functions.size(); ++k) {
    if (terminal_of(element.functions[k].value())->kind != Terminal::Kind::constant) continue;
    batch.shared.push_back(parameters[first_function + k].symbol().name);
  }
  return batch;
}

int lanes_for(const Options& options, bool share_tables, std::int64_t matrix_entries) {
  // A copy of a larger matrix for each lane would crowd the cache.
  constexpr std::int64_t most_entries = 150;
  if (!options.cells_in_lanes.value_or(share_tables && matrix_entries <= most_entries)) return 1;
  const int bytes = static_cast<int>(size_of(part_type(options.scalar_type)));
  return std::max(target_for(options.arch).vector_bytes / bytes, 1);
}

}  // namespace gemcut::forms
