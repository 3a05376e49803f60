"""The one reader. Tables of measurements, lists, bridges, one site and the form all pass through.

It finds each quantity's column, reads it in SI, and notes what is wrong with each row. What becomes
of a row with a fault is its caller's affair: training leaves it out, a list marks it, and a form
shows the fault beside its field.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from scourdl.arrays import Array, Columns, all_missing, is_missing
from scourdl.data.column_reader import ColumnReader
from scourdl.data.matching import Matching
from scourdl.data.questions import Questions
from scourdl.data.table import Reading
from scourdl.errors import InputError, unknown
from scourdl.io.headers import Heading, find
from scourdl.io.layout import Sheet
from scourdl.io.text import tidy
from scourdl.notes import Measure, Note, Severity, Wording, concerned, raised, restricted
from scourdl.problems.base import Problem, Quantity
from scourdl.problems.open_questions import UNSETTLED, Omissions
from scourdl.units import Units

VAST = 1e12  # in SI; no quantity is so large, and the equations could overflow
SILT = 62e-6  # m; the d50 at which sand ends
_EROSION_TESTS = ("cohesive_critical_velocity", "cohesive_critical_shear", "critical_shear")


class Reader(ColumnReader):
    """Finds and reads the quantities of a sheet. A caller may read or compute more, then `check`.

    Parameters
    ----------
    sheet
        The headers and cells.
    problem
        It completes the quantities, and checks them against each other.
    quantities
        Those to look for: the problem's, with its target or with the columns that a bridge adds.
    reading
        The user's `data` settings. Those on columns, units, fills and missing values act here.
    questions
        Takes whatever cannot be settled without the user.
    others
        Further names that the settings may use, and their columns, which hold no quantity.
    aside, unwanted, spoken_for, remembered
        Columns and quantities that `Matching` is to treat apart.
    """

    def __init__(
        self,
        sheet: Sheet,
        problem: Problem,
        quantities: Sequence[Quantity],
        reading: Reading,
        questions: Questions,
        *,
        others: Mapping[str, Heading] | None = None,
        aside: Collection[Heading] = (),
        unwanted: Collection[str] = (),
        spoken_for: Collection[Heading] = (),
        remembered: Mapping[str, Heading] | None = None,
    ) -> None:
        self.problem, self.quantities = problem, {q.name: q for q in quantities}
        self.matching = Matching(
            sheet,
            problem,
            self.quantities,
            questions,
            reading.columns,
            units=reading.units,
            aside=aside,
            unwanted=unwanted,
            spoken_for=spoken_for,
            remembered=remembered,
        )
        self.known = self.matching.known
        named = {**self.known, **(others or {})}
        # A hint may have given a unit to a quantity that the user has since gone without.
        declined = self.matching.unwanted - {*named, *reading.drop, *reading.derive}
        units = {name: unit for name, unit in reading.units.items() if name not in declined}
        trusted = {
            self.known.get(name) or find(sheet.headings, name, "data.trust")
            for name in reading.trust
            if name not in reading.derive
        }
        super().__init__(sheet, units, named, questions, reading.missing, trusted)
        self.notes += self.matching.notes
        for name, heading in self.known.items():
            self.read_quantity(self.quantities[name], heading)
        self.matching.review(self)
        self.filled = {name: self._fill(name, text) for name, text in reading.fill.items()}

    def _fill(self, name: str, text: str) -> Array:
        """Give a quantity one value wherever it is blank, and return those rows.

        A bad cell is no blank, and keeps its fault.
        """
        inputs = {q.name: q for q in self.quantities.values() if q is not self.problem.target}
        if name not in inputs:
            raise InputError(f"data.fill: {unknown('quantity', name, inputs)}")
        typed = ColumnReader(typed_sheet("data.fill", {name: [tidy(text)]}), {}, {}, Questions())
        typed.read_quantity(inputs[name], typed.sheet.headings[0])
        if typed.faults:
            raise InputError(f"data.fill.{self.wording.phrase(typed.faults[0].at(0))}")
        if is_missing(typed.values[name])[0]:
            raise InputError(f"data.fill.{name} needs a value")
        values = self.values.setdefault(name, all_missing(self.size, inputs[name].is_text))
        blank = is_missing(values) & ~self._spoiled(name)
        values[blank] = typed.values[name][0]
        if name not in self.columns or not self.columns[name].unit:
            self.columns[name] = typed.columns[name]
        if blank.any():
            self.notes.append(Note("filled", True, name, {"value": tidy(text)}))
        return blank

    @property
    def fills_taken(self) -> list[str]:
        """The names in `data.fill` whose value some row took."""
        return [name for name, rows in self.filled.items() if rows.any()]

    def _spoiled(self, name: str) -> Array:
        return concerned([note for note in self.faults if note.quantity == name], self.size)

    @property
    def wording(self) -> Wording:
        """How notes are put to this table's author: in the units of its first length."""
        lengths = [q.name for q in self.quantities.values() if q.shown_as == "length"]
        units = Units.like(self.columns[name].unit for name in lengths if name in self.columns)
        return Wording({name: q.label for name, q in self.quantities.items()}, units)

    def completed(self, without: Collection[str] = ()) -> dict[str, Array]:
        """Return what has been read, with every quantity: derived from others, or all missing."""
        values = {name: column for name, column in self.values.items() if name not in without}
        with np.errstate(all="ignore"):  # impossible values are still among them
            return self.problem.complete(values, self.size)

    def require(self, names: Collection[str], columns: Columns | None = None) -> None:
        """Refuse a table that neither has nor implies one of these quantities.

        An input that every row needs for another's sake is required too, if it may be in a column
        that was not read. A caller that derives more than `completed` does gives its `columns`.
        """
        columns, names = columns or self.completed(), list(names)
        if self.matching.has_unread:
            with np.errstate(all="ignore"):
                faults = self.problem.check(columns)
            names += [n.quantity for n in faults if n.code == "needs" and np.all(n.rows)]
        needed = [self.quantities[name] for name in dict.fromkeys(names)]
        needed = [q for q in needed if q.required or q.name not in self.matching.unwanted]
        self.matching.require(needed, columns, self.values)

    def omissions(self, columns: Columns, listed: Collection[str] = ()) -> Omissions:
        """Return the optional inputs that rows leave out. `listed` ones have a column elsewhere."""
        rows = {}
        for name, quantity in self.quantities.items():
            if not quantity.required and name in columns:
                rows[name] = is_missing(columns[name])
                if name in self.values:  # a value may say that there is none of a thing
                    rows[name] &= is_missing(self.values[name])
        # A width that is projected already holds the skew.
        rows.pop(self.matching.included_skew, None)
        return Omissions(rows, frozenset({*self.known, *listed}))

    def check(
        self, columns: Columns, required: Collection[str], own: Sequence[Note] = ()
    ) -> list[Note]:
        """Return every note so far, and then the faults and doubts of each row.

        Parameters
        ----------
        columns
            As `completed` gave them.
        required
            The columns that no row can do without.
        own
            The caller's notes on what it has derived. They come before the problem's.

        Returns
        -------
        list of Note
            Those that concern any row. Of a row's faults, the one to put right first comes first.
        """
        notes = list(self.notes)
        for name in required:
            notes.append(Note("missing", is_missing(columns[name]) & ~self._spoiled(name), name))
        for name, quantity in self.quantities.items():
            if name in self.values and name in columns and not quantity.is_text:
                notes += _check_size(quantity, self.values[name], _is_expected(name, columns))
        with np.errstate(all="ignore"):
            return raised([*notes, *own, *self.problem.check(columns)])


