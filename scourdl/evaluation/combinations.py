"""One model with several sets of inputs, on the same folds.

A set's model sees its inputs and nothing else. It has no baseline, through which every quantity
would act, and where sets name dimensional quantities it has no scale either.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations as subsets
from typing import Any

import numpy as np
import pandas as pd

from scourdl.arrays import Array
from scourdl.data.splits import NestedFolds
from scourdl.data.table import Table
from scourdl.errors import InputError, unknown
from scourdl.evaluation.engine import Plan, held_out
from scourdl.evaluation.fit_cache import FitCache
from scourdl.evaluation.leaderboard import p_of
from scourdl.evaluation.metrics import score
from scourdl.evaluation.repeats import over_repeats
from scourdl.evaluation.result import Run
from scourdl.evaluation.rounds import run_together
from scourdl.pipeline.features import Features, features_of, trace
from scourdl.pipeline.recipe import Recipe

MOST_SETS = 255  # as `all` makes of eight inputs


@dataclass(frozen=True)
class InputSets:
    """The sets of inputs to try.

    Attributes
    ----------
    sets
        The inputs of each, by its name. The first is the full set.
    scaled
        Whether they are dimensionless numbers, from which the target over its scale is learned.
    """

    sets: dict[str, tuple[str, ...]]
    scaled: bool

    @classmethod
    def of(cls, choice: Any, table: Table, raw: bool) -> "InputSets":
        """Read the setting `combinations`.

        Parameters
        ----------
        choice
            "drop_one", "all", or lists of inputs, by their names or in a list.
        table
            The table that they are inputs of.
        raw
            Whether the models are shown the table's own columns, and not dimensionless numbers.
        """
        features = features_of(trace(table), table.columns)
        numbers = _varying(features.columns("dimensionless", "other"))
        columns = _varying(features.columns("dimensional", "other"))
        problem = table.schema.problem
        dimensional = {q.name for q in problem.quantities if q.dimension != "number"}
        dimensional -= {*problem.dimensionless(table.columns)}
        raw = raw or problem.target is None
        if isinstance(choice, list | tuple):
            choice = {f"M{number}": inputs for number, inputs in enumerate(choice, 1)}
        if not isinstance(choice, Mapping) or not choice:
            full = columns if raw and not table.schema.chosen else numbers
            sets = _by_rule(choice, full)
        else:
            known = [*dict.fromkeys([*numbers, *columns])]
            sets = {str(name): _checked(name, inputs, known) for name, inputs in choice.items()}
            named = [one for inputs in sets.values() for one in inputs]
            offered = columns if raw or dimensional & {*named} else numbers
            full = [*dict.fromkeys([*offered, *named])]
            sets = _full_set_first(sets, full)
        if len(sets) > MOST_SETS:
            raise InputError(f"combinations has {len(sets):,} sets; the limit is {MOST_SETS}")
        return cls(sets, scaled=not raw and not dimensional & {*full})


def _full_set_first(
    sets: Mapping[str, tuple[str, ...]], full: list[str]
) -> dict[str, tuple[str, ...]]:
    """Put the user's own set of all the inputs first, or else add one."""
    for name, inputs in sets.items():
        if set(inputs) == set(full):
            return {name: inputs, **sets}
    others = {name: inputs for name, inputs in sets.items() if name != "full set"}
    return {"full set": tuple(full), **others}


def _varying(columns: Mapping[str, Array]) -> list[str]:
    def varies(values: Array) -> bool:
        if values.dtype == object:
            return len({*values} - {""}) > 1
        known = values[~np.isnan(values)]
        return bool(len(known) and np.ptp(known) > 1e-12 * np.abs(known).max())

    return [name for name, values in columns.items() if varies(values)]


def _by_rule(rule: Any, full: list[str]) -> dict[str, tuple[str, ...]]:
    if rule not in ("drop_one", "all"):
        raise InputError(
            f"combinations={rule}: it takes drop_one, all, or lists of inputs, as in "
            f"combinations.M1=[{','.join(full[:2])}]"
        )
    if len(full) < 2:
        raise InputError("combinations needs two inputs that vary, and this table has fewer")
    if rule == "all" and 2 ** len(full) - 1 > MOST_SETS:
        raise InputError(
            f"combinations=all takes 8 inputs at most, and there are {len(full)}; use drop_one, or "
            "choose some with data.features"
        )
    sets = [tuple(full), *(tuple(x for x in full if x != dropped) for dropped in full)]
    if rule == "all":
        sets = [one for size in range(len(full), 0, -1) for one in subsets(full, size)]
    return {f"M{number}": inputs for number, inputs in enumerate(sets, 1)}


