"""Opening a table of bridges or a HEC-RAS plan as drafts, and saving drafts as a table.

Both go through the readers of `scourdl bridge`, so a cell means the same in a file and in the form.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scourdl.app.draft import LABEL_NAMES, Cells, Draft, draft_of, input_labels
from scourdl.arrays import Array, is_missing
from scourdl.bridges import KINDS, example_table, labels
from scourdl.bridges.columns import NOTE, SURVEY_KINDS, WARNING, column_names
from scourdl.bridges.reading import elements_of, open_bridges
from scourdl.bridges.shared_columns import SharedColumns
from scourdl.commands.bridge import is_plan
from scourdl.data import Reading
from scourdl.data.column_reader import ColumnReader
from scourdl.data.questions import Questions
from scourdl.data.reader import typed_sheet
from scourdl.errors import InputError
from scourdl.io.headers import Heading
from scourdl.io.sheet import Sheet, from_frame
from scourdl.io.text import each, fold, tidy
from scourdl.notes import Severity, Wording, concerned, of_severity
from scourdl.problems.base import Quantity

MOST_ROWS = 10_000
UNREADABLE = " (unreadable)"  # after a bad cell, so that it can never be read as something else


@dataclass(frozen=True)
class Opened:
    """A file's bridges, and what is to be said of how it was read."""

    bridges: list[Draft]
    notes: list[str]


def open_file(path: Path, keys: Mapping[str, Any], approach: Sequence[str] = ()) -> Opened:
    """Open a table or a plan. `keys` are the answers to the menus about a table.

    `approach` has the river stations of any approach sections that the engineer has chosen.
    """
    if is_plan(path):
        from scourdl.bridges import hecras  # only a plan needs h5py

        sheet = replace(from_frame(hecras.read_plan(path, approach).table), name=path.name)
    else:
        sheet = open_bridges(path, keys["sheet"])
    return _opened(sheet, Reading(columns=keys["columns"], units=keys["units"]))


@cache
def example() -> Draft:
    """Return the first bridge of the example table."""
    return _opened(from_frame(example_table()), Reading()).bridges[0]


def sheet_of(rows: Sequence[Cells], listed: Iterable[str]) -> tuple[Sheet, Reading]:
    """Return typed rows as a sheet, and how to read it. `listed` columns may be empty."""
    if len(rows) > MOST_ROWS:
        raise InputError(f"The form holds {MOST_ROWS:,} zones and foundations, over all floods.")
    filled = [name for row in rows for name, text in row.items() if text]
    names = dict.fromkeys([*LABEL_NAMES, *listed, *filled])
    cells = {name: [row.get(name, "").strip() for row in rows] for name in names}
    own = {name: name for name in names if name in column_names()}
    return typed_sheet("the form", cells), Reading(columns=own)


def table_of(drafts: Sequence[Draft]) -> pd.DataFrame:
    """Return the table of bridges, with a column's unit in its header if all its cells share it."""
    datums = {name: datum for draft in drafts for name, datum in draft.columns.items()}
    rows = [cells for draft in drafts for _, cells in draft.rows()]
    # Every bridge carries the notes on the whole table. At a file's end they would be a footnote.
    notes = {tuple(row.items()): row for row in rows if row["kind"] in (NOTE, WARNING)}
    rows = [*notes.values(), *(row for row in rows if row["kind"] not in (NOTE, WARNING))]
    if not rows:
        raise InputError("There is nothing to save yet. Add a zone or a foundation.")
    # The columns that are carried along unread stay as they are.
    inputs = [{name: row[name] for name in row if name in column_names()} for row in rows]
    read = _cells(*sheet_of(inputs, datums.keys() & column_names()))[0]
    names = [name for name in column_names() if name in datums or name in read]
    others = [*datums, *(name for row in rows for name in row)]
    table = {}
    for name in dict.fromkeys([*names, *others]):
        texts = list(read[name]) if name in read else [row.get(name, "") for row in rows]
        if name in column_names() and name not in LABEL_NAMES:
            header, cells = _as_numbers(name, texts, datums.get(name, ""))
            table[header] = cells
        else:
            table[name] = list(texts)
    return pd.DataFrame(table, dtype=object)


def _as_numbers(name: str, texts: list[str], datum: str) -> tuple[str, list[object]]:
    cells: list[object] = list(texts)
    unit = None
    for at, text in enumerate(texts):
        figure, _, own = text.partition(" ")
        if not text.endswith(UNREADABLE) and unit in (None, own):
            with suppress(ValueError):  # a category, or a blank
                cells[at], unit = float(figure), own
    return (f"{name} [{f'{unit} {datum}'.strip()}]" if unit else name), cells


