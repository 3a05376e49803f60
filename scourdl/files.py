"""Writing files whole or not at all, and keeping users' text as text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from scourdl.errors import InputError

XLSX_ROWS = 1_048_575  # below the header
# A spreadsheet runs a cell that starts like a formula; a signed number or a run of dashes is safe.
_FORMULA = r"^(?=\s*[=+\-@])(?!\s*[-+]?[\d.,]*(?:[eE][-+]?\d+)?\s*$)(?!-+$)"


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block has ended well."""
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with whole(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def inert(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the table with an apostrophe before each text that a spreadsheet would run.

    >>> inert(pd.DataFrame({"=a": ["=1+1", "-2.5", "pier"]})).to_dict("list")
    {"'=a": ["'=1+1", '-2.5', 'pier']}
    """
    safe = frame.copy()
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            codes, texts = pd.factorize(frame.iloc[:, position], use_na_sentinel=False)
            quoted = pd.Series(texts, dtype=object).replace(_FORMULA, "'", regex=True)
            safe.isetitem(position, quoted.to_numpy()[codes])
    safe.columns = pd.Series(frame.columns, dtype=object).replace(_FORMULA, "'", regex=True)
    return safe


def write_table(path: Path, frame: pd.DataFrame) -> None:
    """Write a table as xlsx, TSV or CSV, by the path's suffix, whole or not at all."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx" and len(frame) > XLSX_ROWS:
        raise InputError(f"{path.name}: a sheet holds {XLSX_ROWS:,} rows at most; write a .csv")
    with whole(path) as scratch:
        if suffix == ".xlsx":
            options = {"strings_to_formulas": False, "strings_to_urls": False}
            with (
                scratch.open("wb") as stream,
                pd.ExcelWriter(stream, "xlsxwriter", engine_kwargs={"options": options}) as book,
            ):
                frame.to_excel(book, index=False)
        else:
            inert(frame).to_csv(scratch, index=False, sep="\t" if suffix == ".tsv" else ",")
