"""Reading the sites to predict for, as the model's own table was read. A bad row is marked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from scourdl.arrays import all_missing, frame, is_missing
from scourdl.data.conditions import statements
from scourdl.data.derived import in_si
from scourdl.data.matching import layout_notes, read_note, recognised, unread_note
from scourdl.data.model_columns import ModelColumns, locate, other_columns
from scourdl.data.questions import FieldError, Questions
from scourdl.data.reader import Reader, idle_fills, marked, typed_sheet
from scourdl.data.results import without_results
from scourdl.data.table import Reading, Schema, Sites
from scourdl.errors import InputError, unknown
from scourdl.io.headers import Heading, fitting, plain_name
from scourdl.io.layout import Sheet, SheetChoice, Source, open_sheet
from scourdl.io.text import key, tidy
from scourdl.notes import Note, Severity, concerned, of_severity
from scourdl.problems import problem_named

MOST_SKIPPED = 10  # rows that are named as no sites


def blank_schema(problem: str) -> Schema:
    """Return the schema for a problem's equations alone, with the target in SI."""
    chosen = problem_named(problem)
    if chosen.target is None:
        raise InputError(f"the {problem} problem has no equations; name a model with from=")
    inputs = tuple(in_si(quantity) for quantity in chosen.quantities if quantity.required)
    return Schema(problem, in_si(chosen.target), inputs)


def read_sites(
    source: Source,
    schema: Schema,
    *,
    sheet: SheetChoice = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    fill: Mapping[str, str] | None = None,
) -> Sites:
    """Read a list of sites. A bad row gets its reason and no values; the other rows stand.

    Parameters
    ----------
    source
        A file or a DataFrame.
    schema
        Of the model that is to answer, or from `blank_schema`.
    sheet, columns, units, fill
        The `data` settings of those names.
    """
    others, problem = other_columns(schema), schema.problem
    chosen = {_input_named(name, schema): header or "" for name, header in (columns or {}).items()}

    def score(row: Sequence[Heading]) -> int:
        named = sum(bool(fitting(row, name)) for name in {*others, *chosen.values()} if name)
        return len(recognised(row, problem.with_target)) + named

    required = sum(quantity.required for quantity in problem.quantities)
    whole = open_sheet(source, sheet, score, len(others) + required, bool(problem.clock))
    page = without_results(whole, schema.equations)
    reading = Reading(columns=chosen, units=units or {}, fill=fill or {})
    sites, reader = _read(page, schema, reading)
    unread = [heading for heading in page.headings if heading not in reader.headings.values()]
    words = statements(page, unread, sites.columns, reader.matching.unwanted)
    notes = [
        *sites.notes,
        *(
            Note("row_skipped", values={"row": row, "reason": reason})
            for row, reason in list(page.skipped.items())[:MOST_SKIPPED]
        ),
        *layout_notes(page),
        *read_note(reader.headings),
        *unread_note("other_columns", [h for h in unread if h not in words.headings]),
        *idle_fills(reading.fill, reader.fills_taken),
        *words.notes,
    ]
    cells = sites.source
    if isinstance(source, pd.DataFrame):
        cells = source if page is whole else source.iloc[:, [h.position for h in page.headings]]
    return replace(
        sites,
        source=cells,
        notes=notes,
        omissions=sites.omissions.answered(words.denied),
        dialect=page.dialect(reader.headings.values()),
    )


def read_typed(sites: Sequence[Mapping[str, str]], schema: Schema) -> Sites:
    """Read sites from texts with units, such as {"pier_width": "5ft"}. Bad ones are marked."""
    others = other_columns(schema)
    inputs = {name: _input_named(name, schema) for site in sites for name in site}
    rows = [{inputs[name]: tidy(text) for name, text in site.items()} for site in sites]
    cells = {name: [row.get(name, "") for row in rows] for name in inputs.values()}
    cells = {name: texts for name, texts in cells.items() if any(texts)}
    chosen = {name: name for name in cells}
    # An expression may spell a column in its own way: head_ratio for "head ratio".
    by_header = {others[name].header: name for name in cells if name in others}
    for name, column in others.items():
        chosen.setdefault(name, by_header.get(column.header, ""))
    return _read(typed_sheet("the site", cells), schema, Reading(columns=chosen))[0]


