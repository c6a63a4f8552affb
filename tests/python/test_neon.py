"""The output for NEON, cross-compiled and run under qemu."""

import shutil
import subprocess

import numpy as np
import pytest
from cells import random_place
from compare import random_values, tensor_size
from compilers import INCLUDE, gemcut_source, with_gemcut
from descriptors import call, pack
from suite import CASES

COMPILER, EMULATOR = "aarch64-linux-gnu-gcc", "qemu-aarch64"
NAMES = (
    "poisson_p2_tet",
    "elasticity_p1_tet",
    "holzapfel_p2_tet_jacobian",
    "interior_penalty_p2_tet",
    "error_norm_p2_tet",
    "poisson_q3_hex",
)
DRIVER = """
#include <stdio.h>
int main(void) {{
  static {real} A[{size}], w[] = {{{w}}}, c[] = {{{c}}}, x[] = {{{x}}};
  const int entities[] = {{{entities}}};
  const uint8_t permutations[] = {{{permutations}}};
  const ufcx_integral* integral = form_case_0_a->form_integrals[0];
  integral->tabulate_tensor_{scalar_type}(A, w, c, x, entities, permutations, 0);
  return fwrite(A, sizeof A, 1, stdout) != 1;
}}
"""


@pytest.mark.slow
@pytest.mark.skipif(
    not (shutil.which(COMPILER) and shutil.which(EMULATOR)), reason="no cross tools"
)
@pytest.mark.parametrize(("real", "scalar_type"), [("double", "float64"), ("float", "float32")])
@pytest.mark.parametrize("name", NAMES)
def test_neon_code_agrees_with_the_host(name, real, scalar_type, tmp_path):
    form, rng = CASES[name](), np.random.default_rng(0)
    (descriptor,) = with_gemcut([form], arch="iso")
    (((kind, _, entity_cell), integral),) = descriptor.table()
    sides = 2 if kind == "interior_facet" else 1
    x, entities, permutations = random_place(form.ufl_domain(), kind, entity_cell, sides == 2, rng)
    dofs, c = random_values(form, sides, "float64", (0.02, 0), rng)
    size, w = tensor_size(form, descriptor, sides), pack(descriptor, dofs)
    expected = call(integral, "float64", size, w, c, x, entities, permutations)

    arrays = {"w": w, "c": c, "x": x, "entities": entities, "permutations": permutations}
    lists = {key: ", ".join(map(repr, [*np.ravel(a).tolist(), 0])) for key, a in arrays.items()}
    source = gemcut_source([form], arch="neon", scalar_type=scalar_type)
    source += DRIVER.format(real=real, size=size, scalar_type=scalar_type, **lists)
    command = [COMPILER, "-O2", "-static", INCLUDE, "-x", "c", "-", "-o", tmp_path / "case", "-lm"]
    subprocess.run(command, input=source, text=True, check=True)
    found = np.frombuffer(subprocess.check_output([EMULATOR, tmp_path / "case"]), scalar_type)
    tolerance = 1e-12 if real == "double" else 2e-3
    np.testing.assert_allclose(found, expected, atol=tolerance * np.abs(expected).max(), rtol=0)
