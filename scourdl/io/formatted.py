"""Workbooks whose cells show more than their values: formats, raised text and bare formulas.

calamine reads values alone. openpyxl (for xlsx) and odfdo (for ods) read the rest, but take ten
times as long, so they are called only for a workbook that holds any of it.
"""

import datetime
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from scourdl.io.cells import BadCell, Defect
from scourdl.io.grids import Place, is_vast
from scourdl.io.headers import position
from scourdl.io.number_formats import as_shown, changes_numbers, labelled, misshown, percentage
from scourdl.io.numbers import is_numeric

RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}  # built in, so a file does not spell them out
_ODS_MARKS = (b"-spanned=", b'"percentage"', b":formula=", b":text>", b"-factor=", b"-position=")
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")  # openpyxl leaves a return as _x000D_
_SHOWN_NUMBER = re.compile(r"(\D*?)[-−]?(\d[\d.,'’\s/+]*(?:[eE][-+]?\d+)?(?<![\s.,'’]))(.*)")


@dataclass
class Cells:
    """The filled cells of one sheet by their places, and its merged ranges."""

    filled: dict[Place, object] = field(default_factory=dict)
    merged: list[tuple[Place, Place]] = field(default_factory=list)


def is_plain_xlsx(archive: ZipFile) -> bool:
    """Return whether the values are all that an xlsx workbook holds. In doubt, they are not."""
    styles = [number for part in _parts(archive, "styles.") for number in _changing_styles(part)]
    if 0 in styles or any(map(_has_raised_number, _parts(archive, "sharedstrings"))):
        return False  # a cell need not name style 0
    marks = [b"superscript", *(b's="%d"' % number for number in styles)]
    for sheet in _parts(archive, "worksheets/"):
        if any(mark in sheet for mark in marks) or _may_lack_results(archive, sheet):
            return False
        if not _is_compact(sheet):
            return False
    return True


def _parts(archive: ZipFile, word: str) -> Iterator[bytes]:
    """Yield the parts of a workbook that have this word in their names."""
    for name in archive.namelist():
        if word in name.casefold() and name.casefold().endswith(".xml"):
            yield archive.read(name)


def _has_raised_number(texts: bytes) -> bool:
    if b"superscript" not in texts:
        return False
    rich = ElementTree.fromstring(texts).iterfind(".//{*}vertAlign/../../..")
    return any(is_numeric("".join(text.itertext())) for text in rich)


def _changing_styles(styles: bytes) -> list[int]:
    """Return the numbers of the styles whose format says more than a cell's value."""
    root = ElementTree.fromstring(styles)
    codes = dict(_PERCENT_FORMATS)
    for entry in root.iterfind("{*}numFmts/{*}numFmt"):
        codes[entry.get("numFmtId", "")] = entry.get("formatCode", "")
    used = [codes.get(style.get("numFmtId", ""), "") for style in root.iterfind("{*}cellXfs/*")]
    return [number for number, code in enumerate(used) if changes_numbers(code)]


def _may_lack_results(archive: ZipFile, sheet: bytes) -> bool:
    """Return false if a result follows every formula, and a spreadsheet calculated them."""
    if b"f>" not in sheet:
        return False
    unanswered = sheet.count(b"</f>") - sheet.count(b"</f><v>") + sheet.count(b"</f><v></v>")
    return unanswered > 0 or b":f>" in sheet or _asks_for_calculation(archive)


def _asks_for_calculation(archive: ZipFile) -> bool:
    return any(b"fullCalcOnLoad" in book for book in _parts(archive, "workbook."))


