"""The same as `scourdl train`."""

import sys

from scourdl.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
