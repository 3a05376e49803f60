"""A table of bridges, the form's drafts and the saved file are one thing."""

import io
import re

import pandas as pd
import pytest

import scourdl
from scourdl.app.draft_files import MOST_ROWS
from scourdl.bridges import example_table

pytestmark = pytest.mark.slow

# It has a datum, decimal commas, headers of its own, an angle that differs between the floods, an
# abutment that is dry in one, a value that its row cannot use, the ground, a note and free text.
TABLE = """\
Bridge;Flood;Element;Kind;Zone;Pier width (in);Abutment length (m);Flow depth (m);Velocity (m/s);\
d50 (mm);upstream_width (m);contracted_width (m);angle (deg);station (m);\
bed_elevation (m NAVD88);foundation_bottom (m NAVD88);Inspector;source
=A1;Q10;Channel;contraction;Main;;;2,5;1,5;0,8;40;35;;;;;Ann;survey
=A1;Q10;<b>P</b>;pier;main;48;;2,5;1,6;0,8;40;;0;20;100,25;90;;
=A1;Q10;A;dry;main;;;;;;;;;2;103;95;;
=A1;Q100;Channel;contraction;Main;;;3,5;2,1;0,8;40;35;;;;;Ann;survey
=A1;Q100;<b>P</b>;pier;main;48;;3,5;2,2;0,8;;;;20;100,25;90;=1+1;
=A1;Q100;A;abutment;main;;6;0,5;0,7;0,8;;;;2;103;95;;
;;;note;;;;;;;;;;;;;;Surveyed in May
=A1;;;ground;main;;;;;;;;;0;103,5;;;
=A1;;;ground;main;;;;;;;;;20;100,25;;;
=A1;;;ground;main;;;;;;;;;40;103,5;;;
"""


def opened(client, content, name="b.csv"):
    return client.post("/bridge-open", params={"name": name}, content=content)


def saved(client, bridges, kind="csv"):
    response = client.post(f"/bridge-table?format={kind}", json={"bridges": bridges})
    return response.raise_for_status().content


def sheet(client, bridges, system="si"):
    return client.post("/bridge-sheet", json={"bridges": bridges, "system": system}).json()


def example(client):
    return opened(client, example_table().to_csv(index=False)).json()["bridges"]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_nothing_is_dropped_on_the_way_through_the_form(client, tmp_path, kind):
    (tmp_path / "first.csv").write_text(TABLE)
    bridges = opened(client, TABLE).json()["bridges"]
    (second := tmp_path / f"second.{kind}").write_bytes(saved(client, bridges, kind))

    before, after = scourdl.bridge(tmp_path / "first.csv"), scourdl.bridge(second)
    compared = ["element", "flood", "total [m]", "margin [m]", "check"]
    pd.testing.assert_frame_equal(before.foundations[compared], after.foundations[compared])
    assert before.section("=A1") == after.section("=A1")
    text = saved(
        client, opened(client, second.read_bytes(), second.name).json()["bridges"]
    ).decode()
    table = pd.read_csv(io.StringIO(text), dtype=str)
    assert table["kind"].value_counts()[["ground", "dry", "note"]].tolist() == [3, 1, 1]
    assert table["Inspector"].dropna().tolist() == ["Ann", "Ann", "'=1+1"]
    assert table["source"].dropna().tolist() == ["Surveyed in May", "survey", "survey"]
    assert table["upstream_width [m]"].count() == 3
    assert {"bed_elevation [m NAVD88]", "pier_width [in]"} <= set(table)
    html = sheet(client, bridges)["html"]
    assert "&lt;b&gt;P" in html and "<b>P</b>" not in html and "Surveyed in May" in html


def test_a_bad_cell_stays_bad_in_the_form_and_in_the_saved_file(client, tmp_path):
    bridges = opened(client, TABLE.replace(";40;;0;20;", ";40;;#N/A;20;")).json()["bridges"]
    assert list(sheet(client, bridges)["errors"]) == ["e1.f0.angle"]
    (tmp_path / "b.csv").write_bytes(saved(client, bridges))
    assert scourdl.bridge(tmp_path / "b.csv").ranking["status"][0] == "incomplete"


def test_what_a_column_says_in_words_is_still_asked_about(client):
    table = example_table().assign(**{"bed material": "stiff clay"})
    bridges = opened(client, table.to_csv(index=False)).json()["bridges"]
    assert any(
        "speaks of a cohesive bed" in tick["text"] for tick in sheet(client, bridges[1:])["ticks"]
    )
    del bridges[1]["elements"][1]["entries"][0]["cells"]["pier_width"]
    assert sheet(client, bridges[1:])["errors"] == {
        "e1.f0.pier_width": "Pier in Q100: Fill this in."
    }


def test_no_blank_field_gives_a_better_finding(client):
    """The pier is barely undermined, and every default that has a field of its own is given."""
    table = example_table().query("bridge == 'Quarry Road'")
    table = table.assign(**{"angle [deg]": [None, 20] * 2, "pier_length [m]": [None, 6] * 2})
    table["nose_shape"] = [None, "round"] * 2
    deepest = scourdl.bridge(table).foundations["scour_elevation [m]"].min()
    table["foundation_bottom [m]"] = [None, deepest + 0.01] * 2
    (bridge,) = opened(client, table.to_csv(index=False)).json()["bridges"]
    for tick in sheet(client, [bridge])["ticks"]:
        for entry in bridge["elements"][tick["element"]]["entries"]:
            entry["confirmed"].append(tick["key"])
    for element in bridge["elements"]:
        cells = element["entries"][1]["cells"]
        for name, text in dict(cells).items():
            cells[name] = ""
            ranking = client.post("/bridge-ranking", json={"bridges": [bridge]})
            assert "not undermined" not in ranking.raise_for_status().text, name
            cells[name] = text


def test_the_forms_sheet_has_no_rows_and_no_code_names(client):
    bridge = example(client)[0]
    for entry in bridge["elements"][3]["entries"]:
        entry["cells"] |= {"foundation_bottom": "", "method": "froehlich_design"}
    bridge["elements"][2]["entries"][0] = None
    result = sheet(client, [bridge], "us")
    text = re.sub(r"<style>.*?</style>|<[^>]+>", " ", result["html"], flags=re.S)
    text += " ".join(tick["text"] for tick in result["ticks"])
    assert "Pier 2 in Q100 needs foundation bottom" in text
    assert re.findall(r"\w+_\w+|\b[Rr]ows?\b(?! factor| of piles)|data\.\w+|\d m\b", text) == []


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "", "a.csv"),
        ("a.xlsx", "PK", "a.xlsx"),
        ("a.p01.hdf", "no plan", "a.p01.hdf"),
        ("a.csv", "pier_width [m],flow_depth [m]\n1,2\n", "no table of bridges"),
        ("a.csv", TABLE.replace("=A1;Q100;A", ";Q100;A"), "row 7: write the bridge's name"),
        ("a.csv", "kind,flow_depth [m]\n" + "pier,2\n" * (MOST_ROWS + 1), "opens 10,000 rows"),
    ],
    ids=["empty", "workbook", "plan", "sites", "nameless", "long"],
)
def test_a_file_that_cannot_be_opened_gets_one_line(client, name, content, words):
    response = opened(client, content, name)
    error = response.json()["error"]
    assert response.status_code == 422 and words in error
    assert not re.search(r"\n|scourdl |/tmp", error)
