"""From features to an estimator's inputs. It runs on symbols as well as on arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from scourdl.arrays import Array, Columns, is_missing
from scourdl.models.scaling import clipping_limits, standardise
from scourdl.pipeline.features import SOURCES, Features
from scourdl.pipeline.recipe import InputRules
from scourdl.tracing.symbols import clip

MOST_LEVELS = 30  # of a text column; rarer ones count as unseen
# An input or an output is clipped this many times its training range beyond either end. One that
# hardly varied in training says nothing about values far away, yet a slope fitted to it would.
MARGIN = 1.0


@dataclass(frozen=True)
class Input:
    """How one input of the estimator is made from a feature: imputed, clipped and scaled."""

    name: str  # a dimensionless number, a quantity or another column
    fill: float  # stands in for a missing value
    level: str | None = None  # of a text column: the input is 1 where the text is this
    levels: tuple[str, ...] = ()  # and these are all the levels that have an input
    floor: float | None = None  # if given, the input is the logarithm of max(value, floor)
    offset: float = 0.0
    spread: float = 1.0
    limits: tuple[float, float] | None = None  # of the value or its logarithm

    @property
    def label(self) -> str:
        """The input's name in tables and figures."""
        if self.level is not None:
            return f"{self.name} = {self.level}"
        return self.name if self.floor is None else f"ln {self.name}"

    def unscaled(self, values: Array) -> Array:
        """Return the values of the column at which the input takes `values`."""
        values = values * self.spread + self.offset
        return values if self.floor is None else np.exp(values)

    def unlimited(self, column: Array) -> Array:
        """Return the column imputed, as a number or a logarithm, but not clipped or scaled."""
        if self.level is not None:
            # A missing or unseen category counts as the training rows' mix of categories.
            known: Any = False
            for level in self.levels:
                known = known | (column == level)
            return np.where(column == self.level, 1.0, np.where(known, 0.0, self.fill))
        value = np.where(np.isnan(column), self.fill, column)
        return value if self.floor is None else np.log(np.maximum(value, self.floor))

    def __call__(self, column: Array) -> Array:
        return (clipped(self.unlimited(column), self.limits) - self.offset) / self.spread


def input_values(inputs: tuple[Input, ...], features: Features) -> list[Array]:
    """Return each input's values for these features."""
    columns = features.columns(*SOURCES)
    return [one(columns[one.name]) for one in inputs]


def matrix(values: list[Array], rows: int) -> Array:
    """Return the inputs side by side; one column of zeros if there are none."""
    return np.column_stack(values) if values else np.zeros((rows, 1))


def limits_of(values: Array) -> tuple[float, float]:
    """Return the limits to which an input or a ratio with these training values is clipped."""
    low, high = clipping_limits(values, MARGIN)
    return float(low), float(high)


def clipped(values: Array, limits: tuple[float, float] | None) -> Array:
    """Return the values within their limits, if there are any."""
    return values if limits is None else clip(values, *limits)


def fit_inputs(columns: Columns, rules: InputRules) -> tuple[Input, ...]:
    """Return the inputs for training rows. A constant or too often missing column has none."""
    inputs: list[Input] = []
    for name, column in columns.items():
        known = column[~is_missing(column)]
        if not len(known) or 1 - len(known) / len(column) > rules.max_missing:
            continue
        if column.dtype == object:
            levels = tuple(sorted(pd.Series(known).value_counts().index[:MOST_LEVELS]))
            if len(levels) > 1:
                inputs += [Input(name, float(np.mean(known == x)), x, levels) for x in levels]
        elif np.ptp(known) > 1e-12 * np.abs(known).max():
            inputs.append(_number(name, column, known, rules))
    return tuple(inputs)


def _number(name: str, column: Array, known: Array, rules: InputRules) -> Input:
    fill = float(np.median(known) if rules.impute == "median" else known.mean())
    floor = float(f"{known.min() / 100:.0e}") if rules.logs and known.min() > 0 else None
    values = Input(name, fill, floor=floor).unlimited(column)
    plain = Input(name, fill, floor=floor, limits=limits_of(values))
    if rules.scaling == "minmax":
        return replace(plain, offset=float(values.min()), spread=float(np.ptp(values)))
    if rules.scaling == "standard":
        standard = standardise(values)
        return replace(plain, offset=float(standard.centre), spread=float(standard.spread) or 1.0)
    return plain
