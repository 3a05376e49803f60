import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import scourdl
from scourdl.explain.formulas import Branch
from scourdl.report import accuracy_figures, canvas, formula_figures, page
from scourdl.scoring.metrics import score

HEADERS = ["$x^$", "<script>alert`1`</script>", "=cmd|x"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(1, 2, (60, 3)), columns=HEADERS)
    frame["depth [ft]"] = frame @ np.array([3, 2, 1]) + rng.normal(0, 0.1, 60)
    frame["study"] = [f"<b>$\\lab{number % 30}$" for number in range(60)]
    out = tmp_path_factory.mktemp("run")
    return scourdl.train(frame, target="depth", model="linear", out=out, parallel={"workers": 1})


def test_the_page_starts_with_the_answer_and_needs_no_other_file(run):
    html = (run.folder / "report.html").read_text("utf-8")
    top = html[: html.index("<img")]
    assert f"{run.metrics['held_out']['rmse']:.3g} ft" in top
    assert f"{run.metrics['held_out']['coverage']:.1%}" in top and "5 folds of whole groups" in top
    assert html.count("src=") == html.count('src="data:image/png') and "http:" not in html
    assert "The 25 largest of 30 are drawn" in html and "imulated" not in html


def test_every_figure_is_a_png_a_pdf_and_in_tensorboard(run):
    pngs, pdfs = ({p.stem for p in run.folder.glob(f"figures/*.{kind}")} for kind in ("png", "pdf"))
    assert (
        pngs == pdfs >= {"observed_predicted", "group_errors", "taylor", "permutation_importance"}
    )
    events = EventAccumulator(str(run.folder / "tensorboard")).Reload()
    assert set(events.Tags()["images"]) == {f"figures/{name}" for name in pngs}


def test_a_users_text_stays_text(run):
    html = (run.folder / "report.html").read_text("utf-8")
    assert "<script" not in html and "<b>$" not in html and "&lt;script&gt;" in html
    inputs = pd.read_csv(run.folder / "importance.csv")["input"]
    assert inputs.tolist() == [*HEADERS[:2], "'=cmd|x"]


def test_results_survive_a_failure_in_drawing(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "render", lambda task: 1 / 0)
    run = scourdl.train(model="linear", out=tmp_path, parallel={"workers": 1})
    assert "the report failed (ZeroDivisionError" in run.metrics["warnings"][-1]
    assert (tmp_path / "metrics.json").exists() and not (tmp_path / "report.html").exists()


def test_without_a_report_matplotlib_is_not_imported(tmp_path):
    code = (
        "import sys, scourdl\n"
        "scourdl.compare(models=['linear'], out='out', report=False, parallel={'workers': 1})\n"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_a_taylor_diagram_puts_a_model_at_its_centred_error():

    scores = score([1, 2, 3, 5], [3, 2.5, 1, 2])
    figure = Figure()
    accuracy_figures.taylor(figure, {"held out": pd.DataFrame([scores], ["m"])}, "m")
    points = {line.get_label(): line.get_xydata()[0] for line in figure.axes[0].lines}
    assert np.linalg.norm(points["m"] - points["observed"]) == pytest.approx(scores["centred_rmse"])
    assert points["m"][0] < 0 and figure.axes[0].get_xlim()[0] < points["m"][0]


def test_a_large_tree_fits_a_page_and_says_that_it_is_simulated():
    def grow(conditions):
        leaves = 2 ** (7 - len(conditions))
        yield Branch(conditions, 4 * leaves, leaves, "1 + 2·x" if leaves == 1 else "")
        for sign in "≤>" if leaves > 1 else "":
            yield from grow((*conditions, f"x {sign} 1"))

    def draw(figure):
        figures.append(figure)
        formula_figures.model_tree(figure, list(grow(())), "y")

    figures = []
    canvas.render((draw, True))
    assert figures[0].get_figheight() < 9 and figures[0].get_suptitle() == "Simulated data"
    assert sum("16 leaves" in text.get_text() for text in figures[0].axes[0].texts) == 8
