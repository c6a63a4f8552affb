// A user's program: it finds the area of a triangle.
#include <array>
#include <cmath>

#include <gemcut/forms.hpp>

int main() {
  using namespace gemcut::forms;
  const Mesh mesh{Cell::triangle};
  double area = 0;
  compile(1 * dx(mesh))(area, std::array{0.0, 0.0, 3.0, 0.0, 0.0, 2.0});
  return std::abs(area - 3) < 1e-14 ? 0 : 1;
}
