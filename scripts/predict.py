"""The same as `scourdl predict`."""

import sys

from scourdl.cli import main

if __name__ == "__main__":
    sys.exit(main(["predict", *sys.argv[1:]]))