def idle_fills(fill: Collection[str], taken: Collection[str]) -> list[Note]:
    """Return a note on each value of `data.fill` that no row took."""
    return [Note("idle_fill", values={"name": name}) for name in fill if name not in taken]


def marked(columns: Columns, notes: Sequence[Note], size: int) -> list[Note]:
    """Empty the rows that have a fault, in place, and return the notes without doubts of those."""
    faults = [note for note in notes if note.severity is Severity.FAULT]
    bad = concerned(faults, size)
    for values in columns.values():
        values[bad] = "" if values.dtype == object else np.nan
    kept = []
    for note in notes:
        kept += restricted([note], ~bad) if note.severity in UNSETTLED else [note]
    return raised(kept)


def typed_sheet(name: str, cells: Mapping[str, Sequence[str]]) -> Sheet:
    """Return typed texts as a sheet: its headers are names, and each cell carries its own unit."""
    columns = [np.array(texts, object) for texts in cells.values()]
    headings = [Heading(position, header) for position, header in enumerate(cells)]
    rows = np.arange(max(map(len, columns), default=1)) + 1
    return Sheet(name, headings, columns, rows, typed=True)


def _is_expected(name: str, columns: Columns) -> Array:
    """Return the rows that explain an unusual value, as an erosion test does the d50 of a clay."""
    tests = [test for test in _EROSION_TESTS if test in columns] if name == "d50" else []
    expected = np.zeros(len(columns[name]), bool)
    for test in tests:
        expected |= ~is_missing(columns[test]) & (columns[name] < SILT)
    return expected


def _check_size(quantity: Quantity, values: Array, expected: Array) -> list[Note]:
    notes = [Note("too_large", np.abs(values) > VAST, quantity.name)]
    if quantity.usual:
        low, high = (Measure(limit, quantity.shown_as) for limit in quantity.usual)
        limits = {"low": low, "high": high}
        notes.append(Note("unusual", quantity.unusual(values) & ~expected, quantity.name, limits))
    return notes