def read_site(values: Mapping[str, str], schema: Schema) -> Sites:
    """Read one site from texts with units. Its time may be a list, which gives a row for each.

    Raises
    ------
    FieldError
        For any fault. It names the first input at fault, and has the notes on all of them.
    """
    clock = schema.problem.clock
    if clock is not None and clock in values:
        times = str(values[clock]).strip("[]").split(",")
        site = read_typed([{**values, clock: time} for time in times], schema)
    else:
        site = read_typed([values], schema)
    if faults := of_severity(site.notes, Severity.FAULT):
        faults = [note.at(int(np.argmax(note.rows))) for note in faults]
        raise FieldError(site.wording.phrase(faults[0]), faults[0].quantity, faults)
    return site


def _read(sheet: Sheet, schema: Schema, reading: Reading) -> tuple[Sites, Reader]:
    problem, others, chosen = schema.problem, other_columns(schema), reading.columns
    required = [quantity.name for quantity in problem.quantities if quantity.required]
    own = {name: header for name, header in chosen.items() if name not in others}
    with Questions() as questions:
        questions.ask_which_sheet(sheet)
        found = locate(sheet, others, chosen, questions)
        reader = Reader(
            sheet,
            problem,
            problem.with_target,
            replace(reading, columns=own, missing=schema.missing),
            questions,
            others=found,
            unwanted={schema.target.name, *others},
            spoken_for=found.values(),
            remembered=_remembered(sheet, schema, chosen),
        )
        blank = [name for name in others if chosen.get(name) == "" and others[name].has_missing]
        extra = ModelColumns(reader, schema, found, blank)
        if not sheet.typed:  # a form has no other column to offer
            extra.ask_for_needed()
            reader.require(required)
            reader.units.refuse_idle({*found.values(), *reader.matching.claimed})

    columns = reader.completed()
    absent = [column for column in schema.features if column.name not in columns]
    firm = [c.name for c in schema.features if not c.has_missing and c not in absent]
    required += [name for name in firm if name not in problem.labels]
    columns |= {column.name: all_missing(reader.size, column.text) for column in absent}
    empty = np.all([is_missing(columns[column.name]) for column in schema.features], axis=0)
    notes = [
        *(Note("model_needs", quantity=name) for name in extra.needed()),
        *map(extra.explained, reader.check(columns, required)),
        Note("all_missing", empty),
    ]
    omissions = reader.omissions(columns)
    notes = marked(columns, notes, reader.size)
    good = ~concerned(of_severity(notes, Severity.FAULT), reader.size)
    equations, blanks = extra.equations(columns, good)
    names = [*(q.name for q in problem.quantities), *(c.name for c in schema.features)]
    sites = Sites(
        source=_source(sheet),
        columns={name: columns[name] for name in names},
        read=tuple(reader.columns.values()),
        rows=sheet.rows,
        notes=notes + blanks,
        wording=reader.wording,
        omissions=omissions,
        equations=equations,
    )
    return sites, reader


def _remembered(sheet: Sheet, schema: Schema, chosen: Mapping[str, str]) -> dict[str, Heading]:
    """Return the quantities whose columns have the headers that they had in the model's table."""
    others = other_columns(schema)
    return {
        column.name: heading
        for column in (*schema.features, *schema.operands)
        for heading in sheet.headings
        if heading.text == column.header != column.name and not heading.repeated
        if column.name not in others and column.name not in chosen
    }


def _input_named(name: str, schema: Schema) -> str:
    """Return the input that a name stands for, in any letter case and without its signs."""
    others = other_columns(schema)
    names = [*(quantity.name for quantity in schema.problem.quantities), *others]
    if name in names:
        return name
    same = [n for n in names if name == plain_name(n)] or [n for n in names if key(n) == key(name)]
    if len({others[n].header if n in others else n for n in same}) != 1:
        raise FieldError(str(unknown("input", name, names)), name)
    return same[0]


def _source(sheet: Sheet) -> pd.DataFrame:
    """Return the user's own columns and cells, to be written back beside the answers."""
    headers = {}
    for heading in sheet.headings:
        text = heading.text if sheet.typed else heading.written
        headers[heading.position] = f"{text} [{heading.below}]" if heading.below else text
    kept = [at for at, cells in enumerate(sheet.cells) if at in headers or (cells != "").any()]
    cells = [sheet.cells[at].astype(object, copy=False) for at in kept]
    return frame([headers.get(at, "") for at in kept], cells, pd.RangeIndex(len(sheet.rows)))
