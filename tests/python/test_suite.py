"""The models that the benchmarks time, built as users build them."""

import pytest
from compare import assert_like_ffcx
from suite import CASES

QUICK = ("poisson_p2_tet", "navier_stokes_p2_tet_residual", "poisson_q2_quad")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow) for name in CASES]
)
def test_a_model_agrees_with_ffcx(name):
    assert_like_ffcx({name: CASES[name]()}, amplitude=0.02, flags="-O2")


@pytest.mark.parametrize("scalar_type", ["float32", "complex64", "complex128"])
def test_models_agree_with_ffcx_in_other_types(scalar_type):
    names = ("elasticity_p1_tet", "cahn_hilliard_p1_tri_jacobian", "nitsche_p2_tet", *QUICK[2:])
    assert_like_ffcx({name: CASES[name]() for name in names}, scalar_type, 0.02, "-O2")
