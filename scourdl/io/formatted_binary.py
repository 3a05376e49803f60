"""What the cells of Excel's binary workbooks, xls and xlsb, show beyond their values."""

import io
import re
import struct
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from scourdl.io.formatted import RAISED, Cells
from scourdl.io.number_formats import as_shown, changes_numbers
from scourdl.io.numbers import is_numeric

_XLS_DAMAGE = (AssertionError, LookupError, struct.error)  # xlrd lets these through
_XLSB_FORMAT, _XLSB_TEXT = 44, 19  # the records BrtFmt and BrtSSTItem of [MS-XLSB]


def read_xls(path: Path) -> dict[str, Cells]:
    """Return, by sheet, the cells of an xls workbook that show more than their values."""
    import xlrd

    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True}
    try:
        with xlrd.open_workbook(path, logfile=io.StringIO(), **options) as book:
            codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
            changing = {number: code for number, code in enumerate(codes) if changes_numbers(code)}
            raised = {font.font_index for font in book.font_list if font.escapement == 1}
            sheets = book if changing or raised else []
            return {sheet.name: _xls_cells(sheet, changing, raised) for sheet in sheets}
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, *_XLS_DAMAGE) as error:
        raise ValueError(error) from None


def _xls_cells(sheet: Any, codes: dict[int, str], raised_fonts: set[int]) -> Cells:
    from xlrd import XL_CELL_NUMBER

    cells = Cells()
    for row, own in enumerate(sheet):
        for column, cell in enumerate(own):
            if cell.ctype == XL_CELL_NUMBER and cell.xf_index in codes:
                cells.filled[row, column] = as_shown(cell.value, codes[cell.xf_index])
    for place, runs in sheet.rich_text_runlist_map.items():
        if is_numeric(text := sheet.cell_value(*place)):
            for (start, font), (end, _) in pairwise([*runs, (len(text), None)]):
                if font in raised_fonts:
                    text = text[:start] + text[start:end].translate(RAISED) + text[end:]
            cells.filled[place] = text
    return cells


def hidden_in_xlsb(archive: ZipFile) -> str:
    """Return what may make an xlsb workbook's cells show other numbers than they hold, or "".

    No library reads which cells those are. Percentages are left out, since the reader asks.
    """
    for record in _xlsb_records(archive, "xl/styles.bin", _XLSB_FORMAT):
        code = _wide_text(record[2:])
        has_figure = re.search("[0#?]|General", code)  # that of a truth value has none
        if has_figure and changes_numbers(code.replace("%", "")):
            return f"the number format {code}"
    for record in _xlsb_records(archive, "xl/sharedStrings.bin", _XLSB_TEXT):
        if int.from_bytes(record[:1]) & 1 and is_numeric(text := _wide_text(record[1:])):
            return f"the number {text} in several fonts"
    return ""


def _xlsb_records(archive: ZipFile, part: str, kind: int) -> Iterator[bytes]:
    content = archive.read(part) if part in archive.namelist() else b""
    stream = io.BytesIO(content)
    while stream.tell() < len(content):
        found, record = _varint(stream), stream.read(_varint(stream))
        if found == kind:
            yield record


def _wide_text(field: bytes) -> str:
    return field[4 : 4 + 2 * int.from_bytes(field[:4], "little")].decode("utf-16-le", "replace")


def _varint(stream: io.BytesIO) -> int:
    """Read a number of up to four bytes, each with seven bits and a flag for another."""
    number = 0
    for shift in range(0, 28, 7):
        byte = int.from_bytes(stream.read(1))
        number |= (byte & 127) << shift
        if byte < 128:
            break
    return number
