"""`python -m gemcut` is the `gemcut` command."""

import sys

from gemcut.cli import main

sys.exit(main())