def _is_compact(sheet: bytes) -> bool:
    """Return whether the sheet states a size that calamine can afford, which fills it whole."""
    parser: Any = ElementTree.XMLPullParser(["start"])
    parser.feed(sheet[:5000])
    for _, element in parser.read_events():
        if element.tag.endswith("dimension"):
            corner = element.get("ref", "").partition(":")[2].replace("$", "")
            letters = corner.rstrip("0123456789")
            if letters and letters != corner:
                height, width = int(corner[len(letters) :]), position(letters) + 1
                return not is_vast(height, width, filled=len(sheet) // 30)
    return b"</row>" not in sheet and b":row>" not in sheet


def read_xlsx(path: Path, titles: list[str]) -> Iterator[Cells]:
    """Yield the cells of an xlsx workbook's sheets, as a spreadsheet shows them."""
    import openpyxl

    def load(results: bool) -> Any:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            # It warns of the features that it would lose in saving.
            return openpyxl.load_workbook(file, data_only=results, keep_links=False, rich_text=True)

    with ZipFile(path) as archive:
        stale = _asks_for_calculation(archive)
        doubtful = any(
            _may_lack_results(archive, sheet) for sheet in _parts(archive, "worksheets/")
        )
    formulas = {}
    if doubtful:  # openpyxl gives either the formulas or their results
        formulas = {sheet.title: _formulas(sheet) for sheet in load(results=False).worksheets}
    book = load(results=True)
    for title in titles:
        yield _xlsx_cells(book[title], formulas.get(title, {}), stale)


def _stored(sheet: Any) -> Any:
    """Return the cells that the file lists. `iter_rows` would make all those between them too."""
    return sheet._cells.values()


def _formulas(sheet: Any) -> dict[Place, str]:
    return {
        (cell.row - 1, cell.column - 1): str(getattr(cell.value, "text", cell.value))
        for cell in _stored(sheet)
        if cell.data_type == "f"
    }


def _xlsx_cells(sheet: Any, formulas: dict[Place, str], stale: bool) -> Cells:
    cells = Cells()
    for cell in _stored(sheet):
        if cell.value is not None or cell.data_type == "str":  # a formula's text may be empty
            cells.filled[cell.row - 1, cell.column - 1] = _xlsx_cell(cell)
    # Programs leave a formula's result out, or write 0 for each and ask for a calculation.
    results = (sheet.cell(row + 1, column + 1).value for row, column in formulas)
    all_zero = stale and not any(results)
    for place, formula in formulas.items():
        if place not in cells.filled or (all_zero and cells.filled[place] != ""):
            cells.filled[place] = BadCell(formula, Defect.UNCALCULATED)
    cells.filled = {place: cell for place, cell in cells.filled.items() if cell != ""}
    for span in sheet.merged_cells.ranges:
        first, last = (span.min_row - 1, span.min_col - 1), (span.max_row - 1, span.max_col - 1)
        cells.merged.append((first, last))
    return cells


def _xlsx_cell(cell: Any) -> object:
    value = cell.value
    if cell.data_type == "e":
        return BadCell(value, Defect.ERROR)
    if cell.data_type == "n":
        return value if cell.number_format == "General" else as_shown(value, cell.number_format)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    if isinstance(value, list):  # rich text, in runs of one font
        flat = str(value)
        return "".join(map(_run_text, value)) if is_numeric(flat) else flat
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value)
    return "" if value is None else value


def _run_text(run: Any) -> str:
    if isinstance(run, str):
        return run
    text = run.text or ""
    return text.translate(RAISED) if run.font.vertAlign == "superscript" else text


def is_plain_ods(content: bytes) -> bool:
    """Return whether the values are all that an ods workbook holds. In doubt, they are not."""
    return not any(mark in content for mark in _ODS_MARKS)


