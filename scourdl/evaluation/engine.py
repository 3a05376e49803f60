"""Nested cross-validation: all that is chosen or calibrated for a fold uses its training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scourdl.arrays import Array, Columns, take
from scourdl.data.splits import Fold, NestedFolds
from scourdl.errors import InputError
from scourdl.evaluation import choosing
from scourdl.evaluation.fit_cache import FitCache, distinct
from scourdl.evaluation.fits import TYPICAL_FEATURES, Job
from scourdl.evaluation.rounds import Procedure, Rounds
from scourdl.evaluation.search import Search, Trial, run_searches
from scourdl.folders import folder_name
from scourdl.models.neural.hooks import TrainerHooks
from scourdl.pipeline.blend import Blend
from scourdl.pipeline.bounds import Bounds, Levels
from scourdl.pipeline.ranges import Ranges
from scourdl.pipeline.recipe import Recipe
from scourdl.problems.laws import LONGER_FLOW

FEWEST_RESIDUALS = 60  # residuals, from which a model with a prior has bounds of its own
LONG_FLOOD = 7 * 86400.0  # s; the upper bound of a site without a duration covers this one
FLOODED_ROWS = 500  # enough to measure what a long flood adds


class Unfittable(InputError):
    """The model fails on this table, so running it again would not help."""


@dataclass(frozen=True)
class Plan:
    """One model to evaluate: members to blend, or one recipe and perhaps a search around it.

    Parameters
    ----------
    name
        What the output calls the model.
    recipes
        The members of a blend, or the one recipe of a single model.
    search
        The search for the one recipe's hyperparameters.
    levels
        The levels of the interval and the upper bound.
    beside
        The baseline's recipe, if the one recipe is blended with it.
    hooks
        The loggers, callbacks and checkpoints of the saved model's fit.
    least_share
        The least weight that the one recipe keeps beside the baseline.
    """

    name: str
    recipes: tuple[Recipe, ...]
    search: Search | None
    levels: Levels
    beside: Recipe | None = None
    hooks: TrainerHooks | None = None
    least_share: float = 0.25

    @property
    def monotonic(self) -> bool:
        """Whether every member is monotonic where the problem's laws say, as the baseline is."""
        learners = [recipe for recipe in self.recipes if recipe.estimator]
        return bool(learners) and all("free" in r.preparation.inputs.sources for r in learners)

    def hooks_for(self, recipe: Recipe) -> TrainerHooks | None:
        """Return the hooks of one recipe's saved fit. In a blend, they name the member."""
        if self.hooks is not None and len(self.recipes) > 1:
            return replace(self.hooks, member=folder_name(recipe.name))
        return self.hooks

    def _estimators(self) -> list[Any]:
        return [recipe.build() for recipe in self.recipes if recipe.estimator]

    @property
    def libraries(self) -> set[str]:
        """The large libraries that the fits import."""
        return {name for estimator in self._estimators() for name in estimator.libraries}

    def seconds(self, nesting: NestedFolds, rows: int) -> float:
        """Return roughly how much of one core's time a GPU could spare."""
        inner = sum(len(fold.inner) for fold in nesting.outer)
        fits = (self.search.budget * inner if self.search else inner // 2) + len(nesting.outer) + 1
        return fits * sum(
            float(estimator.estimated_seconds(rows, TYPICAL_FEATURES))
            for estimator in self._estimators()
        )


@dataclass(frozen=True)
class Fitted:
    """What was fitted on one fold's training rows."""

    fold: Fold
    blend: Blend
    ranges: Ranges
    bounds: Bounds
    predicted: Array  # for the fold's test rows
    outliers: Array  # the table's rows that were removed before fitting


@dataclass(frozen=True)
class Evaluation:
    """What was fitted for each outer fold, and the model that is saved."""

    nesting: NestedFolds
    outer: tuple[Fitted, ...]
    final: Fitted  # on all rows


@dataclass(frozen=True)
class _Selection:
    """The recipes and weights that one fold's inner folds chose."""

    recipes: list[Recipe]
    weights: Array
    out_of_fold: Array  # a prediction for each training row, made without it; NaN for other rows


def evaluate(
    plan: Plan,
    nesting: NestedFolds,
    cache: FitCache,
    on_trials: Callable[[list[Trial]], None] = lambda _: None,
) -> Procedure[Evaluation]:
    """Search, weigh and calibrate for each outer fold, and then for the saved model.

    Parameters
    ----------
    plan
        The model to evaluate.
    nesting
        The outer and inner folds.
    cache
        The table, and the fits that have already been made on it.
    on_trials
        Is called with each finished batch of a search's trials.

    Returns
    -------
    Procedure
        For `run_together`. It gives the fits of the outer folds, and the one on all rows.
    """
    folds = [*nesting.outer, nesting.final]
    # A single split's choice serves the saved model too: it has no other inner folds.
    steps = _Steps(plan, cache, nesting, folds, folds[:1] if nesting.single else folds)

    def rounds() -> Rounds[Evaluation]:
        selections = yield from steps.select(on_trials)
        if nesting.single:
            selections.append(selections[0])
        yield from steps.fit(selections)

        outer = tuple(
            steps.calibrate(fold, choice, choice.out_of_fold, fold.inner)
            for fold, choice in zip(nesting.outer, selections, strict=False)
        )
        # The saved model is calibrated on the outer residuals, and a single split's inner ones.
        out_of_fold = selections[0].out_of_fold.copy()
        for result in outer:
            out_of_fold[result.fold.test] = result.predicted
        origins = [*folds[0].inner, *nesting.outer]
        saved = steps.calibrate(nesting.final, selections[-1], out_of_fold, origins)
        return Evaluation(nesting, outer, saved)

    return steps.procedure(rounds())


def held_out(plan: Plan, nesting: NestedFolds, cache: FitCache) -> Procedure[Array]:
    """Predict each row as `evaluate` does, with no bounds or saved model; NaN if it has none."""
    folds = nesting.outer
    nothing_to_choose = plan.search is None and len(plan.recipes) == 1 and not plan.beside
    steps = _Steps(plan, cache, nesting, folds, () if nothing_to_choose else folds)

    def rounds() -> Rounds[Array]:
        only = _Selection(list(plan.recipes), np.ones(1), np.empty(0))
        selections = (yield from steps.select(lambda _: None)) or [only] * len(folds)
        yield from steps.fit(selections)
        predicted = np.full(len(cache.table), np.nan)
        for fold, choice in zip(folds, selections, strict=True):
            predicted[fold.test] = steps.predicted(fold, choice)
        return predicted

    return steps.procedure(rounds())


def refit(blend: Blend, folds: Sequence[Fold], cache: FitCache) -> list[Blend]:
    """Return a blend's members fitted again on each fold's training rows, with its weights."""
    recipes = [pipeline.recipe for pipeline in blend.pipelines]
    jobs = [Job(recipe, fold, keep=True) for fold in folds for recipe in recipes]
    cache.progress.start("refitting", len(jobs))
    cache.make(jobs)
    return [_blend("the model", recipes, blend.weights, fold, cache) for fold in folds]


class _Steps:
    """The steps of nested validation for one plan: search, weigh, fit and calibrate.

    Each of `folds` gets a fit. The inner folds of `tuning_folds` choose what is fitted.
    """

    def __init__(
        self,
        plan: Plan,
        cache: FitCache,
        nesting: NestedFolds,
        folds: Sequence[Fold],
        tuning_folds: Sequence[Fold],
    ) -> None:
        self.plan, self.cache, self.table = plan, cache, cache.table
        self.folds, self.tuning_folds = folds, tuning_folds
        self.groups = cache.groups if nesting.inner_grouped else None
        self.ranges: dict[bytes, Ranges] = {}
        self.search = plan.search
        if self.search and cache.rows.accelerator == "gpu":
            # A GPU trains a whole round at once, so it would only lose by a second stage.
            self.search = replace(self.search, prune=False)
        self.known = [*([] if plan.search else plan.recipes), *filter(None, [plan.beside])]
        # The outer fits of the recipes that need no search train beside their inner ones.
        jobs = [self._kept_job(recipe, fold) for recipe in self.known for fold in folds]
        jobs += [Job(r, inner) for r in self.known for fold in tuning_folds for inner in fold.inner]
        self.first_round = distinct(jobs)

    def procedure(self, rounds: Rounds[Any]) -> Procedure[Any]:
        """Return these steps' rounds, with the number of fits that they ask for."""
        searched = self.search.fits(self.tuning_folds) + len(self.folds) if self.search else 0
        return Procedure(rounds, len(self.first_round) + searched, at_most=searched > 0)

    def select(self, on_trials: Callable[[list[Trial]], None]) -> Rounds[list[_Selection]]:
        """Fit the candidates of each tuning fold on its inner folds, and weigh them."""

        def losses(rows: Array, predicted: Array) -> Array:
            return choosing.rmse(predicted, *self._observed(rows))

        folds = self.tuning_folds
        tried: list[list[Recipe]] = [[] for _ in folds]
        yield self.first_round
        if self.search:
            defaults = self.plan.recipes[0].given(dict(self.search.cheaper))
            tried = yield from run_searches(
                self.search, defaults, folds, self.cache, losses, on_trials
            )
        return [self.weigh(f, [*own, *self.known]) for f, own in zip(folds, tried, strict=True)]

    def weigh(self, fold: Fold, recipes: list[Recipe]) -> _Selection:
        """Choose among the candidates, by their predictions for the fold's own training rows."""
        if not fold.inner:  # it has no rows, and the prior answers alone
            return _Selection(recipes, np.ones(1), np.full(len(self.table), np.nan))
        predicted = self.cache.inner(recipes, fold)
        failed = np.array([np.isnan(column).any() for column in predicted.T])
        learners_failed = failed[:-1] if self.plan.beside else failed
        if learners_failed.all():
            errors = [self.cache.outcome(recipes[0], inner).error for inner in fold.inner]
            raise _failure(self.plan.name, errors)
        predicted[:, failed] = np.nan
        # A residual must not have helped to choose the weights that it is the residual of.
        out_of_fold = np.full(len(self.table), np.nan)
        for inner in fold.inner:
            others = self._weights(predicted[inner.train[fold.train]], inner.train)
            out_of_fold[inner.test] = np.nan_to_num(predicted[inner.test[fold.train]]) @ others
        weights = self._weights(predicted, fold.train)
        chosen = [recipes[i] for i in np.flatnonzero(weights)]
        if search := self.plan.search:
            chosen[0] = chosen[0].given({k: self.plan.recipes[0].params[k] for k in search.cheaper})
        return _Selection(chosen, weights[weights > 0], out_of_fold)

    def fit(self, selections: Sequence[_Selection]) -> Rounds[None]:
        """Fit what was chosen on all of each fold's training rows, unless that has been done."""
        pairs = zip(self.folds, selections, strict=True)
        jobs = [self._kept_job(recipe, fold) for fold, choice in pairs for recipe in choice.recipes]
        if self.search or not all(map(self.cache.has, jobs)):
            yield jobs

    def predicted(self, fold: Fold, choice: _Selection) -> Array:
        """Return the blend's predictions for the fold's test rows."""
        return choice.weights @ np.array([self.cache.held_out(r, fold) for r in choice.recipes])

    def calibrate(
        self, fold: Fold, choice: _Selection, out_of_fold: Array, origins: Sequence[Fold]
    ) -> Fitted:
        """Set bounds from `out_of_fold`: predictions for the test rows of `origins`."""
        table, features = self.table, self.cache.features
        blend = _blend(self.plan.name, choice.recipes, choice.weights, fold, self.cache)
        rows = ~np.isnan(out_of_fold)
        if (moving := rows & ~features["at_rest"]).any():
            rows = moving
        outliers = np.asarray(self.cache.outcome(choice.recipes[0], fold).outliers)
        learned = fold.train.copy()
        learned[outliers] = False
        ranges = self._ranges(learned)
        distance = ranges.beyond(features.rows(rows))[0]
        evidence = self.plan.levels, table.target[rows], out_of_fold[rows], distance
        if (prior := self.cache.prior) and rows.sum() < min(prior.bounds.rows, FEWEST_RESIDUALS):
            bounds = prior.bounds.adapted(*evidence)
        else:
            groups = None if table.groups is None else table.groups[rows]
            in_fit = self._distances(origins)[rows]
            bounds = Bounds.calibrate(*evidence, groups, self.groups is not None, in_fit)
        if LONGER_FLOW in table.schema.problem.laws and rows.any():
            sample = np.flatnonzero(rows)[:: 1 + rows.sum() // FLOODED_ROWS]
            deepening = _long_flood(blend, take(table.columns, sample))
            bounds = replace(bounds, long_flood=max(deepening, bounds.long_flood))
        return Fitted(fold, blend, ranges, bounds, self.predicted(fold, choice), outliers)

    def _ranges(self, rows: Array) -> Ranges:
        """Return the ranges of some rows. They are kept, since folds share their inner fits."""
        key = np.packbits(rows).tobytes()
        if key not in self.ranges:
            self.ranges[key] = Ranges.of(self.cache.features.rows(rows), self.plan.monotonic)
        return self.ranges[key]

    def _distances(self, folds: Sequence[Fold]) -> Array:
        """Return how far each test row lies beyond the ranges of its own fold's training rows."""
        distance = np.zeros((len(self.table), 2))
        for fold in folds:
            held_out = self.cache.features.rows(fold.test)
            distance[fold.test] = self._ranges(fold.train).beyond(held_out)[0][:, :2]
        return distance

    def _weights(self, predicted: Array, rows: Array) -> Array:
        if predicted.shape[1] == 1:
            return np.ones(1)
        if self.plan.beside is not None:
            return choosing.beside_baseline(predicted, *self._observed(rows), self.plan.least_share)
        if self.plan.search is not None:
            return choosing.best_alone(predicted, *self._observed(rows))
        prior = np.array([recipe.share for recipe in self.plan.recipes])
        return choosing.blended(predicted, *self._observed(rows), prior)

    def _observed(self, rows: Array) -> tuple[Array, Array | None]:
        return self.table.target[rows], None if self.groups is None else self.groups[rows]

    def _kept_job(self, recipe: Recipe, fold: Fold) -> Job:
        """Return the job of a fit whose pipeline is kept. Only the saved model's has hooks."""
        hooks = self.plan.hooks_for(recipe) if fold.train.all() else None
        return Job(recipe, fold, keep=True, hooks=hooks)


def _blend(
    name: str, recipes: Sequence[Recipe], weights: Any, fold: Fold, cache: FitCache
) -> Blend:
    outcomes = [cache.outcome(recipe, fold) for recipe in recipes]
    pipelines = tuple(outcome.pipeline for outcome in outcomes if outcome.pipeline is not None)
    if len(pipelines) < len(outcomes):
        raise _failure(name, [outcome.error for outcome in outcomes])
    return Blend(
        cache.table.schema, cache.physics, pipelines, tuple(map(float, weights)), cache.prior
    )


def _long_flood(blend: Blend, columns: Columns) -> float:
    """Return the factor by which a long flood raises the estimate for a site with no duration.

    One factor, which is enough for nearly all these rows, keeps the bound monotonic.
    """
    untimed, flooded = (
        blend.predict({**columns, "duration": np.full_like(columns["duration"], duration)})
        for duration in (np.nan, LONG_FLOOD)
    )
    scoured = untimed > 0
    return float(np.quantile(flooded[scoured] / untimed[scoured], 0.99)) if scoured.any() else 1.0


def _failure(name: str, errors: list[Exception | None]) -> Exception:
    cause = next((error for error in errors if error is not None), "every trial failed")
    return Unfittable(f"{name} could not be fitted: {' '.join(str(cause).split())}")
