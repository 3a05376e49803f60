"""The same as `scourdl describe`."""

import sys

from scourdl.cli import main

if __name__ == "__main__":
    sys.exit(main(["describe", *sys.argv[1:]]))
