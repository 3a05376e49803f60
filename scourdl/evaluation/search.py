"""Nested tuning. The searches of all outer folds advance together, so that their fits stack."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress, product
from math import ceil, prod
from typing import Any

import numpy as np

from scourdl.arrays import Array
from scourdl.data.splits import Fold
from scourdl.evaluation.fit_cache import FitCache
from scourdl.evaluation.fits import Job
from scourdl.evaluation.rounds import Rounds
from scourdl.evaluation.tuners import Tuner
from scourdl.models.space import Choice, Space
from scourdl.pipeline.recipe import Recipe

LEADERS = 0.15  # the share of the candidates that goes on past the early folds

Batches = list[list[Recipe]]  # some candidates of each fold's search


@dataclass(frozen=True)
class Search:
    """One tuner's search around a model's defaults."""

    tuner: type[Tuner]
    budget: int  # evaluations in each search, the defaults' among them
    space: Space
    seed: int
    cheaper: Mapping[str, Any]  # what a candidate has only while it is tried
    prune: bool  # whether the search runs on half the inner folds, and only its leaders on all

    @property
    def grid(self) -> list[dict[str, Any]]:
        """Every point of a space of choices, if the budget allows them all; otherwise none."""
        choices = [axis.values for axis in self.space.values() if isinstance(axis, Choice)]
        if len(choices) < len(self.space) or prod(map(len, choices)) > self.budget:
            return []
        return [dict(zip(self.space, point, strict=True)) for point in product(*choices)]

    @property
    def trials(self) -> int:
        """The number of candidates in each search. No point of a grid is tried twice."""
        return len(self.grid) or self.budget

    def fits(self, folds: Sequence[Fold]) -> int:
        """Return the most fits that the searches of these folds ask for."""
        inner = sum(len(fold.inner) for fold in folds)
        if not self.prune:
            return self.trials * inner
        early = sum(len(_early(fold, 0)) for fold in folds)
        return self.trials * early + (ceil(LEADERS * self.trials) + 1) * inner


@dataclass(frozen=True)
class Trial:
    """One candidate of one search, with its loss."""

    search: int  # the position of its fold in the list searched
    trial: int
    params: dict[str, Any]
    loss: float  # RMSE on the inner folds; infinite if a fit failed
    pruned: bool  # then the loss is an estimate, from half of those folds


def run_searches(
    search: Search,
    defaults: Recipe,
    folds: Sequence[Fold],
    cache: FitCache,
    losses: Callable[[Array, Array], Array],
    on_trials: Callable[[list[Trial]], None],
) -> Rounds[Batches]:
    """Run one search inside each fold.

    Parameters
    ----------
    search, defaults
        The tuner with its space, and the recipe that it varies.
    folds
        The folds on whose inner folds the candidates are scored.
    cache
        It holds the fits of each round.
    losses
        Given some rows and each candidate's predictions for them, it returns each one's loss.
    on_trials
        Is called with each batch of trials, once their losses are final.

    Returns
    -------
    list
        For each fold, the candidates that were tried in full, any defaults first.
    """
    score = partial(_scored, cache, losses)
    early = [_early(fold, at) if search.prune else fold.inner for at, fold in enumerate(folds)]
    tried: list[list[Recipe]] = [[] for _ in folds]
    record = np.empty((len(folds), 0))  # each search's loss for each of its candidates

    proposals = _proposals(search, defaults, len(folds))
    batches = next(proposals)
    while batches:
        found = yield from score(early, batches)
        done, record = len(tried[0]), np.c_[record, found]
        tried = [recipes + batch for recipes, batch in zip(tried, batches, strict=True)]
        if not search.prune:
            on_trials(_trials(search, tried, record, np.zeros(record.shape, bool), done))
        batches = proposals.send(found)
    if not search.prune:
        return tried

    # The defaults and the leaders go on to all the inner folds, which then choose among them.
    leading = record.argsort(kind="stable").argsort() < ceil(LEADERS * search.trials)
    leading[:, 0] = True
    finishers = [list(compress(*pair)) for pair in zip(tried, leading, strict=True)]
    full = yield from score([fold.inner for fold in folds], finishers)
    for loss, kept, final in zip(record, leading, full, strict=True):
        # A pruned one is taken to stay as far behind the winner as it was on the early folds.
        with np.errstate(all="ignore"):
            behind = np.nan_to_num(loss / loss[kept][final.argmin()], nan=np.inf, posinf=np.inf)
        loss[:] = final.min() * np.maximum(behind, 1 + 1e-6)
        loss[kept] = final
    on_trials(_trials(search, tried, record, ~leading, 0))
    return finishers


def _proposals(
    search: Search, defaults: Recipe, searches: int
) -> Generator[Batches, list[Array], None]:
    """Yield a batch of candidates for each search, and take their losses. The last is empty."""
    if search.grid:
        points = [defaults.given(point) for point in search.grid]
        points.sort(key=lambda recipe: recipe.key != defaults.key)
        yield [points for _ in range(searches)]
        yield []
        return

    space = search.space
    levels = [len(axis.values) if isinstance(axis, Choice) else None for axis in space.values()]
    # One seed for all: the searches then start from the same points, and share those fits.
    tuners = [
        search.tuner(len(space), search.budget - 1, search.seed, levels) for _ in range(searches)
    ]
    first = [defaults]
    while tuners[0].spent < tuners[0].budget:
        found = yield [first + [_recipe_at(p, space, defaults) for p in t.ask()] for t in tuners]
        for tuner, loss in zip(tuners, found, strict=True):
            tuner.tell(loss[len(first) :])
        first = []
    yield []


def _scored(
    cache: FitCache,
    losses: Callable[[Array, Array], Array],
    inners: Sequence[Sequence[Fold]],
    batches: Batches,
) -> Rounds[list[Array]]:
    """Fit each search's batch on its inner folds, all at once, and return the losses."""
    pairs = list(zip(batches, inners, strict=True))
    yield [Job(recipe, fold) for batch, some in pairs for recipe in batch for fold in some]
    found = []
    for batch, some in pairs:
        rows = np.any([fold.test for fold in some], axis=0)
        found.append(losses(rows, cache.inner(batch, Fold(rows, ~rows, tuple(some)))))
    return found


def _trials(
    search: Search, tried: Batches, losses: Array, pruned: Array, start: int
) -> list[Trial]:
    """Return every search's trials from the one numbered `start`."""
    trials = []
    for fold, recipes in enumerate(tried):
        for at, recipe in enumerate(recipes[start:], start):
            params = {name: recipe.params[name] for name in search.space}
            trials.append(Trial(fold, at, params, float(losses[fold, at]), bool(pruned[fold, at])))
    return trials


def _early(fold: Fold, at: int) -> Sequence[Fold]:
    """Return half the inner folds. Neighbouring outer folds have one of these fits in common."""
    inner = [*fold.inner[at - 1 :], *fold.inner[: at - 1]]
    return inner[: max(len(inner) // 2, 2)]


def _recipe_at(point: Array, space: Space, defaults: Recipe) -> Recipe:
    positions = zip(space.items(), np.clip(point, 0, 1).tolist(), strict=True)
    return defaults.given({name: axis.at(position) for (name, axis), position in positions})
