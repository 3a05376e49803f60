"""The one record of a remark, and what is done with lists of them."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from string import Formatter
from typing import Any, NamedTuple

import numpy as np

from scourdl.arrays import Array
from scourdl.notes.catalogue import CATALOGUE, Severity


class Measure(NamedTuple):
    """A figure in SI, which a text gives in the user's units."""

    value: float | None  # None stands for the unit alone
    dimension: str = "length"  # as `Units` knows it


@dataclass(frozen=True, eq=False)
class Note:
    """A remark on some rows, or on a whole table.

    Parameters
    ----------
    code
        Its key in the catalogue, which holds its severity and its text.
    rows
        A mask of the rows that it concerns. True stands for all of them.
    quantity
        The input that it is about. A form shows a fault beside that field.
    values
        What its text has places for. An array gives each row a value of its own.
    source
        The equation that it is about, once it stands among those of others.

    Examples
    --------
    >>> print(Note("needs", quantity="debris_thickness", values={"dependent": "debris_width"}))
    debris_width needs debris_thickness
    """

    code: str
    rows: Array | bool = True
    quantity: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    source: str = ""

    def __post_init__(self) -> None:
        if self.code not in CATALOGUE:
            raise KeyError(f"the catalogue of notes has no text for {self.code!r}")

    def __str__(self) -> str:
        from scourdl.notes.wording import Wording

        return Wording().phrase(self)

    @property
    def severity(self) -> Severity:
        """What it means for its rows."""
        return CATALOGUE[self.code].severity

    @property
    def names(self) -> set[str]:
        """The quantities and equations that its text names."""
        names = {self.quantity}
        for _, place, kind, _ in Formatter().parse(CATALOGUE[self.code].phrase):
            if place and place != "quantity" and place not in self.values:
                names.add(place)
            elif place and kind == "name":
                names.add(self.values[place])
        return names - {""}

    def on(self, rows: Array | bool) -> "Note":
        """Return the note on other rows of its table."""
        return Note(self.code, rows, self.quantity, self.values, self.source)

    def at(self, rows: Array | int) -> "Note":
        """Return the note on a part of its table: on these positions, or on this one row."""

        def part(value: Any) -> Any:
            return value[rows] if isinstance(value, np.ndarray) and value.ndim else value

        values = {name: part(value) for name, value in self.values.items()}
        return Note(self.code, part(self.rows), self.quantity, values, self.source)


def raised(notes: Iterable[Note]) -> list[Note]:
    """Return the notes that concern any row."""
    return [note for note in notes if np.count_nonzero(note.rows)]


def of_severity(notes: Iterable[Note], *severities: Severity) -> list[Note]:
    """Return the notes that have one of these severities."""
    return [note for note in notes if note.severity in severities]


def concerned(notes: Iterable[Note], size: int) -> Array:
    """Return which of `size` rows have any of the notes."""
    rows = np.zeros(size, bool)
    for note in notes:
        rows |= note.rows
    return rows


def restricted(notes: Iterable[Note], rows: Array | bool) -> list[Note]:
    """Return the notes, each on only those of its rows that the mask has."""
    return [note.on(note.rows & rows) for note in notes]


def on_rows(notes: Iterable[Note], rows: Array | int) -> list[Note]:
    """Return the notes that concern a part of a table, as notes of that part."""
    return raised(note.at(rows) for note in notes)


def within(notes: Iterable[Note], at: Array, size: int) -> list[Note]:
    """Return the notes of a part, which lies at these positions, as notes of the whole table."""

    def whole(part: Array, elsewhere: object) -> Array:
        values = np.full(size, elsewhere, part.dtype)
        values[at] = part
        return values

    return [
        replace(
            note,
            rows=whole(np.asarray(note.rows), False),
            values={
                name: whole(value.astype(object), "") if isinstance(value, np.ndarray) else value
                for name, value in note.values.items()
            },
        )
        for note in raised(notes)
    ]


def merged(notes: Iterable[Note]) -> list[Note]:
    """Return each note once, with the rows that any of its copies concerns."""
    found: dict[Hashable, Note] = {}
    for note in notes:
        values = [id(x) if isinstance(x, np.ndarray) else x for x in note.values.values()]
        key = (note.code, note.quantity, note.source, *values)
        found[key] = note.on(note.rows | found[key].rows) if key in found else note
    return list(found.values())
