"""Figures of what moves a prediction."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from scourdl.report import canvas
from scourdl.report.canvas import BLUE, COLUMN, GREY, RED, Axes, Figure, short, wrapped
from scourdl.report.page import cell, with_unit

MOST_INPUTS = 12
MEASURES = {
    "shap": "mean |SHAP value|",
    "permutation": "rise in held-out RMSE",
    "integrated_gradients": "mean |integrated gradient|",
    "trees": "share of the trees' gain",
    "masks": "share of TabNet's attention",
    "ebm": "share of the EBM's main effects",
}


def importance_bars(figure: Figure, rankings: list[tuple[str, pd.DataFrame]]) -> None:
    """Draw a titled panel for each method's lines of importance.csv."""
    longest = min(MOST_INPUTS, max(len(lines) for _, lines in rankings))
    axes = canvas.panels(figure, len(rankings), 0.7 + 0.23 * longest, across=2)
    for panel, (title, lines) in zip(axes, rankings, strict=True):
        lines = lines.head(MOST_INPUTS)
        method, unit = lines["method"].iloc[0], lines["unit"].iloc[0]
        errors = {"xerr": lines["sd"], "error_kw": {"lw": 0.7}} if method == "permutation" else {}
        panel.barh(range(len(lines)), lines["importance"], 0.7, color=BLUE, **errors)
        canvas.name_rows(panel, lines["input"], 26)
        panel.set_xlabel(short(with_unit(MEASURES[method], "" if unit == "share" else unit), 36))
        panel.set_title(short(title))


def beeswarm(figure: Figure, shares: pd.DataFrame, values: pd.DataFrame, label: str) -> None:
    """Draw each row's attributions, coloured by the rank of the input's value."""
    figure.set_size_inches(1.5 * COLUMN, 1.1 + 0.33 * shares.shape[1])
    axes = figure.add_subplot()
    axes.axvline(0, color=GREY, lw=0.7)
    edges = np.histogram_bin_edges(shares, 80)
    for position in range(shares.shape[1]):
        x, value = shares.iloc[:, position], values.iloc[:, position]
        turn = x.groupby(np.digitize(x, edges)).cumcount().to_numpy()
        offset = (turn + 1) // 2 * (-1.0) ** turn
        y = position + 0.4 * offset / max(np.abs(offset).max(), 4)
        rank = value.rank() if value.dtype.kind == "f" else value.map(lambda _: np.nan)
        rank = (rank - rank.min()) / (rank.max() - rank.min() or 1)
        style = {"s": 7, "lw": 0, "rasterized": shares.size > canvas.DENSE}
        axes.scatter(x[rank.isna()], y[rank.isna()], color="0.7", marker="s", **style)
        points = axes.scatter(x, y, c=rank.astype(float), cmap="viridis", vmin=0, vmax=1, **style)
    canvas.name_rows(axes, shares.columns)
    axes.set_xlabel(label)
    bar = figure.colorbar(points, ax=axes, aspect=30, label="value of the input")
    bar.set_ticks([0, 1], labels=["low", "high"])


def shap_dependence(figure: Figure, shares: pd.DataFrame, values: pd.DataFrame, unit: str) -> None:
    for position, panel in enumerate(canvas.panels(figure, shares.shape[1], 1.9)):
        x = _across(panel, values.iloc[:, position], str(values.columns[position]))
        panel.axhline(0, color=GREY, lw=0.7)
        canvas.dots(panel, x, shares.iloc[:, position])
        panel.set_ylabel(with_unit("SHAP value", unit))


def waterfall(figure: Figure, steps: pd.Series, base: float, target: str) -> None:
    """Walk from the base to one row's prediction. `steps` is indexed by label."""
    figure.set_size_inches(1.6 * COLUMN, 1.3 + 0.26 * len(steps))
    axes = figure.add_subplot()
    ends = base + np.r_[0, steps.cumsum()]
    places = np.arange(len(steps)) + 1
    axes.barh(places, steps, 0.65, ends[:-1], color=np.where(steps > 0, RED, BLUE))
    axes.vlines(ends, np.r_[0, places], np.r_[places, len(ends)], color=GREY, lw=0.6)
    axes.plot(ends[[0, -1]], [0, len(ends)], "kD")
    for y, step, right in zip(places, steps, np.maximum(ends[:-1], ends[1:]), strict=True):
        axes.text(right, y, f" {step:+.3g}", va="center", size=7)
    labels = [f"base = {cell(base)}", *steps.index, f"predicted = {cell(ends[-1])}"]
    canvas.name_rows(axes, labels, 40)
    width = np.ptp(ends) or 1.0
    axes.set(xlim=(ends.min() - 0.05 * width, ends.max() + 0.22 * width), xlabel=short(target, 50))
    axes.locator_params(axis="x", nbins=5)


def partial_dependence(figure: Figure, curves: pd.DataFrame, target: str) -> None:
    by_input = curves.groupby("input", sort=False)
    axes = canvas.panels(figure, by_input.ngroups, 1.9)
    for panel, (name, own) in zip(axes, by_input, strict=True):
        values = own["value"].infer_objects()
        x, (mean, lower, upper) = _across(panel, values, str(name)), own.iloc[:, 2:].to_numpy().T
        band = {"color": BLUE, "alpha": 0.2, "label": "middle half of the rows"}
        if values.dtype.kind == "f":
            panel.fill_between(x, lower, upper, lw=0, **band)
        else:
            panel.vlines(x, lower, upper, lw=8, **band)
        panel.plot(x, mean, "o-" if values.dtype.kind == "f" else "o", c=BLUE, ms=2.5, label="mean")
        panel.set_ylabel(wrapped(target, 24))
    canvas.legend(figure, axes[:1])


def shape_functions(figure: Figure, shapes: Mapping[str, pd.DataFrame], label: str) -> None:
    axes = canvas.panels(figure, len(shapes), 1.9)
    for panel, (name, steps) in zip(axes, shapes.items(), strict=True):
        edges = _across(panel, pd.Series([*steps["low"], steps["high"].iloc[-1]]), name)
        panel.axhline(0, color=GREY, lw=0.7)
        panel.stairs(steps.iloc[:, -1], edges, baseline=None, color=BLUE, lw=1.2)
        panel.sharey(axes[0])
    figure.supylabel(wrapped(label, 34))


def masks(figure: Figure, shares: pd.DataFrame) -> None:
    figure.set_size_inches(1.6 * COLUMN, 1.3 + 0.25 * shares.shape[1])
    axes = figure.add_subplot(xlabel="rows, from the smallest prediction to the largest", xticks=[])
    image = axes.imshow(shares.T, aspect="auto", cmap="viridis", vmin=0, interpolation="nearest")
    canvas.name_rows(axes, shares.columns)
    figure.colorbar(image, ax=axes, label="share of attention")


def _across(axes: Axes, values: pd.Series, label: str) -> pd.Series:
    """Set up a horizontal axis for numbers or categories, and return the values' places on it."""
    axes.set_xlabel(wrapped(label, 30))
    if values.dtype.kind == "f":
        if canvas.spans_decades(values.to_numpy()):
            canvas.log_axis(axes, "x")
        return values
    names = values.value_counts().index[:8]
    labels = [short(name or "(gap)", 12) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.5, len(names) - 0.5)
    return values.map(dict(zip(names, range(len(names)), strict=True))).astype(float)
