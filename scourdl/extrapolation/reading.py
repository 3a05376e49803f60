"""A table of readings as runs, each with its times, its depths and its conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scourdl.arrays import Array
from scourdl.data import contents, roles
from scourdl.data.evidence import Evidence, evidence, words_of
from scourdl.data.matching import layout_notes, recognised
from scourdl.data.questions import Questions
from scourdl.data.results import without_simulated_mark
from scourdl.data.screening import screen
from scourdl.data.selection import Selection
from scourdl.data.table import Column, Reading
from scourdl.data.training import checked_reading
from scourdl.data.vocabulary import WORDS
from scourdl.errors import InputError, hint
from scourdl.extrapolation.conditions import conditions_of
from scourdl.extrapolation.numbering import label_columns, numbered_runs
from scourdl.io.headers import Heading, find, fitting, spelling
from scourdl.io.layout import Source, open_sheet
from scourdl.io.numbers import read_numbers
from scourdl.io.runs import LAYOUT
from scourdl.io.sheet import Sheet
from scourdl.io.text import listed
from scourdl.notes import Note, Severity, Wording, of_severity, on_rows
from scourdl.problems import PROBLEMS, problem_named
from scourdl.problems.base import Problem, Quantity
from scourdl.problems.over_time import TIME
from scourdl.problems.quantities import SCOUR_DEPTH

MOST_RUNS = 10_000


@dataclass(frozen=True)
class Run:
    """One run's readings, in order of time and in the table's own units."""

    name: str
    time: Array
    depth: Array
    rows: Array  # as `Sheet.rows` numbers them


@dataclass(frozen=True)
class Readings:
    """The runs of a table."""

    name: str
    runs: list[Run]
    time: Column
    depth: Column
    conditions: pd.DataFrame  # a row for each run
    sheet: Sheet
    left_out: dict[str, str]  # a row's place: the reason
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    simulated: bool = False


def read_runs(source: Source, **settings: Any) -> Readings:
    """Read runs in time from a file or a DataFrame, by the `data` settings of `read_table`."""
    reading = checked_reading(settings)
    problem = _problem(reading)
    known = problem.with_target or (TIME, SCOUR_DEPTH)
    names = [name for name in (reading.target, *reading.columns.values()) if name]

    def score(row: Sequence[Heading]) -> int:
        return len(recognised(row, known)) + sum(bool(fitting(row, name)) for name in names)

    sheet = open_sheet(source, reading.sheet, score, 2, runs=True)
    sheet, simulated = without_simulated_mark(sheet)
    name = "table" if isinstance(source, pd.DataFrame) else Path(source).stem
    lists = {f"data.{key}": getattr(reading, key) for key in ("drop", "missing", "trust")}
    with Questions(lists) as questions:
        questions.ask_which_sheet(sheet)
        if not problem.clock:
            reading = _as_generic(sheet, reading)
        readings = _readings(name, Selection(sheet, problem, reading, questions))
    return replace(readings, simulated=simulated)


def _problem(reading: Reading) -> Problem:
    for key in ("features", "equations", "fold"):
        if getattr(reading, key):
            raise InputError(f"data.{key} would have no effect: no model is trained")
    problem = problem_named(reading.problem or "generic")
    timed = " or ".join(hint("data.problem", p.name) for p in PROBLEMS.values() if p.clock)
    if problem.target and not problem.clock:
        raise InputError(f"{problem.name} has no readings in time; use {timed}, or no problem")
    if not problem.clock and (reading.fill or reading.columns.keys() - {"time", "scour_depth"}):
        raise InputError(f"only time and scour_depth are known without a problem; add {timed}")
    return problem


def _as_generic(sheet: Sheet, reading: Reading) -> Reading:
    """Return the settings that read the depths as a target, and the times as its first input."""
    dropped = [heading for name in reading.drop for heading in fitting(sheet.headings, name)]
    free = [heading for heading in sheet.headings if heading not in dropped]
    named = dict(reading.columns) | ({"scour_depth": reading.target} if reading.target else {})
    for quantity in (TIME, SCOUR_DEPTH):
        if quantity.name in reading.derive:
            named.setdefault(quantity.name, quantity.name)
        elif not named.get(quantity.name):
            taken = [heading for name in named.values() for heading in fitting(free, name)]
            others = [heading for heading in free if heading not in taken]
            named[quantity.name] = spelling(sheet.headings, _column(sheet, others, quantity))
    units = {named.get(name, name): unit for name, unit in reading.units.items()}
    conditions = [name for name in reading.units if name not in (*named, *named.values())]
    features = (named["time"], *conditions)
    return replace(reading, target=named["scour_depth"], features=features, columns={}, units=units)


def _column(sheet: Sheet, headings: list[Heading], quantity: Quantity) -> Heading:
    """Return the column that is named as the times or the depths, or the only one that could be."""
    labels = roles.run_candidates(headings)
    changing = [h for h in headings if h not in labels and _changes(sheet.cells[h.position])]
    best = max((evidence(heading, quantity) for heading in headings), default=Evidence.NONE)
    if best >= Evidence.FLAWED:
        found = [heading for heading in headings if evidence(heading, quantity) == best]
    else:
        found = [h for h in changing if roles.is_time(h) == (quantity is TIME)]
        if quantity is SCOUR_DEPTH and len(found) == 1:
            _refuse_levels(sheet, found[0])
    if len(found) == 1:
        return found[0]
    missing = f"{sheet.name} does not say which column holds the {quantity.label}"
    offers = found or [h for h in changing if evidence(h, SCOUR_DEPTH) < Evidence.FLAWED]
    if not offers:
        raise InputError(f"{missing}; {LAYOUT}")
    key = f"data.columns.{quantity.name}"
    options = " or ".join(hint(key, spelling(sheet.headings, heading)) for heading in offers[:5])
    if quantity is SCOUR_DEPTH and len(found) > 1:
        options += ", or head them Run 1, Run 2 and so on if each is a run"
    raise InputError(f"{missing}; add {options}")


def _refuse_levels(sheet: Sheet, heading: Heading) -> None:
    """A gauge counts from a zero of its own, and the laws would follow its readings as well."""
    first = read_numbers(sheet.cells[heading.position][:1], sheet.mark).values[0]
    if first != 0 and {*words_of(heading.text)} & {*WORDS["levels"]}:
        named = hint("data.columns.scour_depth", spelling(sheet.headings, heading))
        raise InputError(
            f"{sheet.name}: {heading.place} may not count from the first bed level; add {named} "
            "if it does, or else compute the depths with data.derive.scour_depth"
        )


def _changes(cells: Array) -> bool:
    """Return whether a column holds numbers that change from row to row, as no condition does."""
    first = cells[:20]
    changes = int(np.count_nonzero(first[1:] != first[:-1]))
    return 5 * changes >= len(first) and contents.holds_numbers(contents.sample(cells), "")


def _readings(name: str, chosen: Selection) -> Readings:
    reader, sheet, problem = chosen.reader, chosen.sheet, chosen.problem
    clock = problem.clock or _clock(chosen)
    if reader.columns[clock].text:
        raise InputError(
            f"{sheet.name}: {reader.columns[clock].header!r} must hold the time since the flow "
            "began, and no date or time of day; add data.units.time=h if it holds that as h:mm:ss"
        )
    if not problem.clock:
        _refuse_scaled(sheet, [reader.headings.get(name) for name in (clock, chosen.target)])
    columns, wording = reader.completed(), reader.wording
    # A final depth needs no conditions, so a run that lacks one keeps its readings.
    row_notes = reader.check(columns, sorted({clock, chosen.target}))
    reasons = wording.first(screen(chosen, columns, row_notes), reader.size)
    reasons[(reasons == "") & (columns[clock] < 0)] = "before the start of the flow"
    keep, unused = np.flatnonzero(reasons == ""), reasons != ""
    left_out = sheet.skipped | dict(zip(sheet.rows[unused], reasons[unused], strict=True))
    if not len(keep):
        raise InputError(
            f"{sheet.name} has no usable row ({sheet.place(sheet.rows[0])}: {reasons[0]})"
        )

    time, depth = (columns[n][keep] / reader.columns[n].factor for n in (clock, chosen.target))
    labels = label_columns(chosen)
    used = {reader.headings.get(clock), reader.headings.get(chosen.target), *labels[:1]}
    others = [heading for heading in sheet.headings if heading not in used]
    numbers, names = numbered_runs(chosen, keep, time, labels, others)
    if len(names) > MOST_RUNS:
        raise InputError(
            f"{sheet.name} is beyond the limit of {MOST_RUNS:,} runs; split it, or name the "
            "column that tells the runs apart with data.group"
        )
    order = np.lexsort((time, numbers))
    of_runs = np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)
    runs = [
        Run(run_name, time[rows], depth[rows], sheet.rows[keep[rows]])
        for run_name, rows in zip(names, of_runs, strict=True)
    ]
    notes = [*layout_notes(sheet), *(n for n in reader.notes if n.code != "other_columns")]
    conditions, unsteady = conditions_of(chosen, others, keep, numbers)
    remarks = wording.sentences(of_severity(notes, Severity.REMARK))
    warnings = wording.sentences(of_severity(notes, Severity.WARNING))
    warnings += _doubts(on_rows(row_notes, keep[[rows[0] for rows in of_runs]]), names, wording)
    if not problem.clock:
        times, depths = reader.columns[clock].header, reader.columns[chosen.target].header
        remarks.append(f"Read the times from {times!r} and the depths from {depths!r}.")
    if unsteady:
        remarks.append(
            f"Left out of the conditions where it changes during a run: {listed(unsteady, 20)}."
        )
    return Readings(
        name,
        runs,
        reader.columns[clock],
        reader.columns[chosen.target],
        conditions,
        sheet,
        {sheet.place(row): reason for row, reason in sorted(left_out.items())},
        tuple(remarks),
        tuple(warnings),
    )


def _refuse_scaled(sheet: Sheet, headings: list[Heading | None]) -> None:
    """The results are headed by a unit alone, which would misstate numbers that are scaled."""
    for heading in headings:
        if heading and heading.scale:
            raise InputError(
                f"{sheet.name}: {heading.place} is scaled ({heading.scale}); head it with the "
                "unit that its numbers are in, such as cm"
            )


def _clock(chosen: Selection) -> str:
    """Return the name under which the times were read, where there is no problem."""
    wanted = (chosen.reading.features or ("",))[0]
    if wanted in chosen.derived:
        return wanted
    heading = find(chosen.headings, wanted, "data.columns.time")
    return next(name for name, own in chosen.reader.headings.items() if own == heading)


def _doubts(notes: list[Note], names: list[str], wording: Wording) -> list[str]:
    """Return a sentence on each doubtful condition. The notes have a row for each run."""
    sentences = []
    for doubt in of_severity(notes, Severity.DOUBT):
        runs = np.flatnonzero(doubt.rows)
        phrase = wording.phrase(doubt.at(int(runs[0])))
        sentences.append(f"Check run {listed([names[at] for at in runs])}: {phrase}.")
    return sentences
