"""Cells as numbers: decimal commas, thousands, feet and inches, and a unit beside the figure."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real

import numpy as np
import pandas as pd

from scourdl.arrays import Array, factorized
from scourdl.io.cells import BadCell, Defect, Measure, defect
from scourdl.io.text import is_missing_cell, tidy
from scourdl.io.units import standard

_FIGURE = re.compile(
    r"(?P<sign>[-+]?) ?(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)"
    r"(?P<power>[eE][-+]?\d+)?(?P<minus>-?) ?(?P<unit>(?:[^\W\d]|[°%]).{0,19})?"
)
# Meant as a number, though perhaps not readable as one: <0.5, (1.2), 3 ft.
_NUMERIC = re.compile(
    r"\s*[<>~≈(]?\s*[-+−]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?[-)*?]?(\s?\S{1,8})?\s*"
)
# As on a drawing: 5'-6 1/2". Inches need their mark, or else 1'234 would be a length.
_FEET_AND_INCHES = re.compile(
    r"""(?P<sign>-?)(?:(?P<feet>\d{1,6}(?:\.\d+)?)\ ?(?:['’′]|ft(?=[ -]*\d)))?
    (?:(?(feet)[ -]*)(?P<inches>\d{1,4}(?:\.\d+)?)(?:[ -](?P<over>\d\d?)/(?P<under>[1-9]\d?))?
    \ ?(?:["”]|['’′]{2}|(?(feet)in\.?|(?!))))?""",
    re.VERBOSE,
)
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_WRITTEN = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
_DATE = re.compile(r"(\d{1,4}([-/.])\d{1,2}\2\d{1,4}|\d{1,2}[ -][^\W\d]{3,9}([ -]\d+)?)([ T].*)?")
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?: ?(h|min))?")
_SAMPLE = 2000
_TYPES = np.frompyfunc(type, 1, 1)
SIXTIETHS = ":"  # stands for the unit of a cell such as 1:30, which may be hours or minutes
_THOUSANDS_UNITS = ("ft", "ft^3/s")  # where these are used, a comma groups thousands
# Tidied, a raised digit would join the figure: 10³ would be 103, and a footnote's 1.5¹ be 1.51.
_RAISED_DIGIT = re.compile(r"(?:^\s*|[\d.,] ?)[⁺⁻]?[⁰¹²³⁴-⁹₀-₉]")
_RAISED_ZERO = re.compile(r"(?<=\d) ?⁰\s*$")  # typed for a degree sign


@dataclass(frozen=True)
class Numbers:
    """A column's distinct cells as numbers. `codes` gives each row's place among them."""

    codes: Array
    cells: Array
    values: Array
    units: Array  # what was typed after the figure
    faults: Array  # why a cell is no number; "" for a number or a missing value
    inferred: str = ""  # a cell such as 1,234 that only the other columns show to be thousands


def is_numeric(cell: object) -> bool:
    """Return whether a cell was meant as a number."""
    if isinstance(cell, str):
        return _NUMERIC.fullmatch(cell) is not None or _feet(cell.strip()) is not None
    if isinstance(cell, BadCell):
        return cell.defect in (Defect.UNCALCULATED, Defect.FORMAT)
    if isinstance(cell, Measure | datetime.timedelta):
        return True
    return isinstance(cell, int | float | np.number) and not isinstance(cell, bool) and cell == cell


def is_date(cell: object) -> bool:
    """Return whether a cell is a date or a time on the clock."""
    kinds = datetime.date | datetime.time | np.datetime64
    return isinstance(cell, kinds) or (isinstance(cell, str) and bool(_DATE.fullmatch(tidy(cell))))


def is_clock(cell: object) -> bool:
    """Return whether a cell reads like a clock, which may show the time of day or a duration."""
    return isinstance(cell, datetime.time) or bool(_CLOCK.fullmatch(tidy(cell)))


def _duration(cell: object) -> tuple[float, str] | None:
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds() / 3600, "h"
    if not (clock := _CLOCK.fullmatch(tidy(cell))):
        return None
    value = int(clock[1]) + int(clock[2]) / 60 + float((clock[3] or "0").replace(",", ".")) / 3600
    return value, "h" if clock[3] else clock[4] or SIXTIETHS


def _feet(text: str) -> float | None:
    """Return a length that is written in feet and inches, in feet."""
    if not (found := _FEET_AND_INCHES.fullmatch(text)) or not (found["feet"] or found["inches"]):
        return None
    fraction = int(found["over"] or 0) / int(found["under"] or 1)
    inches = float(found["inches"] or 0) + fraction
    if fraction >= 1 or (found["feet"] and inches >= 12):
        return None
    return (float(found["feet"] or 0) + inches / 12) * (-1 if found["sign"] else 1)


@lru_cache(maxsize=256, typed=True)  # a cell is asked for its decimal mark, and then for its value
def number_parts(cell: object) -> re.Match[str] | None:
    """Return the parts of a typed number: sign, digits, power, minus and unit."""
    if isinstance(cell, str) and not cell.isascii():
        cell = _RAISED_ZERO.sub("°", cell)
        if _RAISED_DIGIT.search(cell):
            return None
    text = re.sub("[−–]", "-", tidy(cell))
    return _FIGURE.fullmatch(text if (feet := _feet(text)) is None else f"{feet:.16e} ft")


def _marks(digits: str) -> list[str]:
    """Return the decimal marks under which the digits make sense."""
    return [mark for mark, pattern in _WRITTEN.items() if pattern.fullmatch(digits)]


def _digits(parts: re.Match[str]) -> str:
    return re.sub("[ '’]", "", parts["digits"])


def decimal_mark(columns: Iterable[Array]) -> str:
    """Return the decimal mark that the cells prove: "" for no proof and "?" for a mixture.

    >>> decimal_mark([np.array(["1,234", "0,5"])]), decimal_mark([np.array(["1,234"])])
    (',', '')
    """
    votes: Counter[str] = Counter()
    for cells in columns:
        for cell in cells[:: len(cells) // _SAMPLE + 1]:
            if isinstance(cell, str) and (parts := number_parts(cell)):
                marks = _marks(_digits(parts))
                votes.update(marks if len(marks) == 1 else [])
    if not votes:
        return ""
    mark, count = votes.most_common(1)[0]
    return mark if count >= 0.8 * votes.total() else "?"


def _parse(cell: object, mark: str, thousands: bool) -> tuple[float, str, str]:
    """Return a cell's value, unit and fault."""
    if isinstance(cell, Measure):
        return cell.value, cell.unit, ""
    if found := defect(cell):
        return np.nan, "", found.value
    if str(cell).startswith("="):
        return np.nan, "", Defect.UNCALCULATED.value
    if is_missing_cell(cell):
        return np.nan, "", ""
    if duration := _duration(cell):
        return *duration, ""
    if is_date(cell) and not (isinstance(cell, str) and re.fullmatch(r"\d+ \D+", cell.strip())):
        return np.nan, "", "is a date, not a number"
    if bracketed := re.fullmatch(r"\(([\d.,]+)\)", tidy(cell)):
        return np.nan, "", f"could be negative or not; write -{bracketed[1]} or {bracketed[1]}"
    parts = number_parts(cell)
    marks = _marks(digits := _digits(parts)) if parts else []
    if not parts or not marks or (parts["sign"] and parts["minus"]):
        return np.nan, "", "is not a number"
    if doubt := _AMBIGUOUS.fullmatch(digits):
        american = mark in ("", ".") and standard(parts["unit"] or "") in _THOUSANDS_UNITS
        if doubt[1] == (mark or ".") or (mark in _WRITTEN and thousands) or american:
            marks = [mark or "."]
        else:
            whole, decimal = digits.replace(doubt[1], ""), digits.replace(",", ".")
            return np.nan, "", f"could be {whole} or {decimal}; write {whole} or {decimal}0"
    plain = digits.replace("," if marks[0] == "." else ".", "").replace(",", ".")
    value = float((parts["sign"] or parts["minus"]) + plain + (parts["power"] or ""))
    return value, parts["unit"] or "", ""


def read_numbers(cells: Array, table_mark: str, unit: str = "") -> Numbers:
    """Read a column as numbers.

    Parameters
    ----------
    cells
        One column of a sheet.
    table_mark
        The table's decimal mark, which holds where the column's own cells show none.
    unit
        The header's unit. Under ft or cfs, a lone 9,500 is thousands.

    Returns
    -------
    Numbers
        Each distinct cell's value and unit as written, or else why it is no number.
    """
    codes, distinct = factorized(cells)
    units, faults = np.full((2, len(distinct)), "", object)
    inferred = ""
    if cells.dtype.kind in "fiu":
        values = distinct.astype(float)
    else:
        mark = decimal_mark([distinct]) or table_mark or ("." if _grouped(distinct) else "")
        values = _plain_numbers(distinct.astype(object), mark)
        rest = np.flatnonzero(np.isnan(values))
        for at in rest:
            values[at], units[at], faults[at] = _parse(distinct[at], mark, thousands=False)
        # 1,234 is thousands only beside other numbers of that size, or if the whole column is so.
        if len(rest := rest[faults[rest] != ""]):
            large, alone = (np.abs(values) >= 100).any(), not (np.abs(values) > 0).any()
            american = mark in ("", ".") and standard(unit) in _THOUSANDS_UNITS
            throughout = alone and len(rest) >= 5 and not american
            if large or throughout or (alone and american):
                mark = "." if american else mark
                for at in rest:
                    values[at], units[at], faults[at] = _parse(distinct[at], mark, thousands=True)
                if throughout and not faults[rest[0]]:
                    inferred = tidy(distinct[rest[0]])
    faults[np.isinf(values)] = "is not a finite number"
    values[np.isinf(values)] = np.nan
    return Numbers(codes, distinct, values, units, faults, inferred)


def _grouped(cells: Array) -> bool:
    """Return whether 9,000 stands beside 600. A format that pads decimals would pad both."""
    sample = [tidy(cell) for cell in cells[:_SAMPLE]]
    forms = r"[1-9]\d{0,2},\d\d0", r"[1-9]\d\d"
    return all(any(re.fullmatch(form, cell) for cell in sample) for form in forms)


def _plain_numbers(cells: Array, mark: str) -> Array:
    """Return the values of the cells that need no thought, and NaN for the others."""
    codes, kinds = factorized(np.asarray(_TYPES(cells)))
    text = np.array([kind is str for kind in kinds], bool)[codes]
    native = np.array([issubclass(kind, Real) and kind is not bool for kind in kinds], bool)[codes]
    ready = np.where(text | native, cells, "")
    if mark in (",", "?"):
        swap = str.maketrans({",": "." if mark == "," else "#", ".": "#"})
        ready[text] = pd.Series(ready[text], dtype=object).str.translate(swap).to_numpy()
    values = np.array(pd.to_numeric(ready, errors="coerce"), dtype=float)
    good = ~np.isnan(values)
    values[good] = ready[good].astype(float)  # to_numeric can be off in the last digit
    return values
