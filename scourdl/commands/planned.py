"""One model on one table, checked and ready to run."""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scourdl.arrays import Array
from scourdl.commands import run_folder
from scourdl.commands.config.idle import idle_keys
from scourdl.commands.config.keys import Tree
from scourdl.commands.config.lightning import (
    LIGHTNING_FOLDERS,
    LOG_FOLDERS,
    entries,
    require_buildable,
    trainer_hooks,
)
from scourdl.commands.config.planning import Planner
from scourdl.commands.config.settings import RunConfig
from scourdl.commands.priors import LoadedModel, require_adaptable, suggestion
from scourdl.commands.report_style import ReportStyle
from scourdl.commands.run_record import record_of
from scourdl.commands.saved_fit import why_not_stacked, with_typical_fit
from scourdl.commands.tables import TrainingData
from scourdl.data.splits import FEWEST_ROWS, NestedFolds, distinct_nestings, nestings
from scourdl.data.table import Table
from scourdl.errors import InputError
from scourdl.evaluation.engine import Plan, Unfittable, evaluate, held_out, refit
from scourdl.evaluation.fit_cache import SEARCH, FitCache
from scourdl.evaluation.metrics import Scores, SplitScores, score
from scourdl.evaluation.parallel import Parallel
from scourdl.evaluation.priors import one_by_one
from scourdl.evaluation.progress import Progress
from scourdl.evaluation.repeats import over_repeats, pooled
from scourdl.evaluation.result import Run, summarise
from scourdl.evaluation.rounds import Procedure, run_together
from scourdl.evaluation.search import Trial
from scourdl.explain.exponents import power_law_facts, require_logarithms
from scourdl.folders import Folder
from scourdl.io.writing import write_table
from scourdl.models.neural.devices import choose_device
from scourdl.models.neural.hooks import TrainerHooks
from scourdl.pipeline.blend import Blend
from scourdl.pipeline.fingerprint import Fingerprint
from scourdl.pipeline.model import Model
from scourdl.report.formulas import one_line
from scourdl.report.names import Names


