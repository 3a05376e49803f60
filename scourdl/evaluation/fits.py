"""Making a list of fits: neural ones in stacks, and the others spread over the workers."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from scourdl.arrays import Array
from scourdl.data.splits import Fold
from scourdl.errors import InputError
from scourdl.evaluation.parallel import Parallel
from scourdl.models.base import Fit, ProgressCallback, Regressor, ignore_progress
from scourdl.models.neural.estimators import NeuralRegressor
from scourdl.models.neural.hooks import TrainerHooks
from scourdl.models.predictor import Predictor
from scourdl.models.symbolic.affine import Affine
from scourdl.pipeline.blend import Pipeline
from scourdl.pipeline.features import Features
from scourdl.pipeline.fitting import TrainingRows, prepare
from scourdl.pipeline.inputs import input_values, matrix
from scourdl.pipeline.recipe import Preparation, Recipe

QUICK_ROWS = 300_000  # rows × fits of a quick model that are not worth starting workers for
BRIEF_SECONDS = 4.0  # of training in stacks, which gains less from workers than their start costs
MOST_SINGLE_FITS = 8  # in one task, of the fits that cannot be stacked
TYPICAL_FEATURES = 8  # for estimating a fit's cost before its rows are prepared


@dataclass(frozen=True)
class Job:
    """One recipe to fit on one fold's training rows."""

    recipe: Recipe
    fold: Fold
    keep: bool = False  # return the pipeline too, and not only its predictions
    hooks: TrainerHooks | None = None
    procedure: int = 0  # which of those that share a round has asked for it

    @property
    def name(self) -> str:
        """The key of the fit: two jobs of one name have the same result."""
        return self.recipe.digest + self.fold.digest


@dataclass(frozen=True)
class Outcome:
    """What a job yields."""

    predicted: Array  # for the rows outside `train`, in the table's order; NaN if the fit failed
    pipeline: Pipeline | None = None
    outliers: Array | None = None  # the table's rows that a kept fit removed
    error: Exception | None = None


@dataclass(frozen=True)
class TableRows:
    """What every fit on one table needs."""

    features: Features
    target: Array
    groups: Array | None
    accelerator: str | None  # where networks train; None leaves it to each estimator


@dataclass(frozen=True)
class _Task:
    """The jobs that one worker takes at a time."""

    number: int
    table: TableRows
    jobs: list[Job]
    threads: int


