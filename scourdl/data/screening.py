"""Which rows of a table of measurements are left out, and which cells stop the reading."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from scourdl.arrays import Array, Columns, is_missing
from scourdl.data.column_reader import UNREADABLE, leaving_out
from scourdl.data.questions import Remedy, Setting, unit_remedy
from scourdl.data.selection import Selection
from scourdl.formatting import number
from scourdl.io.cells import Defect, defect
from scourdl.io.codes import CODE
from scourdl.io.layout import Sheet
from scourdl.io.numbers import is_numeric
from scourdl.io.text import PLACEHOLDERS, each, fold, numbered, tidy
from scourdl.notes import Note, Severity, concerned, of_severity

_SUMMARY = re.compile(r"mean|average|avg|median|(min|max)(imum)?|s(t|td)?\.? ?d(ev)?|std|count")
_MOST_CODES = 5
_LOST = (Defect.ERROR, Defect.SHORT_ROW)  # any other bad cell holds a value that can be put right
# The typical hole of a table lies within these multiples of its structure's size, by a wide margin.
_SHALLOWEST, _DEEPEST = 0.004, 8.0


def screen(chosen: Selection, columns: Columns, notes: list[Note]) -> list[Note]:
    """Return the reasons for which rows are left out. A bad cell in any other row is refused.

    `notes` are the reader's. Of a row's reasons, the first is the one to name.
    """
    reader, size = chosen.reader, chosen.reader.size
    reasons = _not_measurements(chosen, columns)
    unfiltered = ~concerned(reasons, size)
    if chosen.where:
        wanted = chosen.where.evaluate(columns, size)
        if wanted.dtype != bool:
            raise chosen.where.error("it must be a comparison, such as velocity > 0.3")
        reasons.append(Note("filtered_out", ~wanted))
    reasons += [replace(note, code="not_measured") for note in notes if note.code == "missing"]
    for fault in reader.faults:  # compilers of tables write 0 for what was not measured
        if fault.code not in UNREADABLE and columns[fault.quantity].dtype == float:
            zero = fault.rows & (columns[fault.quantity] == 0)
            reasons.append(replace(fault, code="zero_for_missing", rows=zero))
    kept = ~concerned(reasons, size)
    for fault in reader.faults:
        # A cell that the filter could not read may belong to a row that was wanted.
        filters = chosen.where and fault.quantity in chosen.where.names and fault.code in UNREADABLE
        if len(bad := np.flatnonzero(fault.rows & (unfiltered if filters else kept))):
            _ask_about(chosen, fault, bad)
    others = [note for note in notes if note not in reader.faults and note.code != "missing"]
    moved = chosen.problem.at_rest(columns) & (columns[chosen.target] > 0)
    return [*reasons, *of_severity(others, Severity.FAULT), Note("scour_at_rest", moved)]


def _not_measurements(chosen: Selection, columns: Columns) -> list[Note]:
    """Return the notes on rows that sum others up, hold no values or wait for one."""
    reader, sheet = chosen.reader, chosen.reader.sheet
    totals = np.zeros(reader.size, bool)
    totals[-1] = _ends_in_sums(reader.values, chosen.target)
    empty = is_missing(columns[chosen.target]) & (len(sheet.headings) > 2)
    read = [cells[empty] for cells in sheet.cells if len(cells)]  # earlier results are emptied
    filled = sum((~pd.isna(cells) & (cells != "")).astype(int) for cells in read)
    empty[empty] = filled <= 1
    notes = [
        Note("summary_row", _summaries(sheet)),
        Note("totals_row", totals),
        Note("empty_row", empty),
    ]
    for fault in reader.faults:
        pending = np.array(fault.rows)
        failed, cells = pending.copy(), fault.values["written"][pending]
        pending[pending] = each(lambda cell: fold(cell) in PLACEHOLDERS, cells, bool)
        failed[failed] = each(lambda cell: defect(cell) in _LOST, cells, bool)
        notes += [Note("pending_value", pending, fault.quantity), fault.on(failed)]
    return notes


def check_target_size(chosen: Selection, columns: Columns) -> None:
    """Refuse depths of scour that are out of all proportion, as centimetres read as metres are."""
    target = columns[chosen.target]
    if not chosen.problem.anchored or chosen.target in chosen.trusted or not (target > 0).any():
        return
    with np.errstate(all="ignore"):
        ratio = np.nanmedian((target / chosen.problem.scale(columns))[target > 0])
    if ratio < _SHALLOWEST or ratio > _DEEPEST:
        header = chosen.reader.columns[chosen.target].header
        remedies = [unit_remedy(chosen.target, "m")] if chosen.target in chosen.known else []
        chosen.questions.ask(
            f"the holes in {header!r} are typically {number(ratio, 2)} times as deep as the "
            "structure is large, so a unit is most likely wrong",
            *remedies,
            [Setting("data.trust", chosen.target), "if they really are"],
        )


def falls(depths: Array) -> bool:
    """Return whether all of a run's early depths exceed all its late ones, as a bed's levels do."""
    early, late = depths[: max(2, len(depths) // 4)], depths[len(depths) // 2 :]
    return bool(early.min() > late.max())


def check_growth(chosen: Selection, columns: Columns, runs: Array | None) -> None:
    """Refuse readings in time if the depths fall in most runs, as those of a point gauge do."""
    clock = chosen.problem.clock
    if not clock or runs is None or chosen.target in chosen.trusted:
        return
    in_order = np.argsort(columns[clock], kind="stable")
    by_run = pd.Series(columns[chosen.target][in_order]).groupby(runs[in_order])
    falling = [falls(depths.to_numpy()) for _, depths in by_run if len(depths) > 4]
    if 2 * sum(falling) > len(falling):
        header = chosen.reader.columns[chosen.target].header
        chosen.questions.ask(
            f"in {chosen.sheet.name}, {header!r} falls with time, so it most likely holds levels "
            "of the bed; count the depths downward from the first level",
            [Setting("data.trust", chosen.target), "if the holes really fill"],
        )


def _ask_about(chosen: Selection, fault: Note, bad: Array) -> None:
    """Name a column's first bad cell, with the settings that would let the table be read."""
    reader, sheet, name = chosen.reader, chosen.reader.sheet, fault.quantity
    first, others = fault.at(int(bad[0])), sheet.rows[bad[1:]].tolist()
    cause = first.values.get("cause")
    codes = list(dict.fromkeys(map(tidy, pd.unique(fault.values["written"][bad]))))
    # A number that is merely ambiguous must be put right, not thrown away.
    doubtful = fault.code in UNREADABLE and cause != CODE and any(map(is_numeric, codes))
    remedies: list[Remedy] = []
    if name in reader.headings and cause not in (Defect.UNCALCULATED.value, Defect.FORMAT.value):
        if len(codes) <= _MOST_CODES and not doubtful:
            remedies.append(
                [*(Setting("data.missing", c) for c in codes), "if it marks a missing value"]
            )
        if cause == CODE:
            remedies.append([Setting("data.trust", reader.spelled(name)), "if it is a measurement"])
        elif quantity := chosen.quantities.get(name):
            remedies += leaving_out(quantity)
        elif others and name != chosen.target:
            text = Setting(f"data.units.{reader.spelled(name)}", "text")
            remedies.append([text, "if the column holds categories"])
    # The cell is named by its place, where a list names it by its quantity.
    place = f"{sheet.name}, {sheet.place(sheet.rows[bad[0]])}, {first.values['place']}"
    line = reader.wording.phrase(replace(first, values={**first.values, "where": place}))
    if others:
        line += f" (see also {numbered('row', others, 5)})"
    reader.questions.ask(line, *remedies, field=name)


def _summaries(sheet: Sheet) -> Array:
    """Return the closing rows that are labelled as a mean, a maximum or the like."""
    found = np.zeros(len(sheet.rows), bool)
    for cells in sheet.cells:
        if len(cells) > 2 and _SUMMARY.fullmatch(fold(cells[-1])):
            labelled = each(lambda cell: bool(_SUMMARY.fullmatch(fold(cell))), cells, bool)
            start = int(labelled.argmax())
            if labelled[start:].all() and start > len(set(cells[start:])) == len(cells) - start:
                found |= labelled
    return found


def _ends_in_sums(read: dict[str, Array], target: str) -> bool:
    """Return whether the last row adds up the target and an input, though no label says so."""
    sums = [
        name
        for name, values in read.items()
        if values.dtype == float
        and np.count_nonzero(values[:-1] > 0) > 2
        and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3, atol=0)
    ]
    return target in sums and len(sums) > 1
