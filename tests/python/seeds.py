"""The seeds of the random tests."""

import os


def seeds(usual):
    """`usual` times $GEMCUT_TEST_ROUNDS of them, counting from $GEMCUT_TEST_FIRST_SEED."""
    first = int(os.environ.get("GEMCUT_TEST_FIRST_SEED", "0"))
    return range(first, first + usual * int(os.environ.get("GEMCUT_TEST_ROUNDS", "1")))