def _checked(name: str, inputs: Any, known: list[str]) -> tuple[str, ...]:
    if not isinstance(inputs, list | tuple) or not inputs:
        example = f"combinations.{name}=[{','.join(known[:2])}]"
        raise InputError(f"each of combinations is a list of inputs, as in {example}")
    inputs = [str(one) for one in inputs]
    strange = [one for one in inputs if one not in known]
    if strange:
        raise unknown(f"varying input for combinations.{name}", strange[0], known)
    return tuple(dict.fromkeys(inputs))


def predictions(
    sets: InputSets, plan: Plan, nestings: Sequence[NestedFolds], cache: FitCache
) -> dict[str, list[Array]]:
    """Return each set's held-out predictions in each repeat, with NaN for the other rows.

    Parameters
    ----------
    sets
        The inputs to try.
    plan
        The model. If it has a search, each set gets its own.
    nestings
        The folds of each repeat.
    cache
        A new cache of the table's fits, whose features are replaced.
    """
    sources = {name: f"set {number}" for number, name in enumerate(sets.sets)}
    cache.features = _features(cache.features, sets, sources)
    cache.rows = replace(cache.rows, features=cache.features)
    plans = {
        name: replace(
            plan,
            name=f"{plan.name}, {name}",
            recipes=tuple(_shown_only(recipe, source, sets.scaled) for recipe in plan.recipes),
            beside=None,
        )
        for name, source in sources.items()
    }
    procedures = [held_out(one, nesting, cache) for one in plans.values() for nesting in nestings]
    found = iter(run_together(f"{plan.name}, {len(plans)} combinations", procedures, cache))
    return {name: [next(found) for _ in nestings] for name in plans}


def _features(features: Features, sets: InputSets, sources: Mapping[str, str]) -> Features:
    """Give each set a source of its own, and take away whatever else could move a prediction."""
    every = features.columns("dimensionless", "dimensional", "other")
    values = {name: x for name, x in features.values.items() if name != "usual_baseline"}
    values["at_rest"] = np.zeros(len(features), bool)
    for name, inputs in sets.sets.items():
        values |= {f"{sources[name]}.{one}": every[one] for one in inputs}
    return Features(values)


def _shown_only(recipe: Recipe, source: str, scaled: bool) -> Recipe:
    rules = recipe.preparation
    inputs = replace(
        rules.inputs, sources=(source,), max_missing=1.0, min_correlation=0.0, eliminate=False
    )
    divisor: Any = "scale" if scaled and rules.reference.divisor != "none" else "none"
    reference = replace(rules.reference, divisor=divisor, time_law=False, anchor=False)
    return replace(recipe, preparation=replace(rules, inputs=inputs, reference=reference))


def scored(
    sets: InputSets, predicted: Mapping[str, list[Array]], run: Run, table: Table
) -> pd.DataFrame:
    """Return one model's lines of combinations.csv. `run` is that model's, on the same folds."""
    observed, factor = table.target / table.schema.target.factor, table.schema.target.factor
    lines: list[dict[str, Any]] = []
    losses = []
    for name, inputs in sets.sets.items():
        pairs = [(observed[~np.isnan(x)], x[~np.isnan(x)] / factor) for x in predicted[name]]
        scores = over_repeats([score(*pair) for pair in pairs])
        losses.append(np.concatenate([(p - o) ** 2 for o, p in pairs]))
        lines.append(
            {
                "combination": name,
                "inputs": ", ".join(inputs),
                "model": run.name,
                **{key: scores.get(key) for key in ("rmse", "mae", "r2")},
                "p_against_full": p_of(losses[-1] - losses[0], run) if lines else np.nan,
                "unit": run.metrics["unit"],
                **scores,
                "n": run.metrics["held_out"]["n"],
            }
        )
    return pd.DataFrame(lines).astype({"p_against_full": float})
