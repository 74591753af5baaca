"""`python -m jiexi`"""

import sys

from jiexi.cli import main

if __name__ == "__main__":
    sys.exit(main())
