// Writes a Lagrange function in VTK's legacy format, which ParaView opens.
#pragma once

#include <filesystem>
#include <span>

#include "box.hpp"

namespace demo {

/// The function is quadratic on tetrahedra, or of any degree on hexahedra. It has one value, or
/// three, for each node.
void write_vtk(const std::filesystem::path& path, gemcut::forms::Cell cell, int degree,
               const Numbering& nodes, const char* name, std::span<const double> values);

}  // namespace demo
