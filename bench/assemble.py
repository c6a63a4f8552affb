"""Time of DOLFINx's `assemble_matrix` with gemcut's kernels, beside FFCx's at their best."""

import time
from typing import Any

import with_dolfinx

FLAG_SETS = (["-O2", "-march=native"], ["-O3", "-march=native", "-ffast-math"])
ROUNDS = 5


def forms() -> dict[str, Any]:
    """Bilinear forms on meshes of a unit cube."""
    import ufl
    from dolfinx import fem, mesh
    from mpi4py import MPI

    def space(cell: str, side: int, degree: int, shape: tuple[int, ...] = ()) -> Any:
        cube = mesh.create_unit_cube(MPI.COMM_SELF, side, side, side, mesh.CellType[cell])
        return fem.functionspace(cube, ("Lagrange", degree, shape))

    def laplace(functions: Any) -> Any:
        u, v = ufl.TrialFunction(functions), ufl.TestFunction(functions)
        return ufl.inner(ufl.grad(u), ufl.grad(v)) * ufl.dx

    u = fem.Function(space("tetrahedron", 10, 2, (3,)))
    deformation = ufl.Identity(3) + ufl.grad(u)
    log_volume = ufl.ln(ufl.det(deformation))
    energy = ufl.inner(deformation, deformation) / 2 - log_volume + 5 * log_volume**2
    return {
        "Poisson, P1 tetrahedra": laplace(space("tetrahedron", 32, 1)),
        "Poisson, P2 tetrahedra": laplace(space("tetrahedron", 16, 2)),
        "Poisson, Q3 hexahedra": laplace(space("hexahedron", 8, 3)),
        "neo-Hookean Jacobian, P2 tetrahedra": ufl.derivative(
            ufl.derivative(energy * ufl.dx(degree=4), u), u
        ),
    }


def seconds(form: Any, flags: list[str]) -> float:
    """The best time to assemble into a matrix whose pattern exists."""
    from dolfinx import fem

    compiled = fem.form(form, jit_options={"cffi_extra_compile_args": flags})
    matrix = fem.create_matrix(compiled)
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        fem.assemble_matrix(matrix, compiled)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    """Prints a table in Markdown."""
    import gemcut.dolfinx

    cases = forms()
    theirs = {
        name: min(seconds(form, flags) for flags in FLAG_SETS) for name, form in cases.items()
    }
    gemcut.dolfinx.enable()
    print("| Matrix | With gemcut, ms | With FFCx, ms | Saved |\n|---|--:|--:|--:|")
    for name, form in cases.items():
        ours = seconds(form, ["-O2"])
        saved = 1 - ours / theirs[name]
        print(f"| {name} | {1e3 * ours:.1f} | {1e3 * theirs[name]:.1f} | {saved:.0%} |")


if __name__ == "__main__":
    with_dolfinx.run(main)
