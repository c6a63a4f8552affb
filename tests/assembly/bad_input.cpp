// Arrays that do not fit are refused when they are bound, with a message that says why.
#include "assembly/sample_mesh.hpp"
#include "support/catch.hpp"

namespace gemcut::test::assembly_bad_input {
namespace {

using namespace forms;
using namespace assembly;
using demo::Indices;

static_assert(!std::convertible_to<Reals, BoundBuffer> &&
              std::convertible_to<std::span<double>, BoundBuffer>);

TEST_CASE("A domain refuses arrays that do not fit", "[assembly]") {
  const Mesh mesh{Cell::triangle};
  const Reals x{0, 0, 1, 0, 0, 1}, odd(5);
  CHECK_REFUSED(InputError, "nodes have 3 at position 2, outside [0, 3)",
                Domain(mesh, x, Indices{0, 1, 3}));
  CHECK_REFUSED(InputError, "nodes have -1 at position 0", Domain(mesh, x, Indices{-1, 1, 2}));
  CHECK_REFUSED(InputError, "4294967296 at position 0",
                Domain(mesh, x, std::array{1L << 32, 1L, 2L}));
  CHECK_REFUSED(InputError, "rows of 3 entries, but have 4 in all",
                Domain(mesh, x, Indices{0, 1, 2, 0}));
  CHECK_REFUSED(InputError, "coordinates must have rows of 2", Domain(mesh, odd, Indices{}));
  CHECK_REFUSED(InputError, "must be integers, not float64", Domain(mesh, x, x));

  Domain domain{mesh, x, Indices{0, 1, 2}};
  CHECK_REFUSED(InputError, "(0, 3) at position 0, outside [0, 1) by [0, 3)",
                domain.set_entities(IntegralType::exterior_facet, Indices{0, 3}));
  CHECK_REFUSED(InputError, "rows of 4 entries",
                domain.set_entities(IntegralType::interior_facet, Indices{0, 1}));
  CHECK_REFUSED(InputError, "2 markers for the 1 entities",
                domain.set_markers(IntegralType::cell, Indices{1, 2}));
  CHECK_REFUSED(InputError, "0 orientations for 1 cells", domain.set_orientations({}));
  Domain solid = SampleMesh{Cell::tetrahedron, 1}.whole;
  CHECK_REFUSED(InputError, "turns a triangle three times",
                solid.set_orientations(std::vector<std::uint32_t>(6, 6)));

  const Expr f = coordinate(mesh)[0];
  CHECK_REFUSED(InputError, "no list of such entities", Functional(f * ds, domain));
  CHECK_REFUSED(InputError, "over subdomain 3, but the domain has no markers",
                Functional(f * dx(3), domain));
  domain.set_entities(IntegralType::interior_facet, Indices{0, 1, 0, 1});
  CHECK_REFUSED(InputError, "needs the cells' orientations", Functional(f * dS, domain));
  CHECK_REFUSED(UnsupportedError, "on another mesh",
                Functional(coordinate(Mesh{Cell::triangle})[0] * dx, domain));
}

TEST_CASE("DoFs and inputs that do not fit are refused", "[assembly]") {
  const SampleMesh box{Cell::interval, 2};
  const Dofs dofs = box.dofs(1);
  const Space& V = dofs.space();
  CHECK_REFUSED(InputError, "DoFs have 3 at position 3, outside [0, 3)",
                Dofs(box.whole, V, Indices{0, 1, 1, 3}, 3));
  CHECK_REFUSED(InputError, "there are 2 cells with 2 each", Dofs(box.whole, V, Indices{0, 1}, 3));
  CHECK_REFUSED(InputError, "constrained DoFs have 3", dofs.constrained(Indices{3}));

  const Argument u = trial_function(V), v = test_function(V);
  const Coefficient w{V, "w"};
  const Form L = w * v * dx;
  Reals values(3), longer(4);
  const std::vector<float> singles(3);
  CHECK_REFUSED(InputError, "the coefficient 'w' is given no values", Vector(L, box.whole, dofs));
  CHECK_REFUSED(InputError, "'w' must be given with its DoFs",
                Vector(L, box.whole, dofs, {{w, values}}));
  CHECK_REFUSED(InputError, "'w' has 4 entries, but needs 3",
                Vector(L, box.whole, dofs, {{w, dofs, longer}}));
  CHECK_REFUSED(InputError, "'w' holds float32", Vector(L, box.whole, dofs, {{w, dofs, singles}}));
  CHECK_REFUSED(InputError, "test function are those of another space",
                Vector(L, box.whole, box.dofs(2)));
  CHECK_REFUSED(InputError, "expected a form of rank 2, found one of rank 1",
                Matrix(L, box.whole, dofs));

  Vector load{L, box.whole, dofs, {{w, dofs, values}}};
  CHECK_REFUSED(InputError, "the vector has 4 entries, but needs 3", load.assemble(longer));
  CHECK_REFUSED(InputError, "overlaps an array that is read", load.assemble(values));
  CHECK_REFUSED(InputError, "is const", load.assemble(std::as_const(values)));
  CHECK_REFUSED(InputError, "'w' has 4 entries", load.set(w, longer));
  CHECK_REFUSED(InputError, "differ from the old", load.set_coordinates(longer));
  CHECK_REFUSED(InputError, "the product overlaps",
                Operator(u * v * dx, box.whole, dofs).apply(values, values));
}

TEST_CASE("Counts past 2^31 are refused", "[assembly]") {
  const SampleMesh box{Cell::interval, 1};
  const Space V{box.mesh, lagrange(1)};
  CHECK_REFUSED(UnsupportedError, "2147483648 DoFs are past the limit",
                Dofs(box.whole, V, Indices{0, 1}, 1L << 31));

  // 700 cells with 1024 copies at each node have 2.2e9 entries.
  const SampleMesh longer{Cell::interval, 700};
  const Dofs dofs = longer.dofs(1, 1024);
  const Argument u = trial_function(dofs.space()), v = test_function(dofs.space());
  CHECK_REFUSED(UnsupportedError, "entries in a sparse matrix are past the limit",
                Matrix(u[0] * v[0] * dx, longer.whole, dofs).pattern());
}

}  // namespace
}  // namespace gemcut::test::assembly_bad_input
