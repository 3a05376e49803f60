"""The one result of a prediction. It is held in SI, and formatted only where it is shown."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
from pandas.api.extensions import take as spread

from scourdl.arrays import Array, Columns, categorical, factorized, frame, take
from scourdl.data.table import Column, Schema, Sites, in_unit
from scourdl.notes import Note, Severity, Wording, concerned, merged, of_severity, on_rows, raised
from scourdl.problems.base import Estimate
from scourdl.problems.design import DesignDepth, design_depth
from scourdl.problems.open_questions import (
    checked_names,
    idle_note,
    open_questions,
    settling_line,
    split_confirmed,
)
from scourdl.units import Units

MANY_ROWS = 10_000  # from here on, the equations are worth a thread of their own


@dataclass(frozen=True)
class Prediction:
    """One model on some rows."""

    figures: Columns  # predicted, lower, upper, upper_bound and, with a law of time, final_depth
    notes: Sequence[Note]
    simulated: bool

    @property
    def outside(self) -> list[Note]:
        """The notes on rows beyond the training ranges, or of a kind that no model covers."""
        return of_severity(self.notes, Severity.OUTSIDE, Severity.UNCOVERED)

    @cached_property
    def in_range(self) -> Array:
        """Which rows have none of those notes."""
        return ~concerned(self.outside, len(self.figures["predicted"]))

    def withheld(self, reasons: Sequence[Note]) -> "Prediction":
        """Return it with no figures for the rows that no model can answer."""
        if not (reasons := raised(reasons)):
            return self
        rows = concerned(reasons, len(self.figures["predicted"]))
        figures = {name: np.where(rows, np.nan, values) for name, values in self.figures.items()}
        return replace(self, figures=figures, notes=[*self.notes, *reasons])


class Predicting(Protocol):
    """A model, as far as an answer needs one."""

    def estimate(self, columns: Columns) -> Prediction: ...


@dataclass(frozen=True, repr=False)
class Answer:
    """The equations and any models, for those of the sites that have no fault."""

    sites: Sites
    schema: Schema
    unit: Column  # in which the user wants the target
    equations: dict[str, Estimate]
    predictions: dict[str, Prediction]
    models: Mapping[str, Any]
    confirm: tuple[str, ...] = ()  # the inputs whose defaults or doubtful values the user accepts

    @classmethod
    def of(
        cls, sites: Sites, schema: Schema, models: Mapping[str, Predicting], unit: str | None = None
    ) -> "Answer":
        """Answer for sites that have been read, with the target in `unit`."""
        shown = answer_unit(sites, schema, unit)
        columns, own = take(sites.columns, sites.good), take(sites.equations, sites.good)
        uncovered = on_rows(of_severity(sites.notes, Severity.UNCOVERED), sites.good)

        def predict() -> dict[str, Prediction]:
            return {name: m.estimate(columns).withheld(uncovered) for name, m in models.items()}

        if len(sites.rows) < MANY_ROWS:
            return cls(sites, schema, shown, estimates(schema, columns, own), predict(), models)
        with ThreadPoolExecutor(1) as beside:  # NumPy lets another core work meanwhile
            equations = beside.submit(estimates, schema, columns, own)
            predictions = predict()
        return cls(sites, schema, shown, equations.result(), predictions, models)

    def __repr__(self) -> str:
        return repr(self.table)

    def confirming(self, names: Sequence[str]) -> "Answer":
        """Return the answer with these inputs' open questions and doubts settled."""
        return replace(self, confirm=checked_names(names, self.schema.problem.labels))

    @property
    def simulated(self) -> bool:
        """Whether any of its models learned from a simulated table."""
        return any(prediction.simulated for prediction in self.predictions.values())

    @cached_property
    def wording(self) -> Wording:
        """How its notes are put: in the units of its depths, or else in those of the sites."""
        target = self.schema.problem.target
        if target is None or target.dimension != "length":
            return self.sites.wording
        return replace(self.sites.wording, units=Units.like([self.unit.unit]))

    @property
    def warnings(self) -> tuple[str, ...]:
        """What could make the answers wrong, as sentences: for all the rows, and for some."""
        if len(self.sites.rows) == 1:
            doubts = [f"Check this input: {text}." for text in self.wording.phrases(self.doubts)]
        else:
            numbers = self.sites.rows[self.sites.good]
            doubts = [self.wording.with_rows(note, numbers) for note in self.doubts]
        return (*self.sites.warnings, *doubts)

    @cached_property
    def doubts(self) -> list[Note]:
        """The notes on inputs that are possible, but most likely mistyped or incomplete."""
        return of_severity(self._unsettled[0], Severity.DOUBT, Severity.UNCOVERED)

    @property
    def questions(self) -> list[Note]:
        """The notes on inputs that were left out, and could make the design depth deeper."""
        return of_severity(self._unsettled[0], Severity.OPEN)

    @property
    def settling_line(self) -> str:
        """The one setting that confirms every doubt and open question, or "" if there is none."""
        return settling_line(self._unsettled[0], self.confirm)

    @property
    def reading_remarks(self) -> list[str]:
        """How the sites were read, and any name in `confirm` that settles nothing."""
        idle = self.wording.sentences(idle_note(self.confirm, self._unsettled[1]))
        return [*self.sites.remarks, *idle]

    @cached_property
    def design(self) -> DesignDepth:
        """The equation that governs each row, and its depth."""
        return design_depth(self.equations)

    @cached_property
    def _unsettled(self) -> tuple[list[Note], list[Note]]:
        """The doubts and open questions that stand, and those that are confirmed."""
        good, problem = self.sites.good, self.schema.problem
        notes = on_rows(of_severity(self.sites.notes, Severity.DOUBT, Severity.UNCOVERED), good)
        if self.equations:
            rows = slice(None) if good.all() else good
            notes += open_questions(
                problem,
                problem.quantities,
                take(self.sites.columns, rows),
                self.equations,
                self.design.equation,
                self.sites.omissions.of(good),
            )
        return split_confirmed(notes, self.confirm)

    @property
    def assumed(self) -> list[Note]:
        """The notes on what stood in for inputs that were left out."""
        parts: list[Estimate | Prediction] = [*self.equations.values(), *self.predictions.values()]
        return merged(of_severity([note for p in parts for note in p.notes], Severity.ASSUMED))

    @property
    def remarks(self) -> list[Note]:
        """The notes on why an equation is blank or beyond its limits, and on the bounds."""
        of_models = [note for found in self.predictions.values() for note in found.notes]
        return [*equation_remarks(self.equations), *of_severity(of_models, Severity.REMARK)]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The sites' own columns and then the answers. Several models' start with their names."""
        good, wording = self.sites.good, self.wording
        rows = int(good.sum())
        result: dict[str, Any] = {}
        if checks := self.doubts + self.questions:  # first, where it cannot be missed
            result["check"] = wording.joined(checks, rows)
        result |= self._design_columns()
        notes: dict[str, Sequence[Note]] = {}
        for name, prediction in self.predictions.items():
            prefix = f"{name}." if len(self.predictions) > 1 else ""
            result |= labelled({prefix + k: x for k, x in prediction.figures.items()}, self.unit)
            result[f"{prefix}in_range"] = _flags(prediction.in_range)
            notes[f"{prefix}range_note"] = prediction.outside
        result |= self._equation_columns(rows)
        notes["assumed"] = self.assumed
        if self.equations or self.remarks:
            notes["answer_note"] = self.remarks
        result |= {name: wording.joined(some, rows) for name, some in notes.items()}
        if self.simulated:
            result["simulated"] = _flags(np.ones(rows, bool))

        if not good.all():  # a row with a fault has nothing but its error
            at = np.where(good, np.cumsum(good) - 1, -1)
            result = {name: spread(x, at, allow_fill=True) for name, x in result.items()}
        errors = wording.first(of_severity(self.sites.notes, Severity.FAULT), len(good))
        result["error"] = pd.array(errors, "str")
        return _beside(self.sites.source, result)

    @property
    def _governing(self) -> dict[str, Estimate]:
        return {name: e for name, e in self.equations.items() if e.governs is not False}

    def _design_columns(self) -> dict[str, Any]:
        """The figure to design with comes before any model's, so that it is the one read first."""
        if not self._governing:
            return {}
        result: dict[str, Any] = labelled({"design_depth": self.design.value}, self.unit)
        result["design_equation"] = categorical(*factorized(self.design.equation))
        if any(estimate.regime for estimate in self._governing.values()):
            result["design_case"] = categorical(*factorized(self.design.regime))
        return result

    def _equation_columns(self, rows: int) -> dict[str, Any]:
        """Only an equation that can govern a design shows its workings in a list."""
        values = {name: estimate.value for name, estimate in self.equations.items()}
        result: dict[str, Any] = labelled(values, self.unit)
        for name, estimate in self._governing.items():
            result |= {f"{name}.{step}": values for step, values in estimate.workings.items()}
            if estimate.workings:
                result[f"{name}.edition"] = categorical(np.zeros(rows, int), [estimate.source])
        return result


