"""How one pipeline is to be fitted, as plain data."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from scourdl.errors import InputError

Link = Literal["identity", "sqrt", "log"]


@dataclass(frozen=True)
class Prep:
    """The `prep.*` settings."""

    # physics: groups in, target over the baseline out. dimensionless: target over its scale.
    name: Literal["physics", "dimensionless", "raw"] = "raw"
    sizes: bool = False  # the dimensional quantities beside the groups
    direct: bool = False  # learn the target itself, and not its ratio to the baseline or scale
    anchor: bool = False  # beyond the training ranges, return to the rescaled baseline
    logs: bool = False  # the logarithm of each input that is positive on the training rows
    link: Link = "identity"  # applied to the target's ratio, where its sign allows
    time_law: bool = False  # learn the equilibrium, and fit a rising law for the time
    balance: float = 0.0  # rows weigh (the size of their group)^-balance
    emphasis: float = 0.0  # and, since errors count in metres, (the target's divisor)^emphasis
    impute: Literal["median", "mean"] = "median"
    max_missing: float = 1.0  # an input with a larger share of gaps is left out
    scaling: Literal["none", "standard", "minmax"] = "none"
    outliers: Literal["none", "iqr", "isolation_forest"] = "none"
    min_correlation: float = 0.0  # an input less correlated with the target is left out
    eliminate: bool = False  # recursive feature elimination

    def __post_init__(self) -> None:
        for name in ("balance", "emphasis", "max_missing", "min_correlation"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"prep.{name} must be from 0 to 1")


@dataclass(frozen=True)
class Recipe:
    name: str  # what the output calls it
    model: str | None  # None: the preparation's reference alone, times one factor
    params: dict[str, Any] = field(default_factory=dict)
    prep: Prep = field(default_factory=Prep)
    prior: float = 1.0  # its share of a blend before any evidence, relative to the others'

    @cached_property
    def key(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    def given(self, params: dict[str, Any]) -> "Recipe":
        """Return the recipe with some of its hyperparameters replaced."""
        return replace(self, params=self.params | params)
