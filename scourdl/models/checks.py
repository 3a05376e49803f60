"""What a predictor asks of the numbers that it finds in a model file."""

from typing import Any

import numpy as np


def require(condition: Any, message: str) -> None:
    if not condition:
        raise ValueError(message)


def require_array(name: str, array: Any, shape: tuple[int | None, ...], kind: str = "f") -> None:
    """Require finite floats ("f") or signed integers ("i") of a shape; None is any length."""
    require(
        isinstance(array, np.ndarray)
        and array.dtype.kind == kind
        and array.ndim == len(shape)
        and all(wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True))
        and np.isfinite(array).all(),
        f"{name} has the wrong shape or type, or is not finite",
    )


def require_number(name: str, value: Any) -> None:
    require(isinstance(value, float) and np.isfinite(value), f"{name} must be a finite number")


def is_index(value: Any, length: int) -> bool:
    return type(value) is int and 0 <= value < length