def run_jobs(
    table: TableRows,
    jobs: Sequence[Job],
    parallel: Parallel,
    advance: Callable[[int], None] = lambda _: None,
) -> list[Outcome]:
    """Make the fits, wherever `parallel` says.

    Parameters
    ----------
    table
        The rows that the jobs' folds refer to.
    jobs
        The fits to make.
    parallel
        Where they run. No outcome depends on the number of workers.
    advance
        Is called with the number of fits that have finished since its last call.

    Returns
    -------
    list of Outcome
        One for each job, in their order.
    """
    recipes = {job.recipe.key: job.recipe for job in jobs if job.recipe.estimator is not None}
    built = {key: recipe.build() for key, recipe in recipes.items()}
    estimators = [built.get(job.recipe.key) for job in jobs]
    is_local = parallel.name == "local"
    if is_local and not _repay_workers(table, jobs, built, parallel):
        parallel = Parallel(workers=1)

    pinned, movable = [], []
    for index, job in enumerate(jobs):
        if isinstance(estimators[index], NeuralRegressor) and _is_pinned(job, table, is_local):
            pinned.append(index)
        else:
            movable.append(index)
    parts = _divide(jobs, estimators, movable, parallel.cores)
    in_process = []
    if pinned:
        in_process.append(len(parts))
        parts.append(pinned)

    # Cores that no task fills go to the fits, which use them only if their result stays the same.
    threads = max(1, parallel.cores // max(1, len(parts))) if is_local else 1
    tasks = [
        _Task(number, table, [jobs[index] for index in part], threads)
        for number, part in enumerate(parts)
    ]
    libraries = {name for i in movable if (model := estimators[i]) for name in model.libraries}
    reported = [0] * len(tasks)

    def report(number: int, done: float) -> None:
        newly_done = max(int(done) - reported[number], 0)
        reported[number] += newly_done
        advance(newly_done)

    def run_with_progress(task: _Task) -> list[Outcome]:
        return _run_task(task, lambda done: report(task.number, done))

    outcomes: dict[int, Outcome] = {}
    for number, results in parallel.run(
        _run_task, tasks, libraries, in_process=in_process, local_function=run_with_progress
    ):
        outcomes.update(zip(parts[number], results, strict=True))
        report(number, len(results))
    return [outcomes[index] for index in range(len(jobs))]


def _repay_workers(
    table: TableRows, jobs: Sequence[Job], built: Mapping[str, Regressor], parallel: Parallel
) -> bool:
    """Return whether the jobs would be done sooner on workers than in this process."""
    rows = len(table.target)
    if len(jobs) * rows > QUICK_ROWS:
        return True
    slow = {key: estimator for key, estimator in built.items() if not estimator.quick}
    if not slow:
        return False
    # A search's rounds keep no fits, and the later ones repay the start of its workers.
    if not any(job.keep for job in jobs) or any(one.stack_key() is None for one in slow.values()):
        return True
    seconds = {key: one.estimated_seconds(rows, TYPICAL_FEATURES) for key, one in slow.items()}
    is_brief = sum(seconds.get(job.recipe.key, 0.0) for job in jobs) <= BRIEF_SECONDS
    return not (is_brief and parallel.is_cold({n for one in slow.values() for n in one.libraries}))


def _is_pinned(job: Job, table: TableRows, is_local: bool) -> bool:
    """Return whether a network must be fitted in this process."""
    if table.accelerator == "gpu":  # one process owns the GPU, and gives it whole rounds
        return True
    # Hooks write to the run's folder, which a cluster's machines do not have.
    return job.hooks is not None and (job.hooks.here or not is_local)


def _divide(
    jobs: Sequence[Job], estimators: Sequence[Regressor | None], indices: list[int], cores: int
) -> list[list[int]]:
    """Divide some of the jobs into tasks, the longest first, so that all cores finish together."""
    by_recipe = {job.recipe.key: estimator for job, estimator in zip(jobs, estimators, strict=True)}
    stack_keys = {key: one.stack_key() for key, one in by_recipe.items() if one is not None}
    stackable: dict[Hashable, dict[int, Any]] = defaultdict(dict)
    single: dict[str, list[int]] = defaultdict(list)
    # Jobs with the same rows go together, since they share their preparation.
    for index in sorted(indices, key=lambda i: jobs[i].fold.digest):
        job, estimator = jobs[index], estimators[index]
        stack_key = stack_keys.get(job.recipe.key)
        if stack_key is None:
            single[job.fold.digest].append(index)
        else:
            assert isinstance(estimator, NeuralRegressor)
            # A fit that depends on its stack must not depend on what else shares the round.
            apart = None if estimator.batch_invariant else job.procedure
            stackable[stack_key, apart][index] = estimator

    tasks = _stacks(jobs, list(stackable.values()), cores)
    n_single = sum(len(same_rows) for same_rows in single.values())
    task_size = max(1, min(MOST_SINGLE_FITS, n_single // (4 * cores)))
    for same_rows in single.values():
        tasks += _split(same_rows, ceil(len(same_rows) / task_size))
    return tasks


def _stacks(
    jobs: Sequence[Job], shapes: list[Mapping[int, NeuralRegressor]], cores: int
) -> list[list[int]]:
    """Cut the networks of each shape, given by job, into stacks. Return the longest first."""
    seconds = {}
    for shape in shapes:
        for index, estimator in shape.items():
            rows = int(jobs[index].fold.train.sum())
            seconds[index] = estimator.estimated_seconds(rows, TYPICAL_FEATURES) or 1e-3

    def cost(indices: Any) -> float:
        return sum(seconds[index] for index in indices)

    counts, adjustable = [], []
    for position, shape in enumerate(shapes):
        first = next(iter(shape.values()))
        count = ceil(sum(estimator.n_networks for estimator in shape.values()) / first.stack_size)
        if first.batch_invariant:
            adjustable.append(position)
        else:  # its results depend on the cuts, so the cuts must not depend on the cores
            count = max(count, 2)
        counts.append(count)

    # The longest stacks are cut further, until each core has the same number of them.
    costs = [cost(shape) for shape in shapes]
    while adjustable and sum(counts) % cores:
        longest = max(adjustable, key=lambda position: costs[position] / counts[position])
        counts[longest] += 1

    stacks = []
    for shape, count in zip(shapes, counts, strict=True):
        stacks += _split(list(shape), min(count, len(shape)))
    return sorted(stacks, key=cost, reverse=True)


def _split(indices: list[int], parts: int) -> list[list[int]]:
    return [part.tolist() for part in np.array_split(indices, parts)]


@dataclass(frozen=True, eq=False)
class _PreparedFold:
    """A fold's training rows and the other rows, prepared once for all the candidates."""

    training: TrainingRows
    other_features: Features
    other_inputs: list[Array]
    to_predict: Array  # the training rows on which the gain is measured, then the other rows


def _run_task(task: _Task, on_progress: ProgressCallback = ignore_progress) -> list[Outcome]:
    prepared: dict[tuple[Preparation, str], _PreparedFold] = {}
    folds = []
    for job in task.jobs:
        key = job.recipe.preparation, job.fold.digest
        if key not in prepared:
            prepared[key] = _prepare_fold(task.table, job)
        folds.append(prepared[key])

    results: dict[int, Predictor | Exception] = {}
    fits_by_class: dict[type[Regressor], dict[int, Fit]] = defaultdict(dict)
    for index, (job, fold) in enumerate(zip(task.jobs, folds, strict=True)):
        rows = fold.training
        if job.recipe.estimator is None or not len(rows.y):
            results[index] = _constant_predictor(rows)
            continue
        estimator = job.recipe.build()
        if isinstance(estimator, NeuralRegressor) and task.table.accelerator is not None:
            estimator.accelerator = task.table.accelerator
        fits_by_class[type(estimator)][index] = Fit(
            estimator,
            rows.x,
            rows.y,
            rows.weight,
            threads=task.threads,
            roles=rows.roles,
            groups=rows.groups,
            hooks=job.hooks,
        )
    for estimator_class, fits in fits_by_class.items():
        predictors = estimator_class.fit_many(
            list(fits.values()), lambda done: on_progress(len(results) + done)
        )
        results.update(zip(fits, predictors, strict=True))
    return _outcomes(task.jobs, folds, results)


def _outcomes(
    jobs: list[Job], folds: list[_PreparedFold], results: Mapping[int, Predictor | Exception]
) -> list[Outcome]:
    """Let the predictors of each fold predict together, since they may share some of the work."""
    outcomes: dict[int, Outcome] = {}
    groups: dict[tuple[_PreparedFold, type[Predictor]], dict[int, Predictor]] = defaultdict(dict)
    for index, result in results.items():
        if isinstance(result, Exception):
            outcomes[index] = _failure(folds[index], result)
        else:
            groups[folds[index], type(result)][index] = result
    for (fold, predictor_class), predictors in groups.items():
        outputs = predictor_class.predict_many(list(predictors.values()), fold.to_predict)
        for (index, predictor), output in zip(predictors.items(), outputs, strict=True):
            outcomes[index] = _outcome(jobs[index], fold, predictor, output)
    return [outcomes[index] for index in range(len(jobs))]


def _constant_predictor(rows: TrainingRows) -> Affine:
    """Return the predictor of the mean ratio, which only rescales the baseline."""
    mean = float(np.average(rows.y, weights=rows.weight)) if len(rows.y) else 1.0
    return Affine(np.zeros(rows.x.shape[1]), mean)


def _prepare_fold(table: TableRows, job: Job) -> _PreparedFold:
    train = job.fold.train
    groups = None if table.groups is None else table.groups[train]
    rows = prepare(job.recipe.preparation, table.features.rows(train), table.target[train], groups)
    others = table.features.rows(~train)
    inputs = input_values(rows.inputs, others)
    to_predict = np.vstack([rows.x[rows.gain_rows], matrix(inputs, len(others))])
    return _PreparedFold(rows, others, inputs, to_predict)


def _failure(fold: _PreparedFold, error: Exception) -> Outcome:
    return Outcome(np.full(len(fold.other_features), np.nan), error=error)


def _outcome(job: Job, fold: _PreparedFold, predictor: Predictor, output: Array) -> Outcome:
    training_output, other_output = np.split(output, [len(output) - len(fold.other_features)])
    transform = fold.training.unbiased_transform(training_output)
    predicted = transform.target(other_output, fold.other_features, fold.other_inputs)
    if not (np.isfinite(other_output).all() and np.isfinite(predicted).all()):
        return _failure(fold, InputError("its predictions are not finite"))
    if not job.keep:
        return Outcome(predicted)
    pipeline = Pipeline(job.recipe, fold.training.inputs, transform, predictor)
    return Outcome(predicted, pipeline, np.flatnonzero(job.fold.train)[fold.training.outliers])
