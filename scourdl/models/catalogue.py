"""Models by name: each YAML file under conf/model names an estimator."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import yaml

from scourdl.errors import unknown

if TYPE_CHECKING:
    from scourdl.models.base import Regressor


@cache
def options(group: str) -> dict[str, dict[str, Any]]:
    """Return the content of each option of a configuration group."""
    paths = sorted(files("scourdl.conf").joinpath(group).iterdir(), key=lambda path: path.name)
    return {
        path.name.removesuffix(".yaml"): yaml.safe_load(path.read_text(encoding="utf-8"))
        for path in paths
        if path.name.endswith(".yaml")
    }


@cache
def estimator_class(model: str) -> type["Regressor"]:
    if "_target_" not in options("model").get(model, {}):
        raise unknown("model", model, options("model"))
    cls: type[Regressor] = resolve_name(options("model")[model]["_target_"])
    return cls


def build(model: str, params: Mapping[str, Any]) -> "Regressor":
    return estimator_class(model)(**params)
