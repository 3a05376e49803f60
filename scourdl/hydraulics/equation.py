"""What lets one equation run on scalars, lists, arrays and the symbols of a stored formula."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from scourdl.arrays import Array
from scourdl.errors import unknown
from scourdl.hydraulics.symbols import SYMBOLS
from scourdl.tracing.steps import Term, Traced, argument

NONE = np.array(np.nan)  # an argument that is not given
Terms = dict[str, Array]  # the values of a formula's symbols, in SI
Result = TypeVar("Result", Array, Terms)


def equation(function: Callable[..., Result]) -> Callable[..., Result]:
    """Make a function of keyword arguments an equation.

    It is handed arrays, which have their `SYMBOLS` when its workings are printed, and NumPy's
    warnings are silenced. Scalars in give a scalar out.
    """

    @wraps(function)
    def on_arrays(**arguments: Any) -> Any:
        given = {**(function.__kwdefaults__ or {}), **arguments}
        with np.errstate(all="ignore"):
            result = function(**{name: named(name, value) for name, value in given.items()})
        if isinstance(result, dict):
            return {name: _plain(value) for name, value in result.items()}
        return _plain(result)

    return on_arrays


def named(name: str, value: Any) -> Array:
    """Return a value as an array, which printed formulas show as they show this argument."""
    if not hasattr(value, "__array_function__"):  # arrays and symbols implement it themselves
        value = np.asarray(value)
    return argument(SYMBOLS.get(name) or Term(name, name.replace("_", " ")), value)


def _plain(result: Any) -> Any:
    return result[()] if isinstance(result, np.ndarray) and type(result) is not Traced else result


def lookup(kind: str, names: Array | str, table: Mapping[str, Array | float]) -> Array:
    """Return each name's entry in the table, or NaN if it is missing. An unknown name is an error.

    >>> lookup("nose_shape", np.array(["sharp", ""]), {"round": 1.0, "sharp": 0.9})
    array([0.9, nan])
    """
    entry: Any = np.nan
    known: Any = names == ""
    for name, value in reversed([*table.items()]):
        matches = names == name
        entry, known = np.where(matches, value, entry), known | matches
    if isinstance(names, np.ndarray) and not known.all():  # a symbol has no values to check
        raise unknown(kind, str(names[~known][0]), table)
    return entry
