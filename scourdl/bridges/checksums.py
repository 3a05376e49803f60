"""Telling the flows that a hydraulic model computed from those that someone has typed or edited.

An imported row's `source` ends with a checksum of its flow. It outlasts saving, the form and a
change of units, and no longer matches once a value has been edited.
"""

import re
import zlib
from collections.abc import Sequence

import numpy as np

from scourdl.arrays import Array
from scourdl.bridges.labels import SOURCE
from scourdl.bridges.reading import Elements
from scourdl.notes import Note, concerned

# The doubts that suspect a slip in copying, and every value that they compare.
COPYING_DOUBTS = ("opening_wider", "narrow_opening", "flow_bypasses", "flow_multiplies", "differ")
SUMMED = (
    *("flow_depth", "velocity", "toe_depth", "toe_velocity"),
    *("upstream_width", "contracted_width", "upstream_discharge", "opening_discharge"),
)
_CHECKSUM = re.compile(r"checksum [0-9a-f]{8}")


def checksum(values: Sequence[float] | Array) -> str:
    """Return the words that vouch for one row's `SUMMED` values, in SI and with NaN for a blank."""
    # Unlike a decimal figure, its logarithm does not fall on the edge between two roundings.
    text = " ".join(f"{value:.6f}" for value in np.log1p(np.abs(values)))
    return f"checksum {zlib.crc32(text.encode()):08x}"


def without_copying_doubts(notes: Sequence[Note], elements: Elements) -> list[Note]:
    """Return the notes, less the doubts of slips on rows whose flow is as it was imported."""
    doubts = [note for note in notes if note.code in COPYING_DOUBTS]
    doubted = concerned(doubts, len(elements.rows))
    values = np.column_stack([elements.spread(name) for name in SUMMED])
    imported = np.zeros(len(doubted), bool)
    for at in np.flatnonzero(doubted):
        stated = _CHECKSUM.search(elements.labels[SOURCE][at])
        imported[at] = stated is not None and stated[0] == checksum(values[at])
    return [
        note.on(note.rows & ~imported) if note.code in COPYING_DOUBTS else note for note in notes
    ]
