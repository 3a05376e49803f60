"""A report's importances and explanations."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from scourdl.explain.explanation import Explanation
from scourdl.report import influence_figures as figures
from scourdl.report.canvas import short
from scourdl.report.influence_figures import MOST_INPUTS
from scourdl.report.page import Block, Chart, Listing, cell, with_unit

MOST_PANELS = 8
# Each figure of importances: its methods and its caption.
KINDS = {
    "shap_importance": (["shap"], "The mean size of each input's SHAP values."),
    "permutation_importance": (
        ["permutation"],
        "How far the RMSE of {rows:,} held-out rows rises when an input is shuffled, with the "
        "standard deviation over shuffles.",
    ),
    "integrated_gradients": (
        ["integrated_gradients"],
        "The mean size of each input's Integrated Gradients.",
    ),
    "model_importance": (
        ["trees", "masks", "ebm"],
        "The estimators' own importances, by the inputs that they were shown.",
    ),
}


def importances(tables: Mapping[str, pd.DataFrame]) -> list[Block]:
    """Draw each model's importance.csv."""
    blocks: list[Block] = []
    for name, (methods, caption) in KINDS.items():
        rankings = [
            (f"{model}: {member}" if member else model, lines)
            for model, table in tables.items()
            for member, lines in table[table["method"].isin(methods)].groupby("member", sort=False)
        ]
        if not rankings:
            continue
        caption = caption.format(rows=rankings[0][1]["rows"].iloc[0])
        caption += _leading(max(len(lines) for _, lines in rankings))
        for start in range(0, len(rankings), MOST_PANELS):
            draw = partial(figures.importance_bars, rankings=rankings[start : start + MOST_PANELS])
            blocks.append(
                Chart(name + (f"_{start // MOST_PANELS + 1}" if start else ""), caption, draw)
            )
    return blocks


def explanation_blocks(found: Explanation) -> list[Block]:
    """Return the figures of SHAP values, partial dependence, masks and shapes."""
    unit, name, target = found.unit, found.model.card.model, found.model.schema.target.name
    order = np.argsort(-found.shap.abs().mean().to_numpy(), kind="stable")[:MOST_INPUTS]
    leading = {"shares": found.shap.iloc[:, order], "values": found.values.iloc[:, order]}
    some, target = _leading(found.shap.shape[1]), with_unit(target, unit)
    return [
        Chart(
            "shap_beeswarm",
            f"The SHAP values of {name}: what an input adds to each row's prediction. Grey squares "
            f"are texts or gaps.{some}",
            partial(figures.beeswarm, **leading, label=with_unit("SHAP value", unit)),
        ),
        Chart(
            "shap_dependence",
            f"SHAP values against each input's own value.{some}",
            partial(figures.shap_dependence, **leading, unit=unit),
        ),
        Chart(
            "shap_waterfall",
            f"From the base, the background's mean prediction, to that for row {found.row}.",
            partial(figures.waterfall, steps=_steps(found), base=found.base, target=target),
        ),
        Chart(
            "partial_dependence",
            f"Partial dependence of {name}: its predictions with one input set alike in every row. "
            f"Where inputs are correlated, this includes combinations never measured.{some}",
            partial(figures.partial_dependence, curves=found.dependence, target=target),
        ),
        Listing("partial_dependence", "Partial dependence.", found.dependence, most_rows=5),
        *_masks(found),
        *shape_blocks(found.shapes, found.fitted),
    ]


def shape_blocks(shapes: pd.DataFrame | None, fitted: str) -> list[Block]:
    if shapes is None:
        return []
    by_input, score = shapes.groupby("input", sort=False), shapes.columns[-1]
    unit = score.removeprefix("score")
    swing = (by_input[score].max() - by_input[score].min()).nlargest(MOST_INPUTS)
    drawn = {name: by_input.get_group(name) for name in swing.index}
    return [
        Chart(
            "ebm_shapes",
            f"The EBM's shape functions: what each input adds to {fitted}. Effects of pairs are "
            f"not drawn.{_leading(by_input.ngroups)}",
            partial(figures.shape_functions, shapes=drawn, label=f"added to {fitted}{unit}"),
        ),
        Listing("ebm_shapes", f"The shape functions' steps, in {fitted}.", shapes, most_rows=5),
    ]


def _masks(found: Explanation) -> list[Block]:
    if (masks := found.masks) is None:
        return []
    shares = masks.iloc[np.argsort(found.predicted.to_numpy())]
    shares = shares[masks.mean().nlargest(MOST_INPUTS).index]
    caption = f"TabNet's masks: each row's attention to each input.{_leading(masks.shape[1])}"
    table = masks.reset_index(allow_duplicates=True)
    return [
        Chart("tabnet_masks", caption, partial(figures.masks, shares=shares)),
        Listing("tabnet_masks", "TabNet's masks, as shares.", table, most_rows=5),
    ]


def _steps(found: Explanation) -> pd.Series:
    labels = [
        f"{short(name, 58)} = {short(cell(value), 12) or '(gap)'}"
        for name, value in found.values.loc[found.row].items()
    ]
    steps = found.shap.loc[found.row].set_axis(labels).sort_values(key=abs, ascending=False)
    if len(rest := steps.iloc[MOST_INPUTS:]) < 2:
        return steps
    return pd.concat([steps.head(MOST_INPUTS), pd.Series({f"{len(rest)} others": rest.sum()})])


def _leading(inputs: int) -> str:
    return f" The leading {MOST_INPUTS} of {inputs} inputs are drawn." * (inputs > MOST_INPUTS)
