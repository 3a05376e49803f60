"""The cache of a run's fits: each is made once, and those of a search survive an interruption."""

from collections.abc import Sequence
from uuid import uuid4

import numpy as np

from scourdl.arrays import Array
from scourdl.data.splits import Fold, group_codes
from scourdl.data.table import Table
from scourdl.evaluation.fits import Job, Outcome, TableRows, run_jobs
from scourdl.evaluation.parallel import Parallel
from scourdl.evaluation.progress import Progress
from scourdl.files import atomic
from scourdl.folders import Folder
from scourdl.pipeline.blend import features_with_prior
from scourdl.pipeline.features import trace
from scourdl.pipeline.model import Model
from scourdl.pipeline.recipe import Recipe

SEARCH = ".search"  # where an unfinished search keeps its predictions


class FitCache:
    """The fits that have been made on one table.

    Parameters
    ----------
    table
        The training table.
    parallel
        Where fits run.
    progress
        Is advanced as fits finish.
    folder
        The run's folder, in which a search keeps its predictions until it has finished.
    accelerator
        Where networks train: "auto", "cpu" or "gpu". It is no part of a recipe or a model file.
    prior
        A stored model that takes the baseline's place.
    """

    def __init__(
        self,
        table: Table,
        parallel: Parallel,
        progress: Progress,
        folder: Folder | None = None,
        accelerator: str | None = None,
        prior: Model | None = None,
    ) -> None:
        self.table, self.parallel, self.progress, self.folder = table, parallel, progress, folder
        self.physics, self.prior = trace(table), prior
        self.features = features_with_prior(self.physics, prior, table.columns)
        self.groups = None if table.groups is None else group_codes(table.groups)
        self.rows = TableRows(self.features, table.target, self.groups, accelerator)
        self.outcomes: dict[str, Outcome] = {}
        if folder is not None:
            for name in folder.ours(SEARCH):
                with np.load(folder.path / name) as arrays:
                    self.outcomes |= {job: Outcome(arrays[job]) for job in arrays.files}

    def make(self, jobs: Sequence[Job]) -> None:
        """Make those of the fits that have not been made."""
        new = {job.name: job for job in distinct(jobs) if not self.has(job)}
        self.progress.advance(len(jobs) - len(new))
        outcomes = run_jobs(self.rows, list(new.values()), self.parallel, self.progress.advance)
        self.outcomes.update(zip(new, outcomes, strict=True))
        if self.folder is not None and new and not any(job.keep for job in jobs):
            with atomic(self.folder.place(f"{SEARCH}/batch-{uuid4().hex}.npz")) as scratch:
                predictions = {name: self.outcomes[name].predicted for name in new}
                np.savez(scratch, allow_pickle=False, **predictions)

    def has(self, job: Job) -> bool:
        """Return whether the cache holds all that a job asks for."""
        outcome = self.outcomes.get(job.name)
        if outcome is None:
            return False
        return not job.keep or outcome.pipeline is not None or outcome.error is not None

    def outcome(self, recipe: Recipe, fold: Fold) -> Outcome:
        """Return the outcome of a fit that has been made."""
        return self.outcomes[Job(recipe, fold).name]

    def held_out(self, recipe: Recipe, fold: Fold) -> Array:
        """Return the predictions for a fold's test rows."""
        return self.outcome(recipe, fold).predicted[fold.test[~fold.train]]

    def inner(self, recipes: Sequence[Recipe], fold: Fold) -> Array:
        """Return, for a fold's training rows, each recipe's prediction from the inner folds."""
        predicted = np.empty((int(fold.train.sum()), len(recipes)))
        for inner in fold.inner:
            outside = np.array([self.outcome(recipe, inner).predicted for recipe in recipes])
            predicted[inner.test[fold.train]] = outside[:, inner.test[~inner.train]].T
        return predicted


def distinct(jobs: Sequence[Job]) -> list[Job]:
    """Return one job for each fit: the first that keeps its pipeline, or else the first."""
    chosen: dict[str, Job] = {}
    for job in jobs:
        if job.keep > chosen.setdefault(job.name, job).keep:
            chosen[job.name] = job
    return sorted(chosen.values(), key=lambda job: job.keep)
