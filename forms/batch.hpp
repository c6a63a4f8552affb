// How an element program is run for many cells or entities.
#pragma once

#include <gemcut/forms/element_program.hpp>
#include <gemcut/impero/loops/batch.hpp>

namespace gemcut::forms {

/// The items share the constants.
impero::Batch batch_for(const ElementProgram& element);

/// How many items go in the vector lanes. It is 1, unless the options say otherwise, where each
/// would do better to fill them itself: if the items pick different tables, or have large matrices.
int lanes_for(const Options& options, bool share_tables, std::int64_t matrix_entries = 0);

}  // namespace gemcut::forms