def _opened(sheet: Sheet, reading: Reading) -> Opened:
    if len(sheet.rows) > MOST_ROWS:
        raise InputError(
            f"{sheet.name} is too long for the form, which opens {MOST_ROWS:,} rows. "
            "Ask for its answers as a file."
        )
    elements = elements_of(sheet, reading)  # it asks about whatever the headers leave open
    columns, datums = _cells(sheet, reading)
    rows = [dict(zip(columns, texts, strict=True)) for texts in zip(*columns.values(), strict=True)]
    for note in of_severity(elements.notes, Severity.FAULT):
        if note.quantity == "bridge":  # no bridge would be known to lack this row
            place = sheet.place(elements.rows[np.argmax(note.rows)])
            raise InputError(f"{sheet.name}, {place}: write the bridge's name in every row.")
    bridge = labels.numbered(columns, "bridge")
    named = columns["bridge"] != ""
    general = [rows[at] for at in np.flatnonzero(~named & named.any())]
    drafts = []
    for number in dict.fromkeys(bridge[named] if named.any() else bridge):
        draft = draft_of([*(rows[at] for at in np.flatnonzero(bridge == number)), *general])
        draft.columns = datums
        draft.declined = [name for name, header in reading.columns.items() if not header]
        drafts.append(draft)
    # The sheet repeats the notes that stand in rows of their own.
    notes = [note for note in elements.table_notes if not note.code.startswith("plan_")]
    return Opened(drafts, Wording(input_labels()).sentences(notes))


def _cells(sheet: Sheet, reading: Reading) -> tuple[dict[str, Array], dict[str, str]]:
    """Return every cell as the form holds it, by column, and each column's datum."""
    questions, size = Questions(), len(sheet.rows)  # the questions have been settled before
    label_columns = labels.locate(sheet, reading.columns, questions)
    columns = dict(labels.read(sheet, label_columns)[0])
    folded = each(fold, columns["kind"])
    columns["kind"] = np.where(np.isin(folded, SURVEY_KINDS), folded, columns["kind"])
    headings = [heading for heading in sheet.headings if heading not in label_columns.values()]
    at = {kind: np.flatnonzero(columns["kind"] == kind) for kind in KINDS}
    at = {kind: rows for kind, rows in at.items() if len(rows)}
    shared = SharedColumns(sheet, headings, at, reading, questions)
    left = {heading: np.ones(size, bool) for heading in headings}
    datums: dict[str, str] = {}
    known: dict[str, Heading] = {}

    def put(name: str, heading: Heading, rows: Array, texts: Array) -> None:
        columns.setdefault(name, np.full(size, "", object))[rows] = texts
        datums[name], left[heading][rows] = heading.datum, False

    for kind, rows in at.items():
        reader = shared.reader(kind)
        known |= reader.known
        for name, heading in reader.known.items():
            put(name, heading, rows, _texts(reader, name))
    # What remains is in rows of other kinds, or in columns that no input is read from.
    for heading in headings:
        rows = np.flatnonzero(left[heading])
        part = sheet.part(rows, sheet.headings)
        texts = each(tidy, part.cells[heading.position])
        quantity = next(iter(shared.meanings[heading].values()), None)
        wanted = quantity is not None and reading.columns.get(quantity.name) != ""
        if quantity and wanted and known.setdefault(quantity.name, heading) == heading:
            unit = reading.units.get(quantity.name) or reading.units.get(heading.text)
            with suppress(InputError):  # without a unit, its cells stay as they are
                texts = _read_apart(part, quantity, heading, unit)
            put(quantity.name, heading, rows, texts)
            continue
        header = f"{heading.address} [{heading.below}]" if heading.below else heading.address
        if (texts != "").any() or len(rows) == size:
            put(
                f"{header} (not read)" if header in column_names() else header, heading, rows, texts
            )
    if not (columns[labels.SOURCE] != "").any():
        del columns[labels.SOURCE]
    return columns, datums


def _read_apart(sheet: Sheet, quantity: Quantity, heading: Heading, unit: str | None) -> Array:
    units = {quantity.name: unit} if unit else {}
    with Questions() as questions:
        reader = ColumnReader(sheet, units, {quantity.name: heading}, questions)
        reader.read_quantity(quantity, heading)
    return _texts(reader, quantity.name)


def _texts(reader: ColumnReader, name: str) -> Array:
    """Return a column that has been read, each number with the column's unit."""
    column, values = reader.columns[name], reader.values[name]
    if column.text:
        texts = values.copy()
    else:
        texts = each(lambda x: f"{x:.12g} {column.unit}".strip(), values / column.factor)
    texts[is_missing(values)] = ""
    faults = [note for note in reader.faults if note.quantity == name]
    bad = concerned(faults, reader.size) & is_missing(values)
    written = reader.cells(reader.headings[name])[bad]
    texts[bad] = [str(cell).removesuffix(UNREADABLE) + UNREADABLE for cell in written]
    return texts