def _flags(values: Array) -> pd.arrays.BooleanArray:
    """Return yes or no in a column that can also have blanks."""
    return pd.arrays.BooleanArray(values, np.zeros_like(values))


def _beside(source: pd.DataFrame, answers: Mapping[str, Any]) -> pd.DataFrame:
    """Return the user's columns and then the answers."""
    if any(name in answers for name in source.columns):
        source = source.rename(columns=lambda name: f"{name} (input)" if name in answers else name)
    return pd.concat([source, frame(list(answers), list(answers.values()), source.index)], axis=1)


def answer_unit(sites: Sites, schema: Schema, unit: str | None = None) -> Column:
    """Return the target in the unit asked for; else in that of the structure's size."""
    problem = schema.problem
    if unit is None and problem.target is not None and problem.target.dimension == "length":
        unit = next((c.unit for c in sites.read if c.name == problem.size), None)
    return in_unit(schema.target, unit) if unit else schema.target


def estimates(schema: Schema, columns: Columns, own: Mapping[str, Array]) -> dict[str, Estimate]:
    """Return the published equations, then the user's own."""
    return schema.problem.equations(columns) | {
        name: Estimate(np.where(np.isfinite(values), values, np.nan), source="your own equation")
        for name, values in own.items()
    }


def equation_remarks(equations: Mapping[str, Estimate]) -> list[Note]:
    """Return the remarks of several equations, each with its equation's name as its source."""
    return [
        replace(note, source=name)
        for name, estimate in equations.items()
        for note in raised(estimate.remarks)
    ]


def labelled(values: Mapping[str, Array], unit: Column) -> dict[str, Array]:
    """Convert columns of the target's dimension, and put the unit in their headings."""
    return {unit.label(name): column / unit.factor for name, column in values.items()}
