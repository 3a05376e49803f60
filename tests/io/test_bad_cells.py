"""An error, an absent cell and a cell that shows another number are never blanks."""

import datetime
import struct
import zipfile

import numpy as np
import odfdo
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from scourdl.errors import InputError
from scourdl.io import formatted
from scourdl.io.cells import Defect, Measure, defect, defects
from scourdl.io.formatted_binary import hidden_in_xlsb
from scourdl.io.layout import open_sheet
from scourdl.io.numbers import read_numbers
from scourdl.io.text import is_missing_cell
from scourdl.io.workbooks import read_workbook
from scourdl.io.writing import write_table


def opened(source):
    return open_sheet(source, None, lambda row: sum(h.text == "b" for h in row), 1)


def read(cells):
    """Return each row's value, unit and fault."""
    numbers = read_numbers(cells, ".")
    return [(numbers.values[at], numbers.units[at], numbers.faults[at]) for at in numbers.codes]


def workbook(folder, cell, code="General"):
    book = openpyxl.Workbook()
    for row in (["b", "angle"], [1, cell], [2, 10]):
        book.active.append(row)
    book.active["B2"].number_format = code
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def csv(folder, *lines):
    (folder / "a.csv").write_text("\n".join(lines), "utf-8")
    return folder / "a.csv"


@pytest.mark.parametrize(
    "error", ["#N/A", "#DIV/0!", "#NAME?", "#NV", "#¡VALOR!", "Err:502", "####"]
)
def test_an_error_is_a_bad_cell_from_any_source(tmp_path, error):
    frame = pd.DataFrame({"b": [1, 2], "angle": [error, 10]})
    text = csv(tmp_path, "b,angle", f"1,{error}", "2,10")
    for source in (frame, text, workbook(tmp_path, error)):
        cells = opened(source).cells[1]
        assert list(defects(cells)) == [fault for _, _, fault in read(cells)]
        assert list(defects(cells)) == [Defect.ERROR.value, ""]
        assert not is_missing_cell(cells[0])


def test_a_first_row_of_errors_is_a_row(tmp_path):
    sheet = opened(csv(tmp_path, "name,b,y", "A,#N/A,#REF!", "B,1,2", "C,#N/A,#N/A", "D,3,4"))
    assert list(sheet.rows) == [2, 3, 4, 5]


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize(
    ("rows", "absent"),
    [
        (["1,2,round,5", "1,2"], [0, 2]),
        (["1,2,round", "1,2,round,5", "1,2,round,5"], [1, 0, 0]),
        (["1,2,,", "1,2", "1,2,round"], [0, 2, 1]),
        (["1,2,round,5"] * 200 + ["1,2,round"] * 2, [0] * 200 + [1, 1]),
        (["1,2,round,5", "Second series", "1,2,,"], [0, 0, 0]),
        (["1,2", "1,2,round", "1,2,round,5"], [0, 0, 0]),  # last cells are always left off
        (["1,2,round", "1,2,round"], [0, 0]),
    ],
)
def test_a_row_that_ends_early_has_bad_cells(tmp_path, rows, absent, quote):
    sheet = opened(csv(tmp_path, f"{quote}b{quote},y,shape,angle", *rows))
    causes = np.array([defects(sheet.cells[heading.position]) for heading in sheet.headings])
    assert list((causes == Defect.SHORT_ROW.value).sum(axis=0)) == absent


def test_a_workbook_has_no_short_rows(tmp_path):
    assert list(opened(workbook(tmp_path, None)).cells[1]) == ["", 10]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_bad_cell_is_still_bad_when_it_is_written_and_read_again(tmp_path, suffix):
    cells = [
        opened(csv(tmp_path, "b,angle", "1", "2,10")).cells[1][0],
        *(
            opened(workbook(tmp_path, *cell)).cells[1][0]
            for cell in [("#N/A",), ("=1",), (5, "0,")]
        ),
    ]
    assert set(map(defect, cells)) == set(Defect)
    write_table(tmp_path / f"out{suffix}", pd.DataFrame({"b": 1, "angle": cells}))
    assert [bool(row[2]) for row in read(opened(tmp_path / f"out{suffix}").cells[1])] == [True] * 4


def test_a_formats_unit_is_the_cells_unit(tmp_path):
    assert read(opened(workbook(tmp_path, 1.5, '0.0" m"')).cells[1])[0] == (1.5, "m", "")


