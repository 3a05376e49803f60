import pandas as pd
import pytest

from scourdl import InputError
from scourdl.files import XLSX_ROWS, whole, write_table


def test_an_interrupted_write_leaves_the_earlier_file_and_no_scrap(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("before")
    with pytest.raises(KeyboardInterrupt), whole(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "before" and list(tmp_path.iterdir()) == [path]


def test_more_rows_than_a_sheet_holds_are_refused(tmp_path):
    with pytest.raises(InputError, match="rows at most"):
        write_table(tmp_path / "a.xlsx", pd.DataFrame({"x": range(XLSX_ROWS + 1)}))