@dataclass(frozen=True)
class PlannedRun:
    """A run whose settings have been checked against its table. `of` makes one."""

    table: Table
    prior: LoadedModel | None
    config: RunConfig
    model: Tree  # the user's keys of the model
    plan: Plan
    nestings: tuple[NestedFolds, ...]  # one for each repeat
    contrast: tuple[NestedFolds, ...]  # the other way of holding rows out, to score beside
    style: ReportStyle
    resume: bytes | None  # a checkpoint, read before the folder that holds it can be cleared
    idle: dict[str, str]  # each key that has no effect, and why
    record: Tree  # config.yaml: the settings that take effect

    @classmethod
    def of(
        cls,
        data: TrainingData,
        config: RunConfig,
        model: Tree,
        *,
        ckpt_path: str | Path | None = None,
        contrast: bool = False,
    ) -> "PlannedRun":
        """Plan a run, and refuse it if it cannot be made. Nothing is fitted or written.

        Parameters
        ----------
        data
            The table and the prior.
        config
            The run's settings.
        model
            The user's keys of the model, as `own_keys` gives them.
        ckpt_path
            A checkpoint from which the saved model's fit goes on.
        contrast
            Whether to score the model on the other kind of split too, as a comparison does.
        """
        table, prior = data.table, data.prior
        planner = Planner(table, config, model, has_prior=prior is not None)
        plan = planner.plan
        for recipe in plan.recipes:
            require_logarithms(recipe, table)
        other: tuple[NestedFolds, ...] = ()
        if len(table) < FEWEST_ROWS:
            require_adaptable(table, plan, prior is not None)
            repeats: tuple[NestedFolds, ...] = (one_by_one(table),)
        else:
            repeats = nestings(table, config.split, config.seed)
            if contrast:
                other = _contrast(table, config, repeats)
        if np.ptp(table.target) == 0 and prior is None:
            raise InputError(f"{table.schema.target.header!r} has the same value in every row")
        require_buildable(config)
        resume = Path(ckpt_path).expanduser().read_bytes() if ckpt_path else None

        style = ReportStyle.of(table.schema, config.labels, config.figures, config.appendix)
        drawn = bool(config.out and config.report)
        idle = idle_keys(planner) | style.idle([plan.name], table, labels=drawn, figures=drawn)
        planned = cls(table, prior, config, model, plan, repeats, other, style, resume, idle, {})
        if config.trainer.accelerator == "gpu" and "trainer.accelerator" not in idle:
            _ = planned.accelerator  # an absent GPU is refused before a folder is claimed
        return replace(planned, record=record_of(planned, data.keys, ckpt_path, contrast))

    @property
    def nesting(self) -> NestedFolds:
        """The first repeat, which chooses and calibrates the saved model."""
        return self.nestings[0]

    def run(self, folder: Folder | None, report: bool, progress: Progress, label: str = "") -> Run:
        """Make the fits and, given a folder that has been claimed, write them there."""
        started, cache = time.perf_counter(), self._cache(progress, folder)
        plan = replace(self.plan, hooks=self._hooks(folder, label))
        logged = folder if "tensorboard" in entries(self.config.logger) else None
        batches: list[pd.DataFrame] = []

        def record(trials: list[Trial]) -> None:
            batches.append(pd.DataFrame([self._trial_row(trial) for trial in trials]))
            if folder is not None:
                write_table(folder.place("trials.csv"), pd.concat(batches))
            if logged is not None:
                from scourdl.commands.tracking import log_trials

                log_trials(logged, pd.concat(batches), label)

        def adopting() -> AbstractContextManager[None]:
            return folder.adopting(*LIGHTNING_FOLDERS) if folder else nullcontext()

        @contextmanager
        def refitting() -> Iterator[None]:
            if folder is not None:  # the curves and checkpoints are of a fit that is given up
                written = folder.ours(*LIGHTNING_FOLDERS)
                folder.remove(name for name in written if not name.endswith(".trials"))
            with adopting():
                yield

        procedures: list[Procedure[Any]] = [evaluate(plan, self.nesting, cache, record)]
        # The other repeats' fits on all rows are not saved, so nothing watches them.
        procedures += [evaluate(self.plan, nesting, cache) for nesting in self.nestings[1:]]
        procedures += [held_out(self.plan, nesting, cache) for nesting in self.contrast]
        try:
            with adopting():
                evaluation, *others = run_together(plan.name, procedures, cache)
            repeats, contrasts = others[: len(self.nestings) - 1], others[len(self.nestings) - 1 :]
            evaluation, refitted = with_typical_fit(evaluation, plan, cache, refitting)
            runs = [
                summarise(plan.name, self.table, one, self.record) for one in (evaluation, *repeats)
            ]
        except InputError as error:
            # Any other fault, such as a lost cluster, must not cost a search its saved batches.
            if folder and (isinstance(error, Unfittable) or not folder.ours(SEARCH)):
                run_folder.abandon(folder)
            raise
        run = pooled(runs)
        run = replace(run, model=replace(run.model, fingerprint=Fingerprint.of(self.table)))
        if facts := power_law_facts(run.model.blend, self.table):
            line = one_line(run.model.blend, self.table, Names(self.table.schema))
            run.metrics["power_law"] = {"formula": line, **facts}
        if self.prior is not None:
            alone = self._scores_apart(self.prior.model, progress)
            run.metrics["prior"] = {
                "name": self.prior.name,
                "prior_alone": alone["prior_alone"],
                "runs_alone": alone["runs_alone"],
            }
        elif advice := suggestion(self.table):
            run.metrics["suggestion"] = advice
        run.metrics["seconds"] = time.perf_counter() - started
        if self.contrast:
            scores = list(map(self._split_scores, self.contrast, contrasts))
            run.metrics["other_split"] = over_repeats(scores)
        trials = pd.concat(batches, ignore_index=True) if batches else None
        run.metrics["warnings"] += [*self._own_trainers(), *refitted, *_failed_trials(trials)]
        run = replace(run, trials=trials, folder=folder.path if folder else None)
        if logged is not None:
            from scourdl.commands.tracking import log_run

            log_run(logged, run, label)
        if folder is not None:
            run_folder.write_run(run, folder)
            if report:
                return self.report(run, folder, progress, [f.blend for f in evaluation.outer])
        return run

    def report(
        self, run: Run, folder: Folder, progress: Progress, blends: Sequence[Blend] = ()
    ) -> Run:
        """Write a finished run's report. Without its folds' models, they are fitted again."""
        from scourdl.commands import reports

        def write() -> None:
            if not folder.ours("importance.csv"):
                folds = self.nesting.outer
                models = blends or refit(run.model.blend, folds, self._cache(progress))
                reports.write_importance(run, self.table, folds, models, folder)
            progress.note(f"{run.name}: drawing")
            reports.write_run_report(run, self.table, folder, self.config.parallel, self.style)

        warnings = [*run.metrics["warnings"], *reports.attempt(write)]
        return replace(run, metrics=run.metrics | {"warnings": warnings})

    @cached_property
    def accelerator(self) -> str:
        """Where the run's networks train. The machine's cores decide, and not its workers."""
        wanted = self.config.trainer.accelerator
        if self.config.parallel.name == "dask" and wanted == "auto":
            return "cpu"  # each worker would start CUDA for itself, which is slower than its CPU
        work = self.plan.seconds(self.nesting, len(self.table)) / Parallel().cores
        return "gpu" if choose_device(wanted, work) == "cuda" else "cpu"

    def _hooks(self, folder: Folder | None, label: str) -> TrainerHooks | None:
        """Return the loggers, callbacks and checkpoint of the saved model's fit, if it has any."""
        if folder is None:
            hooks = trainer_hooks(self.config, None, self.resume, label)
            return hooks if hooks.here or hooks.resume else None
        if self.resume is None:
            folder.remove(folder.ours(*LOG_FOLDERS))  # an interrupted run's curves
        hooks = trainer_hooks(self.config, folder.path, self.resume, label)
        if self.record["trainer"].get("checkpoint"):
            hooks = replace(hooks, checkpoint=str(folder.place("model.ckpt").resolve()))
        return hooks

    def _own_trainers(self) -> list[str]:
        """Say why the networks are not trained in stacks, if they are not."""
        reasons = dict.fromkeys(why for one in self.plan.recipes for why in why_not_stacked(one))
        if not reasons:
            return []
        sentences = [
            f"Each fit of {self.plan.name} has a Lightning Trainer of its own, which is slower, "
            f"because a stack cannot honour {' or '.join(reasons)}."
        ]
        precisions = {str(recipe.params.get("precision")) for recipe in self.plan.recipes}
        if precisions & {"16", "16-mixed"} and self.accelerator == "cpu":
            sentences.append("On the CPU, Lightning trains in bf16-mixed in place of 16-mixed.")
        return sentences

    def _cache(self, progress: Progress, folder: Folder | None = None) -> FitCache:
        prior = self.prior.model if self.prior else None
        return FitCache(self.table, self.config.parallel, progress, folder, self.accelerator, prior)

    def _scores_apart(self, prior: Model, progress: Progress) -> dict[str, Any]:
        """Score the prior without the table's runs, and the runs without it, on the same folds."""
        plan = Planner(self.table, self.config, self.model, has_prior=False).plan
        plan = replace(plan, name="without the prior")
        cache = replace(self, prior=None)._cache(progress)
        given = prior.blend.predict(self.table.columns)
        scores: list[dict[str, Any]] = []
        for nesting in self.nestings:
            held = np.any([fold.test for fold in nesting.outer], axis=0)
            scores.append(
                {"prior_alone": self._scores(np.where(held, given, np.nan)), "runs_alone": {}}
            )
            if min(inner.train.sum() for f in nesting.outer for inner in f.inner or [f]) >= 2:
                with suppress(Unfittable):
                    (alone,) = run_together(plan.name, [held_out(plan, nesting, cache)], cache)
                    scores[-1]["runs_alone"] = self._scores(alone)
        return over_repeats(scores)

    def _scores(self, predicted: Array) -> Scores:
        held, factor = ~np.isnan(predicted), self.table.schema.target.factor
        return score(self.table.target[held] / factor, predicted[held] / factor)

    def _trial_row(self, trial: Trial) -> dict[str, Any]:
        fold = "all" if trial.search == len(self.nesting.outer) else str(trial.search)
        rmse = trial.loss / self.table.schema.target.factor
        pruned = {"pruned": trial.pruned} if self.plan.search and self.plan.search.prune else {}
        return {"fold": fold, "trial": trial.trial, "rmse": rmse, **trial.params, **pruned}

    def _split_scores(self, other: NestedFolds, predicted: Array) -> SplitScores:
        return {"split": other.description, "grouped": other.grouped, **self._scores(predicted)}


def _contrast(
    table: Table, config: RunConfig, repeats: Sequence[NestedFolds]
) -> tuple[NestedFolds, ...]:
    """Return the same kind of split: of random rows if this one is of groups, and conversely."""
    split, nesting = config.split, repeats[0]
    if table.groups is None or split.name == "extrapolate":
        return ()
    name: Any = "kfold" if nesting.grouped else "auto"
    if nesting.single:
        name = "holdout"
    opposite = replace(split, name=name, grouped=not nesting.grouped, repeats=len(repeats))
    others = distinct_nestings(replace(table, folds=None), opposite, config.seed)
    return tuple(other for other in others if other.grouped != nesting.grouped)


def _failed_trials(trials: pd.DataFrame | None) -> list[str]:
    if trials is None or not (failed := int((~np.isfinite(trials["rmse"])).sum())):
        return []
    return [f"{failed:,} of the search's {len(trials):,} trials diverged or could not be fitted."]