@pytest.mark.parametrize(
    ("plain", "raised", "value", "unit"),
    [
        ("5", "0", 5, "°"),
        ("5", "o", 5, "o"),
        ("2 m", "3", 2, "m3"),
        ("10", "3", np.nan, ""),
        ("1.5", "1", np.nan, ""),
        ("2x10", "-3", np.nan, ""),
    ],
)
def test_a_raised_digit_never_joins_the_figure(tmp_path, plain, raised, value, unit):
    inline = CellRichText(plain, TextBlock(InlineFont(vertAlign="superscript"), raised))
    with xlsxwriter.Workbook(tmp_path / "shared.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["b", "angle"])
        sheet.write("A2", 1)
        sheet.write_rich_string("B2", plain, book.add_format({"font_script": 1}), raised)
    for path in (workbook(tmp_path, inline), tmp_path / "shared.xlsx"):
        found = read(opened(path).cells[1])[0]
        np.testing.assert_equal(found[:2], (value, unit))
        assert bool(found[2]) == np.isnan(value)


def test_both_libraries_read_a_plain_workbook_alike(tmp_path, monkeypatch):
    moments = {
        "yyyy-mm-dd": datetime.date(2021, 3, 4),
        "yyyy-mm-dd hh:mm": datetime.datetime(2021, 3, 4, 9, 30),
        "hh:mm": datetime.time(9, 30),
        "[h]:mm": datetime.timedelta(hours=36),
    }
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["é", " a\nb ", "a\x01b", "_x0041_", 1, 2.0, 1e-20, True])
        for at, (code, moment) in enumerate(moments.items()):
            sheet.write_datetime(2, at, moment, book.add_format({"num_format": code}))
        sheet.write("A4", 1234.5, book.add_format({"num_format": "#,##0"}))
        sheet.merge_range("B4:C5", "merged", book.add_format())
    with monkeypatch.context() as patch:
        patch.delattr(formatted, "read_xlsx")
        (quick,) = read_workbook(tmp_path / "a.xlsx")
    monkeypatch.setattr(formatted, "is_plain_xlsx", lambda archive: False)
    (full,) = read_workbook(tmp_path / "a.xlsx")
    assert list(map(repr, np.ravel(full.columns))) == list(map(repr, np.ravel(quick.columns)))
    assert full.merged == quick.merged == [((3, 1), (4, 2))]


def test_an_xls_workbook_shows_its_cells_too(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("A")
    sheet.write(1, 1, "b")
    looks = [(0.4, "0%"), (1.5, '0.0" m"'), (-1234.56, "#,##0.0"), (7, "000"), (9500, "0.0,")]
    for row, (value, code) in enumerate(looks, 2):
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=code))
    sheet.write_rich_text(7, 1, ["5", ("0", xlwt.easyfont("escapement superscript"))])
    book.save(tmp_path / "a.xls")
    *sound, scaled, degrees = read_workbook(tmp_path / "a.xls")[0].columns[1][2:]
    assert sound == [Measure(40, "%"), Measure(1.5, "m"), -1234.56, "007"]
    assert (defect(scaled), degrees) == (Defect.FORMAT, "5⁰")


def test_an_xlsb_workbook_is_refused_if_a_cell_may_show_another_number(tmp_path):
    def records(kind, head, texts):
        fields = [head + struct.pack("<I", len(text)) + text.encode("utf-16-le") for text in texts]
        return b"".join(bytes([kind, len(field)]) + field for field in fields)

    def book(codes=(), rich=()):
        with zipfile.ZipFile(tmp_path / "a.xlsb", "w") as archive:
            archive.writestr("xl/styles.bin", b"\x96\x02\x00" + records(44, b"\xa4\0", codes))
            texts = records(19, b"\0", ["50"]) + records(19, b"\1", rich)
            archive.writestr("xl/sharedStrings.bin", texts)
            archive.writestr("xl/workbook.bin", b"")
        return tmp_path / "a.xlsb"

    usual = book(["0.000", "0.0%", "yyyy-mm-dd", '"BOOL"e"AN"'], ["q (m2/s)"])
    with zipfile.ZipFile(usual) as archive:
        assert hidden_in_xlsb(archive) == ""
    with pytest.raises(InputError, match=r'a.xlsb has the number format 0.0" m".*save it as xlsx'):
        read_workbook(book(["0.000", '0.0" m"']))
    with pytest.raises(InputError, match="the number 50 in several fonts"):
        read_workbook(book(rich=["50"]))


def test_an_open_document_shows_its_cells_too(tmp_path):
    document = odfdo.Document("spreadsheet")
    raised = odfdo.Style("text", name="T1")
    raised.set_properties({"style:text-position": "super 58%"}, area="text")
    document.insert_style(raised, automatic=True)
    degrees = odfdo.Cell()
    degrees.set_attribute("office:value-type", "string")
    degrees.append(odfdo.Paragraph("5"))
    degrees.children[0].append(odfdo.Span("0", style="T1"))
    bare = odfdo.Cell()
    bare.formula = "of:=1+1"
    cells = [
        odfdo.Cell(0.4, cell_type="percentage"),
        odfdo.Cell(),
        odfdo.Cell(1.5, text="1,5 m"),
        odfdo.Cell(-1234.56, text="-1.234,6"),
        odfdo.Cell(datetime.timedelta(hours=36)),
        degrees,
        odfdo.Cell(9500, text="9.5"),
        bare,
    ]
    cells[3].insert(odfdo.Annotation("see sheet 2", creator="A", name="a"), position=0)
    table = odfdo.Table("A")
    table.set_values([["b", "x"], *([n] for n in range(len(cells)))])
    for row, cell in enumerate(cells, 1):
        table.set_cell((1, row), cell)
    table.set_span("B2:B3")
    document.body.clear()
    document.body.append(table)
    document.save(tmp_path / "a.ods")
    *sound, scaled, formula = opened(tmp_path / "a.ods").cells[1]
    percent, hours = Measure(40, "%"), datetime.timedelta(hours=36)
    assert sound == [percent, percent, Measure(1.5, "m"), -1234.56, hours, "5⁰"]
    assert (defect(scaled), defect(formula)) == (Defect.FORMAT, Defect.UNCALCULATED)