def vast_ods_sheets(content: bytes) -> Iterator[tuple[str, Place]]:
    """Yield the title and the far corner of each sheet that is too large for its few cells.

    This is counted in the file's text, since calamine fills every sheet whole as it opens the file.
    """
    for table in content.split(b"<table:table ")[1:]:
        rows = height = width = 0
        for row in table.split(b"<table:table-row")[1:]:
            if row.startswith((b"s", b"-")):  # table-rows and table-row-group only hold rows
                continue
            rows += 1 + _repeats(row[: row.find(b">")])
            if (last := row.rfind(b"office:value-type=")) >= 0:
                cells = row[row.find(b">") : row.find(b">", last)]
                count = cells.count(b"<table:table-cell") + cells.count(b"<table:covered-")
                height, width = rows, max(width, count + _repeats(cells))
        if is_vast(height, width, filled=len(table) // 30):
            title = re.search(rb'table:name="([^"]*)"', table)
            yield unescape(title[1].decode()) if title else "", (height - 1, width - 1)


def _repeats(tags: bytes) -> int:
    """Return how many more rows or cells some tags stand for than they are."""
    return sum(int(count) - 1 for count in re.findall(rb'-repeated="(\d+)"', tags))


def read_ods(path: Path) -> dict[str, Cells]:
    """Return, by sheet, the cells of an ods workbook that show more than their values."""
    import odfdo

    document: Any = odfdo.Document(path)
    raised = set()
    for style in document.get_styles(family="text"):
        height = str((style.get_properties("text") or {}).get("style:text-position", "0"))
        if not height.startswith(("sub", "-", "0")):
            raised.add(style.name)
    return {table.name: _ods_cells(table, raised) for table in document.body.tables}


def _ods_cells(table: Any, raised: set[str]) -> Cells:
    """Equal cells and rows are stored once, with their count."""
    cells, top = Cells(), 0
    for row in table.get_elements("descendant::table:table-row"):
        left, height = 0, row.repeated or 1
        for cell in row.children:
            width = cell.repeated or 1
            if (shown := _ods_cell(cell, raised)) is not None:
                for below in range(height):
                    for beside in range(width):
                        cells.filled[top + below, left + beside] = shown
            down = cell.get_attribute_integer("table:number-rows-spanned") or 1
            across = cell.get_attribute_integer("table:number-columns-spanned") or 1
            if down * across > 1:
                cells.merged.append(((top, left), (top + down - 1, left + across - 1)))
            left += width
        top += height
    return cells


def _ods_cell(cell: Any, raised: set[str]) -> object:
    """Return what a cell shows, or None if its value says all. An ods cell holds its own look."""
    kind = cell.type
    if cell.formula and not kind and not _ods_paragraphs(cell):
        return BadCell("=" + cell.formula.partition("=")[2], Defect.UNCALCULATED)
    if cell.formula and cell.get_attribute_string("calcext:value-type") == "error":
        return BadCell(_ods_text(cell), Defect.ERROR)
    if kind == "percentage":
        return percentage(float(cell.value))
    if kind == "float":
        return _ods_number(float(cell.value), _ods_text(cell))
    if kind == "string" and raised:
        spans = [span for span in cell.spans if span.style in raised]
        for span in spans:
            span.text = span.text.translate(RAISED)
        if spans:
            return _ods_text(cell)
    return None


def _ods_paragraphs(cell: Any) -> list[Any]:
    """Return the cell's own lines, without those of a comment on it."""
    return [child for child in cell.children if child.tag == "text:p"]


def _ods_text(cell: Any) -> str:
    return "\n".join(line.inner_text.strip() for line in _ods_paragraphs(cell))


def _ods_number(value: float, look: str) -> object:
    parts = _SHOWN_NUMBER.fullmatch(look)
    if not parts:  # programs may leave the look out, and accounts show a zero as a dash
        return misshown(value, look) if look and value else None
    before, figure, after = parts.groups()
    if not _may_be_rounded(abs(value), figure):
        return misshown(value, look)
    return labelled(value, before, after)


def _may_be_rounded(size: float, figure: str) -> bool:
    """Return whether a figure is the number's own, under either decimal mark."""
    if re.search("[/eE]", figure):  # a fraction or a power of ten
        return True
    digits = re.sub(r"[^\d.,]", "", figure)
    readings = digits.replace(",", ""), digits.replace(".", "").replace(",", ".")
    return any(abs(float(text) - size) <= 0.5 for text in readings if text.count(".") < 2)
