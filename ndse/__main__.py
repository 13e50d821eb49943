"""`python -m ndse`."""

import sys

from ndse.cli import main

if __name__ == "__main__":
    sys.exit(main())
