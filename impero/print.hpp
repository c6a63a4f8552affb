// The loop tree as text, for people.
#pragma once

#include <string>

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

std::string to_string(const Kernel& kernel);

}  // namespace gemcut::impero
