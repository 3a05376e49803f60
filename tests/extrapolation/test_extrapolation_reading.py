"""However readings are kept, they give the same runs, and runs.csv trains a model."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import scourdl
from scourdl.cli import main
from scourdl.errors import InputError

MINUTES = np.array([0, 1, 2, 5, 10, 20, 40, 60, 120, 240, 480, 960, 1440])
RUNS = {"A": (5, 0.3), "B": (7.5, 0.3), "C": (10, 0.34)}  # the pier's width and the velocity


def depths(width):
    return (1.8 * width * np.tanh((MINUTES / (20 * width)) ** 0.4)).round(2)


def long():
    return pd.concat(
        pd.DataFrame(
            {
                "Run": name,
                "Pier diameter (cm)": width,
                "Flow depth (cm)": 15,
                "Velocity (m/s)": velocity,
                "d50 (mm)": 0.9,
                "Time (min)": MINUTES,
                "Scour depth (cm)": depths(width),
            }
        )
        for name, (width, velocity) in RUNS.items()
    ).reset_index(drop=True)


def workbook(folder, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(list(row))
    book.save(folder / "readings.xlsx")
    return folder / "readings.xlsx"


def block(width, velocity):
    return [
        ["Pier diameter (cm)", width],
        ["Flow depth (cm)", 15],
        ["Velocity (m/s)", velocity],
        ["d50 (mm)", 0.9],
    ]


def readings(width):
    return [["Time (min)", "Scour depth (cm)"], *zip(MINUTES, depths(width), strict=True)]


def plain_sheets():
    return {name: [*block(*run), [], *readings(run[0])] for name, run in RUNS.items()}


def with_titles_and_a_summary():
    notes = {"Notes": [["Flume 2, spring term"], ["Sand sieved on", datetime.date(2026, 3, 1)]]}
    summary = [["Run", "Pier diameter (cm)", "Duration (h)", "Final scour depth (cm)"]]
    summary += [[name, width, 24, depths(width)[-1]] for name, (width, _) in RUNS.items()]
    head = [["Pier scour tests"], ["Date", datetime.date(2026, 3, 2)], ["Duration (h)", 24]]
    sheets = {name: [*head, *rows, [], ["Pump stopped"]] for name, rows in plain_sheets().items()}
    return notes | {"Summary": summary} | sheets


def with_a_condition_that_one_run_has():
    sheets = plain_sheets()
    sheets["B"].insert(0, ["Water temperature (°C)", 18])
    return sheets


def with_remarks_on_one_sheet():
    sheets = plain_sheets()
    sheets["B"][5] = [*sheets["B"][5], "Remarks"]
    sheets["B"][8] = [*sheets["B"][8], "ripples"]
    return sheets


def with_conditions_in_a_row():
    return {
        name: [*zip(*block(*run), strict=True), [], *readings(run[0])] for name, run in RUNS.items()
    }


def with_conditions_beside():
    return {
        name: [
            [*row, None, *(block(*run)[at] if at < 4 else ())]
            for at, row in enumerate(readings(run[0]))
        ]
        for name, run in RUNS.items()
    }


def with_clock_times_and_a_counter():
    def rows(width):
        yield ["No.", "Clock", "Elapsed time (min)", "ds (cm)"]
        for at, (time, depth) in enumerate(readings(width)[1:]):
            yield [at + 1, datetime.time((9 + time // 60) % 24, time % 60), time, depth]

    return {name: [*block(*run), *rows(run[0])] for name, run in RUNS.items()}


def with_an_empty_template():
    blank = [[label, None] for label, _ in block(0, 0)]
    times = [[time] for time in MINUTES]
    return plain_sheets() | {"Template": [*blank, [], readings(1)[0], *times]}


def in_columns():
    blocks = [block(*run) for run in RUNS.values()]
    conditions = [[rows[0][0], *(row[1] for row in rows)] for rows in zip(*blocks, strict=True)]
    columns = [MINUTES, *(depths(width) for width, _ in RUNS.values())]
    header = ["Time (min)", *["ds (cm)"] * 3]
    return {"All runs": [["Run", *RUNS], *conditions, header, *zip(*columns, strict=True)]}


def side_by_side():
    sheets = [[["Run", name], *rows] for name, rows in plain_sheets().items()]
    rows = [
        [c for row in own for c in (*row, None, None, None)[:3]]
        for own in zip(*sheets, strict=True)
    ]
    return {"Data": rows}


LAYOUTS = [
    plain_sheets,
    with_titles_and_a_summary,
    with_a_condition_that_one_run_has,
    with_remarks_on_one_sheet,
    with_conditions_in_a_row,
    with_conditions_beside,
    with_clock_times_and_a_counter,
    with_an_empty_template,
    in_columns,
    side_by_side,
]


@pytest.fixture(scope="module")
def expected():
    return scourdl.extrapolate(long()).runs["equilibrium_depth"].to_numpy()


@pytest.mark.parametrize("problem", [None, "pier_time"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_workbook_gives_a_table_that_trains_as_it_stands(layout, problem, expected, tmp_path):
    path = workbook(tmp_path, layout())
    found = scourdl.extrapolate(path, problem, out=tmp_path / "out", report=False)
    assert found.runs["run"].tolist() == list(RUNS)
    table = scourdl.read_table(tmp_path / "out" / "runs.csv", problem="pier")
    assert_allclose(table.target, expected / 100)
    assert_allclose(table.columns["pier_width"], [0.05, 0.075, 0.1])
    assert_allclose(table.columns["velocity"], [0.3, 0.3, 0.34])
    inputs = [column.name for column in table.schema.features]
    assert inputs == ["pier_width", "flow_depth", "velocity", "d50"]


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(
    "arrange",
    [
        lambda frame: frame,
        lambda frame: frame[::-1],
        lambda frame: frame.sample(frac=1, random_state=0),
        lambda frame: frame.sort_values("Time (min)"),
        lambda frame: frame.iloc[np.r_[7:13, 0:7, 13:39]],
    ],
    ids=["in order", "reversed", "shuffled", "by time", "late readings first"],
)
def test_the_order_of_rows_changes_no_run(arrange, labelled, expected):
    frame = arrange(long() if labelled else long().drop(columns="Run"))
    assert_allclose(np.sort(scourdl.extrapolate(frame).runs["equilibrium_depth"]), expected)


def test_runs_of_the_same_conditions_are_told_apart_by_their_clocks(expected):
    runs = scourdl.extrapolate(long()[["Time (min)", "Scour depth (cm)"]]).runs
    assert_allclose(runs["equilibrium_depth"], expected)


@pytest.mark.parametrize(
    ("headers", "units"),
    [
        (("time", "depth"), ("", "")),
        (("t [s]", "scour_depth_over_diameter [-]"), ("s", "")),
        (("Zeit (h)", "Kolktiefe (mm)"), ("h", "mm")),
    ],
)
def test_one_run_needs_only_times_and_depths(headers, units, expected):
    found = scourdl.extrapolate(pd.DataFrame(dict(zip(headers, (MINUTES, depths(5)), strict=True))))
    assert_allclose(found.runs["equilibrium_depth"], expected[:1])
    assert (found.units["last_time"], found.units["upper"]) == units


def test_a_dataframe_may_have_a_column_for_each_run(expected):
    wide = {f"Run {name} (cm)": depths(width) for name, (width, _) in RUNS.items()}
    runs = scourdl.extrapolate(pd.DataFrame({"t (min)": MINUTES, **wide})).runs
    assert_allclose(runs["equilibrium_depth"], expected)


def test_a_mistyped_time_is_named_and_a_time_before_the_start_is_left_out():
    frame = pd.DataFrame({"t": np.where(MINUTES == 240, 24, MINUTES), "ds": depths(5)})
    frame.loc[0, "t"] = -5
    found = scourdl.extrapolate(frame)
    assert found.runs["note"].item().endswith("row 11")
    assert found.readings.left_out == {"row 2": "before the start of the flow"}


def test_depths_can_be_computed_from_a_gauge(expected):
    frame = pd.DataFrame({"t (min)": MINUTES, "gauge (cm)": 30 - depths(5)})
    with pytest.raises(InputError, match="depth at time zero"):
        scourdl.extrapolate(frame, columns={"scour_depth": "gauge"})
    found = scourdl.extrapolate(frame, derive={"scour_depth": "30 - gauge"})
    assert_allclose(found.runs["equilibrium_depth"], expected[:1], rtol=1e-6)


def test_a_filled_condition_comes_through_and_a_changing_one_does_not():
    frame = (
        long().drop(columns="d50 (mm)").assign(**{"Hole width (cm)": lambda f: 3 * f.iloc[:, -1]})
    )
    found = scourdl.extrapolate(frame, "pier_time", fill={"d50": "0.9mm"})
    assert found.runs["d50 [mm]"].tolist() == [0.9] * 3
    assert not found.runs.columns.str.contains("Hole").any()
    assert any("Hole width" in note for note in found.readings.notes)


def test_a_run_that_cannot_be_extrapolated_keeps_its_row_and_says_why():
    frame = long().drop(index=range(4, 13))
    frame.loc[24, "Scour depth (cm)"] *= 10  # a slipped decimal point
    runs = scourdl.extrapolate(frame).runs
    assert runs["equilibrium_depth"].isna().tolist() == [True, True, False]
    assert "has 3" in runs["note"][0] and runs["note"][1].endswith("row 17")


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({"Scour depth (cm)": lambda f: -f["Scour depth (cm)"]}, {}, "not above zero"),
        ({"Run": lambda f: f.index}, {}, "the table has no run that can be extrapolated"),
        ({"Time (min)": lambda f: f["Time (min)"] / 10 + 540}, {}, "start of the flow"),
        ({"Scour depth (mm)": lambda f: 10 * f["Scour depth (cm)"]}, {}, "columns.scour_depth="),
        ({}, {"problem": "pier"}, "data.problem=pier_time"),
        ({}, {"fill": {"d50": "1mm"}}, "data.problem=pier_time"),
        ({}, {"features": ["d50"]}, "no effect"),
        ({}, {"show": ["A"]}, "no effect"),
        ({}, {"show": ["D"], "out": "unused"}, "show: "),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, settings, message):
    with pytest.raises(InputError, match=message):
        scourdl.extrapolate(long().assign(**change), **settings)


def test_a_doubtful_condition_is_named_with_its_run():
    frame = long()
    frame.loc[frame["Run"] == "B", "Velocity (m/s)"] = 30
    warnings = scourdl.extrapolate(frame, "pier_time").readings.warnings
    assert warnings and all(text.startswith("Check run B: ") for text in warnings)


def test_the_command_line_takes_a_list_of_sheets(tmp_path):
    sheets = {f"Run {name}": rows for name, rows in plain_sheets().items()}
    words = [f"data.path={workbook(tmp_path, sheets)}", "data.sheet=[Run C,1]", "report=false"]
    assert main(["extrapolate", *words, f"out={tmp_path}/a"]) == 0
    assert pd.read_csv(tmp_path / "a" / "runs.csv")["run"].tolist() == ["Run C", "Run A"]


@pytest.mark.slow
def test_the_command_prints_the_laws_and_draws_the_runs(tmp_path, capsys):
    words = ["extrapolate", f"data.path={workbook(tmp_path, plain_sheets())}", f"out={tmp_path}/a"]
    assert main([*words, "parallel.workers=1"]) == 0
    printed = capsys.readouterr().out
    assert "Final depth [cm]" in printed and printed.count("Two hyperbolas") == 3
    assert (tmp_path / "a" / "figures" / "runs_1.png").exists()
    assert main(words) != 0 and "overwrite=true" in capsys.readouterr().err


@pytest.mark.parametrize("bed", [10, 30, 1000])
def test_levels_of_the_bed_are_not_taken_for_depths(bed):
    frame = pd.DataFrame({"t (min)": MINUTES, "z (cm)": bed - depths(5)})[1:]
    with pytest.raises(InputError, match="depths fall with time"):
        scourdl.extrapolate(frame)


@pytest.mark.parametrize("header", ["Gauge (cm)", "Point gage reading (cm)", "Bed level [cm]"])
def test_a_gauge_that_rises_from_its_own_zero_is_not_taken_for_depths(header, expected):
    frame = pd.DataFrame({"t (min)": MINUTES, header: depths(5)})
    assert_allclose(scourdl.extrapolate(frame).runs["equilibrium_depth"], expected[:1])
    with pytest.raises(InputError, match="may not count from the first bed level"):
        scourdl.extrapolate(frame.assign(**{header: frame[header] + 2})[1:])


def test_a_run_that_lacks_a_condition_keeps_its_final_depth(expected):
    frame = long().astype({"Flow depth (cm)": float})
    frame.loc[(frame["Run"] == "B") | (frame["Time (min)"] > 0), "Flow depth (cm)"] = np.nan
    runs = scourdl.extrapolate(frame, "pier_time").runs
    assert_allclose(runs["equilibrium_depth"], expected)
    assert_allclose(runs["flow_depth [cm]"], [15, np.nan, 15])


def test_a_title_above_a_pair_of_columns_names_its_run(expected, tmp_path):
    blocks = [[[f"Run {name}", None], *readings(width)] for name, (width, _) in RUNS.items()]
    rows = [[cell for row in own for cell in (*row, None)] for own in zip(*blocks, strict=True)]
    runs = scourdl.extrapolate(workbook(tmp_path, {"Data": rows})).runs
    assert runs["run"].tolist() == ["Run A", "Run B", "Run C"] and runs.columns[1] == "readings"
    assert_allclose(runs["equilibrium_depth"], expected)


@pytest.mark.parametrize(
    ("header", "unit"), [("b={}", ""), ("b = {} cm", ""), ("ds (mm), b={} cm", "mm")]
)
def test_a_condition_may_head_each_runs_column(header, unit, expected):
    wide = {header.format(width): depths(width) for width, _ in RUNS.values()}
    found = scourdl.extrapolate(pd.DataFrame({"t (min)": MINUTES, **wide}))
    assert_allclose(found.runs["equilibrium_depth"], expected)
    assert found.units["equilibrium_depth"] == unit


def test_scaled_depths_are_not_reported_in_the_plain_unit():
    with pytest.raises(InputError, match="is scaled"):
        scourdl.extrapolate(pd.DataFrame({"t (min)": MINUTES, "ds x100 (m)": depths(5)}))


def test_too_many_runs_are_refused():
    frame = pd.DataFrame({"run": np.arange(10_001), "time": 1, "scour depth": 1})
    with pytest.raises(InputError, match="limit of 10,000 runs"):
        scourdl.extrapolate(frame)


def test_a_file_is_no_folder_for_the_results(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        scourdl.extrapolate(long(), out=tmp_path / "out")
    assert (tmp_path / "out").read_text() == "mine"


@pytest.mark.slow
def test_all_that_comes_of_the_example_is_called_simulated(tmp_path, capsys):
    path, out = tmp_path / "readings.xlsx", tmp_path / "out"
    assert main(["extrapolate", f"example={path}"]) == 0
    words = [f"data.path={path}", f"out={out}", "show=[Simulated 01]", "parallel.workers=1"]
    assert main(["extrapolate", *words]) == 0
    assert "SIMULATED" in capsys.readouterr().out
    assert "Simulated data" in (out / "report.html").read_text("utf-8")
    assert scourdl.read_table(out / "runs.csv", problem="pier").simulated
    assert scourdl.read_table(path, problem="pier_time").simulated
    found = scourdl.extrapolate(path, "pier_time", sheet=[1, 2])
    assert repr(found) == "<Extrapolation: readings (simulated), 2 runs>"
    assert "SIMULATED" in found._repr_html_() and list(found.plot()) == ["runs_1"]


def test_a_column_of_simulated_depths_is_no_mark():
    frame = long().assign(Simulated=lambda frame: frame["Scour depth (cm)"] + 1)
    assert not scourdl.extrapolate(frame).readings.simulated
