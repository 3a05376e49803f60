"""Named columns, the form in which every table is passed around."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.internals import create_dataframe_from_blocks

Array = NDArray[Any]
# Columns of equal length by name. A problem's quantities are in SI, with angles in degrees. Numbers
# are float64 with NaN where a value is missing, and texts an object array with "" there.
Columns = Mapping[str, Array]


def is_missing(values: Array) -> Array:
    """Return which rows have no value."""
    return values == "" if values.dtype.kind in "OU" else np.isnan(values)


def all_missing(rows: int, text: bool) -> Array:
    """Return a column of texts or of numbers in which no row has a value."""
    return np.full(rows, "", object) if text else np.full(rows, np.nan)


def filled(values: Array, default: Array | float) -> Array:
    """Return the numbers with `default` where they are missing."""
    return np.where(np.isnan(values), default, values)


def chosen(names: Array, default: Array | str) -> Array:
    """Return the texts with `default` where they are missing."""
    return np.where(names == "", default, names)


def factorized(values: Array) -> tuple[Array, Array]:
    """Return each row's place among the distinct values, and those. Missing is a value too."""
    if len(values) == 1:  # for a single site, a hash table costs more than all that it saves
        return np.zeros(1, np.intp), values.copy()
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return codes, distinct


def categorical(codes: Array, texts: Iterable[str]) -> pd.Categorical:
    """Return the column that has, on each row, the text of its code. No two texts are the same."""
    return pd.Categorical.from_codes(codes, dtype=_categories(tuple(texts)), validate=False)


@lru_cache(maxsize=1000)
def _categories(texts: tuple[str, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(texts)


def frame(names: Sequence[str], columns: Sequence[Any], index: pd.Index) -> pd.DataFrame:
    """Return arrays as a DataFrame, in which each keeps its type.

    For one site, the checks in DataFrame's constructor would take as long as all the equations.
    """
    blocks, plain = [], defaultdict(list)
    for at, values in enumerate(columns):
        if isinstance(values, np.ndarray):
            plain[values.dtype].append(at)
        else:
            blocks.append((values, np.array([at])))
    blocks += [(np.array([columns[at] for at in same]), np.array(same)) for same in plain.values()]
    return create_dataframe_from_blocks(blocks, index, _labels(tuple(names)).view())


@lru_cache(maxsize=100)
def _labels(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)


def take(columns: Columns, rows: Array | slice | int) -> dict[str, Any]:
    """Return some rows of every column, or its cell in one row."""
    return {name: values[rows] for name, values in columns.items()}


def length(columns: Columns) -> int:
    """Return the number of rows."""
    return len(next(iter(columns.values())))


def joined(parts: Sequence[Columns]) -> dict[str, Array]:
    """Return the rows of several tables with the same columns, one table after another."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
