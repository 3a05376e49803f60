import sys

from scourdl.cli import main

if __name__ == "__main__":
    sys.exit(main())
