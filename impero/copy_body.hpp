// Copies a loop's body, for the passes that split or unroll loops.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// The body with `position` for the loop's index, and with temporaries of its own. With `lanes`,
/// its stores run in them and its temporaries gain an axis for them. Any access that is a key of
/// `redirected` becomes its value.
Block copy_body(const Loop& loop, const Expr& position, Kernel& kernel,
                const std::optional<Lanes>& lanes = std::nullopt,
                const gem::ExprMap<Expr>& redirected = {});

}  // namespace gemcut::impero
