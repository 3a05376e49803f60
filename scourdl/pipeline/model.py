"""The fitted model that users hold: a blend with its ranges, bounds and card."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scourdl.arrays import Array, Columns, is_missing, joined, length, take
from scourdl.data import read_site, read_sites
from scourdl.data.table import Schema, Sites
from scourdl.display import Displayed
from scourdl.notes import Note, concerned, raised
from scourdl.pipeline.answer import Answer, Prediction
from scourdl.pipeline.blend import Blend
from scourdl.pipeline.bounds import Bounds, Levels
from scourdl.pipeline.features import Features
from scourdl.pipeline.fingerprint import Fingerprint
from scourdl.pipeline.ranges import Ranges


@dataclass(frozen=True)
class Card:
    """Where a model comes from and how well it did."""

    model: str
    table: str
    rows: int
    split: str
    held_out: dict[str, float | str | None]  # in the unit of the table's target
    simulated: bool
    version: str
    credit: str = ""
    limits: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Model(Displayed):
    """A fitted model, as `scourdl.load` opens it and a run holds it."""

    blend: Blend
    ranges: Ranges
    bounds: Bounds
    card: Card
    fingerprint: Fingerprint | None = None  # format 1 has none

    @property
    def schema(self) -> Schema:
        """The problem and the columns of the training table."""
        return self.blend.schema

    def predict(
        self,
        sites: pd.DataFrame | str | Path,
        *,
        unit: str | None = None,
        confirm: Sequence[str] = (),
        **reading: Any,
    ) -> pd.DataFrame:
        """Answer for a list of sites.

        Parameters
        ----------
        sites
            A table with a row for each site, or its file.
        unit
            The unit of the answers. By default it is that of the structure's size.
        confirm
            The inputs whose defaults, or doubtful values, you accept. `check` leaves them out.
        **reading
            How to read the table: `sheet`, `columns`, `units` and `fill`.

        Returns
        -------
        pandas.DataFrame
            The sites' own columns, then the estimate, bounds, range flag and equations. A row that
            cannot be used has an empty answer, and its reason in `error`.
        """
        read = read_sites(sites, self.schema, **reading)
        return self.answer(read, unit).confirming(confirm).table

    def predict_site(self, *, unit: str | None = None, **quantities: str) -> pd.DataFrame:
        """Answer for one site.

        Parameters
        ----------
        unit
            As for `predict`.
        **quantities
            Each is a text with its unit, as in pier_width="5ft".

        Returns
        -------
        pandas.DataFrame
            The same columns as `predict` gives.
        """
        return self.answer(read_site(quantities, self.schema), unit).table

    def answer(self, sites: Sites, unit: str | None = None) -> Answer:
        """Return the equations and this model's figures for sites that have been read."""
        return Answer.of(sites, self.schema, {self.card.model: self}, unit)

    def lineage(self) -> list["Model"]:
        """Return this model, its prior, that one's prior and so on."""
        prior = self.blend.prior
        return [self, *(prior.lineage() if isinstance(prior, Model) else ())]

    def guidance(self, columns: Columns) -> dict[str, Array]:
        """Return what a model whose prior this is sees of it."""
        features = self.blend.features(columns)
        distance, outside = self.ranges.beyond(features)
        # It is divided by, and a logarithm is taken of it.
        estimate = np.maximum(
            self.blend.predict_features(features), 1e-6 * (self.bounds.typical or 1.0)
        )
        return {
            **dict.fromkeys(("baseline", "rising.baseline"), estimate),
            "prior.distance": distance[:, :2],
            "prior.outside": concerned(outside, len(features)),
        }

    def to_torch(self) -> Any:
        """Return the estimate as one differentiable `nn.Module`: see `TorchModel`."""
        from scourdl.pipeline.torch_model import TorchModel

        return TorchModel(self.blend).eval()

    def at(self, levels: Levels) -> "Model":
        """Return the same model with other levels for its interval and upper bound."""
        return replace(self, bounds=replace(self.bounds, levels=levels))

    def typical_site(self) -> dict[str, Array]:
        """Return one row of the training rows' medians and commonest categories."""
        site = {
            column.name: np.array([*self.ranges.levels[column.name], ""][:1], object)
            if column.text
            else np.array([self.ranges.medians.get(column.name, np.nan)])
            for column in self.schema.features
        }
        problem = self.schema.problem
        # The physics needs a required input even if it is no feature, and so has no median.
        for quantity in problem.quantities:
            if quantity.required and quantity.name not in site:
                site[quantity.name] = np.sqrt([np.prod(quantity.usual or 1.0)])
        # The stored width is the projected one, so the typical site is aligned with the flow.
        return problem.complete({k: x for k, x in site.items() if k not in problem.skew}, 1)

    def in_range(self, columns: Columns) -> Array:
        """Return which rows lie within the training ranges, without estimating anything."""
        _, outside = self.ranges.beyond(self.blend.features(columns))
        return ~concerned(outside, length(columns))

    def estimate(self, columns: Columns) -> Prediction:
        """Return the estimate and its bounds, for columns that hold every quantity."""

        def estimated(features: Features) -> tuple[Columns, list[Note]]:
            predicted = self.blend.predict_features(features)
            distance, outside = self.ranges.beyond(features)
            bounds = self.bounds.around(predicted, distance, features["at_rest"])
            return {"predicted": predicted, **bounds}, outside

        figures, chunks = zip(*self.blend.in_chunks(estimated, columns), strict=True)
        outside = [  # every chunk has the same notes, in the same order
            copies[0].on(np.concatenate([note.rows for note in copies]))
            for copies in zip(*chunks, strict=True)
            if raised(copies)
        ]
        notes = [*outside, *self._assumed(columns), *self.bounds.shortfalls()]
        timed = self.bounds.for_durations(joined(figures), columns)
        if (final := self.blend.final_depth(columns)) is not None:
            timed = {**timed, "final_depth": final}
        found = Prediction(timed, raised(notes), self.card.simulated)
        return found.withheld(self.schema.problem.uncovered(columns))

    @cached_property
    def _categories_taken(self) -> dict[str, str]:
        """The category that the model takes each blank shape for, as trying them all shows."""
        taken = {}
        for quantity in self.schema.problem.quantities:
            if quantity.is_text and quantity.learned and quantity.imputed:
                options = np.array(["", *quantity.categories], object)
                sites = take(self.typical_site(), np.zeros(len(options), int))
                blank, *each = self.blend.predict({**sites, quantity.name: options})
                same = options[1:][np.isclose(each, blank, rtol=1e-6, atol=0)]
                if 0 < len(same) < len(each):
                    taken[quantity.name] = " or ".join(same)
        return taken

    def _assumed(self, columns: Columns) -> list[Note]:
        """Return the notes on inputs that the model fills in, and on those that it never saw."""
        quantities = self.schema.problem.quantities
        learned = {column.name for model in self.lineage() for column in model.schema.features}
        offered = {quantity.name for quantity in quantities if quantity.learned}
        never = {quantity.name for quantity in quantities if not quantity.imputed}
        notes = []
        for name in sorted((learned | offered) - never):
            missing = is_missing(columns[name])
            if missing.any() and name in self._categories_taken:
                value = self._categories_taken[name]
                notes.append(Note("model_default", missing, name, {"value": value}))
            if name in learned:
                if missing.any() and name not in self._categories_taken:
                    notes.append(Note("imputed", missing, name))
            elif name in self.blend.physics.inputs:
                notes.append(Note("follows_equations", ~missing, name))
            else:
                notes.append(Note("ignored", ~missing, name))
        if self.bounds.long_flood > 1:
            notes.append(Note("long_flood", is_missing(columns["duration"]), "duration"))
        return notes
