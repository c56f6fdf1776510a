"""What the Action's image runs."""

import os
import sys

from reviewer.action.main import main

if __name__ == "__main__":
    sys.exit(main(os.environ))
