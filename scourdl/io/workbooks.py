"""The sheets of a workbook, as grids of the cells that a spreadsheet shows."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scourdl.arrays import Array
from scourdl.errors import InputError, unknown
from scourdl.io import formatted
from scourdl.io.cells import BadCell, Defect
from scourdl.io.formatted import Cells
from scourdl.io.formatted_binary import hidden_in_xlsb, read_xls
from scourdl.io.grids import TOP, Grid, Place, check_size, is_vast
from scourdl.io.headers import letter
from scourdl.io.text import each, key, listed

SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_MOST_STRAYS = 3  # more cells than this may be a row of data
_FAR = (1000, 50)  # a cell beyond so many empty rows, or columns, is no part of the table
_ODS_DURATION = re.compile(r"PT\d+H\d\dM[\d.]+S")
# What the libraries raise over a damaged file. The XML parsers' errors are SyntaxErrors.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, KeyError, TypeError, ValueError)


def read_workbook(path: Path, sheets: Sequence[str | int] = ()) -> list[Grid]:
    """Read a workbook's cells.

    Parameters
    ----------
    path
        An xlsx, xlsm, xlsb, xls or ods file.
    sheets
        The sheets to read, by name or by their place from 1. If none, every visible one.

    Returns
    -------
    list of Grid
        One for each of those sheets that is not empty.
    """
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        kind, plain = _survey(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            grids = list(_grids(path, book, _titles(path, book, sheets), kind, plain))
    except InputError:
        raise
    except (CalamineError, *_DAMAGE) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path.name} cannot be opened as a workbook ({cause})") from None
    return [grid for grid in grids if grid.columns and grid.height]


def _survey(path: Path) -> tuple[str, bool]:
    """Return the workbook's kind, whatever its suffix, and whether values are all that it holds."""
    if not zipfile.is_zipfile(path):
        return "xls", False
    with zipfile.ZipFile(path) as archive:
        check_size(path.name, size=sum(member.file_size for member in archive.infolist()))
        if "content.xml" in archive.namelist():
            content = archive.read("content.xml")
            if vast := next(formatted.vast_ods_sheets(content), None):
                raise _mostly_empty(path.name, vast[0], [vast[1]])
            return "ods", formatted.is_plain_ods(content)
        if "xl/workbook.bin" in archive.namelist():
            if hidden := hidden_in_xlsb(archive):
                raise InputError(
                    f"{path.name} has {hidden}, which cannot be read from xlsb; save it as xlsx"
                )
            return "xlsb", True
        return "xlsx", formatted.is_plain_xlsx(archive)


def _titles(path: Path, book: Any, sheets: Sequence[str | int]) -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    if sheets:
        chosen = [_choose(path, book.sheet_names, sheet) for sheet in sheets]
    else:
        chosen = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    tables = {sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet}
    return [title for title in dict.fromkeys(chosen) if title in tables]


def _choose(path: Path, names: list[str], sheet: str | int) -> str:
    same = [name for name in names if name == str(sheet)]
    same += [name for name in names if name.strip().casefold() == str(sheet).casefold()]
    same += [name for name in names if key(name) == key(str(sheet))]
    if same:
        return same[0]
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(f"{path.name}: {unknown('sheet', str(sheet), names)}")


def _grids(path: Path, book: Any, titles: list[str], kind: str, plain: bool) -> Iterator[Grid]:
    if kind == "xlsx" and not plain:
        for title, cells in zip(titles, formatted.read_xlsx(path, titles), strict=True):
            strays = _take_strays(path.name, title, cells.filled)
            notes = [f"Not read, being far from the table: {_addresses(strays)}."] if strays else []
            columns = _columns(path.name, np.empty((0, 0), object), cells.filled)
            yield Grid(title, columns, merged=cells.merged, notes=tuple(notes))
        return
    shown = {} if plain else (formatted.read_ods if kind == "ods" else read_xls)(path)
    for title in titles:
        cells = shown.get(title, Cells())
        page = book.get_sheet_by_name(title, load_merged_cells=kind != "ods")
        check_size(path.name, rows=page.height - TOP, columns=page.width)
        # No file stores a filled cell in less than a byte.
        if kind in ("xls", "xlsb") and is_vast(page.height, page.width, path.stat().st_size):
            raise _mostly_empty(path.name, title, [page.end])
        values = page.to_python(skip_empty_area=False, preserve_errors=True)
        columns = _columns(path.name, np.array(values, object, ndmin=2), cells.filled)
        merged = cells.merged if kind == "ods" else page.merged_cell_ranges
        yield Grid(title, columns, merged=merged, hides_percent=kind == "xlsb")


def _columns(file: str, values: Array, shown: dict[Place, object]) -> list[Array]:
    """Return a sheet's columns, from a block of values and the cells that take their place."""
    corner = np.array(list(shown), int).reshape(-1, 2).max(axis=0, initial=-1)
    height, width = np.maximum(values.shape, corner + 1)
    check_size(file, rows=height - TOP, columns=width)
    cells = np.full((height, width), "", object, order="F")
    cells[: values.shape[0], : values.shape[1]] = values
    for place, cell in shown.items():
        cells[place] = cell
    return [_with_cell_types(column) for column in cells.T]


def _with_cell_types(column: Array) -> Array:
    """Return whole numbers as such, truth values as text, and durations and errors as such."""
    from python_calamine import CellError

    kinds = np.asarray(np.frompyfunc(type, 1, 1)(column))
    numbers = np.flatnonzero(kinds == np.array([float]))
    values = column[numbers].astype(float)
    whole = (values == np.round(values)) & (np.abs(values) < 2**53)
    column[numbers[whole]] = values[whole].astype(np.int64)
    texts, truths, errors = (kinds == np.array([kind]) for kind in (str, bool, CellError))
    column[texts] = each(_duration, column[texts])
    column[truths] = [str(truth).upper() for truth in column[truths]]
    column[errors] = [BadCell(error.value, Defect.ERROR) for error in column[errors]]
    return column


def _duration(text: Any) -> object:
    return pd.Timedelta(text) if _ODS_DURATION.fullmatch(text) else text


def _take_strays(file: str, title: str, filled: dict[Place, object]) -> list[Place]:
    """Remove the few cells, typed by mistake, that would make a small sheet a vast one."""

    def vast(places: Array) -> bool:
        height, width = places.max(axis=0, initial=0) + 1
        return is_vast(height, width, filled=len(places))

    places = np.array(list(filled), int).reshape(-1, 2)
    if not vast(places):
        return []
    far = np.zeros(len(places), bool)
    for along, distance in zip(places.T, _FAR, strict=True):
        used = np.unique(along)
        far |= along >= used[1:][np.diff(used) > distance].min(initial=used[-1] + 1)
    if far.sum() > _MOST_STRAYS or vast(places[~far]):
        check_size(file, columns=int(places[~far, 1].max(initial=0)) + 1)
        raise _mostly_empty(file, title, (places[far] if far.any() else places[-1:])[:3].tolist())
    strays = [(row, column) for row, column in places[far].tolist()]
    for place in strays:
        del filled[place]
    return strays


def _mostly_empty(file: str, title: str, places: list[Place]) -> InputError:
    return InputError(
        f"{file}, sheet {title!r}, is mostly empty, with cells as far from its table as "
        f"{_addresses(places)}; delete them, or move them beside the table"
    )


def _addresses(places: list[Place]) -> str:
    return listed([f"{letter(column)}{row + 1}" for row, column in places])
