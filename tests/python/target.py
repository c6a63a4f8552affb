"""Where the tests with the mark `target` run their kernels."""

import os

TARGET = os.environ.get("GEMCUT_TEST_TARGET", "host")
