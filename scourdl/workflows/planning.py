"""From a model's name and settings to the plan that the engine evaluates."""

from collections.abc import Mapping
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from scourdl.data.table import Table
from scourdl.errors import InputError, unknown
from scourdl.evaluation import auto
from scourdl.evaluation.engine import Plan
from scourdl.evaluation.search import Search
from scourdl.models.catalogue import estimator_class, options
from scourdl.models.space import Choice, Range, Space
from scourdl.pipeline.bounds import Levels
from scourdl.pipeline.formula import FORMULA_MODELS
from scourdl.pipeline.recipe import Prep, Recipe
from scourdl.workflows.settings import Tuning, checked

RUNNING = ("accelerator", "checkpoint")  # set under `trainer`, for all networks at once


def plan_for(table: Table, config: Mapping[str, Any]) -> Plan:
    params = {k: v for k, v in config["model"].items() if k not in ("name", "_target_", "space")}
    name, changes = config["model"]["name"], config["model"].get("space") or {}
    tuning, seed = checked(Tuning, "tuner", config["tuner"]), config["seed"]
    levels = checked(Levels, "bounds", config["bounds"])
    prep = _prep(table, name, config["prep"])
    optimizer = {"optimizer" if k == "name" else k: v for k, v in config["optimizer"].items()}
    if name == "auto":
        if params or changes or tuning.name != "none":
            raise InputError("model=auto has nothing to set or tune; name another model")
        members = auto.members(table.schema.problem, prep, seed, optimizer)
        return Plan(name, members, None, levels)

    cls = estimator_class(name)
    defaults = {k: v for k, v in cls().get_params().items() if k not in RUNNING}
    shared = {"random_state": seed} | (optimizer if "optimizer" in defaults else {})
    for key in params:
        if key not in defaults:
            raise unknown("key", f"model.{key}", [f"model.{other}" for other in defaults])
    for key in optimizer.keys() - defaults.keys() if "optimizer" in defaults else ():
        raise unknown(
            "key", f"optimizer.{key}", ["optimizer.learning_rate", "optimizer.weight_decay"]
        )
    values = defaults | {k: v for k, v in shared.items() if k in defaults} | params
    recipe = Recipe(name, name, {k: _typed(cls, k, v) for k, v in values.items()}, prep)
    if tuning.name == "none":
        return Plan(name, (recipe,), None, levels)
    usual = options("optimizer")[optimizer["optimizer"]]
    fixed = params.keys() | {key for key, value in optimizer.items() if usual.get(key) != value}
    space = {k: axis for k, axis in _space(cls, defaults, changes).items() if k not in fixed}
    if not space:
        raise InputError(f"nothing of {name} is left to search; set tuner=none")
    search = Search(tuning.name, tuning.budget, space, seed)
    return Plan(f"{name}:{tuning.name}", (recipe,), search, levels)


def _prep(table: Table, model: str, keys: Mapping[str, Any]) -> Prep:
    generic = table.schema.problem.target is None
    name = keys["name"] if keys["name"] != "auto" else "raw" if generic else "physics"
    if generic and name != "raw":
        raise InputError(f"prep={name} needs data.problem; a generic table takes prep=raw")
    # Logarithms on both sides turn a linear formula into the power law that engineers expect.
    link = "identity" if name == "raw" else "log" if model in FORMULA_MODELS else "sqrt"
    defaults = {"logs": name != "raw", "link": link, "emphasis": float(name != "raw")}
    anchored = name == "physics" and table.schema.problem.anchored
    defaults["anchor"] = anchored and model not in FORMULA_MODELS  # it would double a formula
    prep = checked(Prep, "prep", defaults | dict(keys) | {"name": name})
    if prep.anchor and name == "raw":
        raise InputError("prep.anchor needs a problem's baseline, and not prep=raw")
    if prep.time_law and (name == "raw" or table.schema.problem.clock is None):
        raise InputError("prep.time_law needs data.problem=abutment_time, and not prep=raw")
    return prep


def _typed(cls: type, key: str, value: Any) -> Any:
    """Return a hyperparameter as the type that its estimator declares."""
    try:
        return TypeAdapter(get_type_hints(cls.__init__).get(key, Any)).validate_python(value)  # type: ignore[misc]
    except ValidationError as error:
        raise InputError(f"model.{key}={value}: {error.errors()[0]['msg'].lower()}") from None


def _space(cls: Any, defaults: Mapping[str, Any], changes: Mapping[str, Any]) -> Space:
    """Apply `model.space.KEY=[low,high]`, `={choices:[a,b]}` or `=null` to the declared space."""
    space = dict(cls.space)
    for key, change in changes.items():
        if key not in defaults:
            raise unknown("key", f"model.space.{key}", [f"model.space.{k}" for k in defaults])
        axis = space.pop(key, None)
        if isinstance(change, Mapping) and "choices" not in change:
            space[key] = checked(Range, f"model.space.{key}", change)
        elif isinstance(change, list | tuple) and isinstance(axis, Range) and len(change) == 2:
            ends = {"low": change[0], "high": change[1], "log": axis.log, "integer": axis.integer}
            space[key] = checked(Range, f"model.space.{key}", ends)
        elif change is not None:
            values = change["choices"] if isinstance(change, Mapping) else change
            if not isinstance(values, list | tuple) or not values:
                raise InputError(f"model.space.{key} must be a list, such as [1,10]")
            space[key] = Choice(tuple(_typed(cls, key, value) for value in values))
    return space
