// The layouts of the types that a language itself defines. Private.
#pragma once

#include <optional>
#include <string>

#include <gemcut/coffee/layout.hpp>

namespace gemcut::coffee {

/// Of a type such as `unsigned long`, `int16_t`, `double _Complex` or OpenCL's `float3`.
std::optional<Layout> built_in_layout(const std::string& type, Layouts::Language language);

Layout array_layout(Layout element, std::size_t count);

}  // namespace gemcut::coffee
