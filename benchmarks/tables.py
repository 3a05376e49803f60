"""The measured benchmark tables, with their frozen folds. See docs/benchmarks.md."""

import os
from itertools import chain
from pathlib import Path

import scourdl

FOLDER = Path(os.environ.get("SCOURDL_DATA", Path(__file__).parents[2] / "shared" / "data"))
PROBLEMS = {
    "pier_lab": "pier",
    "pier_field": "pier",
    "contraction_lab": "contraction",
    "abutment_lab": "abutment",
}


def path(name):
    return FOLDER / "benchmark" / f"{name}.csv"


def read(name):
    return scourdl.read_table(path(name), problem=PROBLEMS[name], fold="fold")


def markdown(headings, rows):
    for row in chain([headings, ["---"] * len(headings)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
