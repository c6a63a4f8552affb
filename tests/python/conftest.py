import compare
import pytest


@pytest.fixture(
    params=[
        "float64",
        *(pytest.param(t, marks=pytest.mark.slow) for t in ("float32", "complex64", "complex128")),
    ]
)
def scalar_type(request):
    return request.param


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"{len(compare.compared)} forms and expressions agree with FFCx")
