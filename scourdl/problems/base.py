"""What a problem is: its quantities, dimensionless numbers, baseline and published equations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from types import MappingProxyType

import numpy as np

from scourdl.arrays import Array, Columns, all_missing
from scourdl.notes import Note, Severity, of_severity, restricted
from scourdl.problems.laws import Law, ShapeLaw
from scourdl.tracing.lines import Line, lines
from scourdl.tracing.steps import Term
from scourdl.units import Units

# The unit in which each dimension is held, spelled as pint reads it.
SI_UNITS = {
    "length": "m",
    "velocity": "m/s",
    "time": "s",
    "angle": "deg",
    "discharge": "m^3/s",
    "unit_discharge": "m^2/s",
    "stress": "Pa",
    "number": "",
    "text": "",
}


class Default(IntEnum):
    """What becomes of a design depth where an optional input is left out."""

    SAFE = 0  # no value could give deeper scour, so it is never asked about
    USUAL = 1  # it is the method's own value, and is asked about where its column has a blank
    UNSAFE = 2  # it is not the worst case, and is always asked about


@dataclass(frozen=True)
class Quantity:
    """One input or target. How users' tables name it stands in `data/vocabulary.toml`."""

    name: str
    dimension: str  # a key of SI_UNITS
    meaning: str = ""  # a phrase for forms and the manual
    label: str = ""  # what a sentence calls it; by default its name in words
    symbol: str = ""  # in a paper, as in TeX
    vocabulary: str = ""  # its entry in the vocabulary; by default its name
    required: bool = False
    learned: bool = True  # false: only the equations use it
    imputed: bool = True  # false: a missing value has a physical meaning, such as no skew
    low: float = 0.0  # physical limits in SI; a value beyond them is impossible
    high: float = np.inf
    zero: bool = False  # whether `low` itself is possible
    usual: tuple[float, float] | None = None  # a value outside this suggests the wrong unit
    categories: tuple[str, ...] = ()
    signed: bool = False  # whether tables give it a sign, though only its size counts
    customary: str = ""  # the unit that tables usually give it in, if that is not SI
    default: Default = Default.USUAL
    assumption: str = ""  # what an unsafe default takes for granted: "the pier has no debris"

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or self.name.replace("_", " "))
        object.__setattr__(self, "vocabulary", self.vocabulary or self.name)

    @property
    def is_text(self) -> bool:
        """Whether its values are categories."""
        return self.dimension == "text"

    @property
    def shown_as(self) -> str:
        """Its dimension as `Units` knows it: sieves and erosion tests have units of their own."""
        return {"mm": "grain", "mm/h": "erosion_test"}.get(self.customary, self.dimension)

    def unusual(self, values: Array) -> Array:
        """Return which values suggest a wrong unit."""
        low, high = self.usual or (0.0, np.inf)
        return (values > 0) & ((values < low) | (values > high))


@dataclass(frozen=True)
class Number:
    """A dimensionless number, or a measure by which a target is divided.

    In `symbol` and `meaning`, <name> stands for another's symbol, so that a user who calls the
    velocity U also gets U/Uc. In `meaning`, symbols stand between dollar signs.
    """

    symbol: str = ""  # as in TeX
    meaning: str = ""  # as a paper defines it
    label: str = ""  # what a sentence calls it, for a reader who knows no symbols


@dataclass(frozen=True)
class Estimate:
    """One published equation on every row. `Equation.estimate` makes it."""

    value: Array  # SI; NaN where the equation does not apply or lacks an input
    notes: Sequence[Note] = ()  # its defaults, why it is blank, and where it is out of range
    workings: Mapping[str, Array] = field(default_factory=dict)  # Fr, K1 …, for a checker
    design: bool = False  # conservative on purpose, so comparable with an upper bound
    source: str = ""  # short citation with the edition
    title: str = ""  # its name in a headline: "HEC-18"
    regime: Mapping[str, Array] = field(default_factory=dict)  # the case that holds: "live bed"
    governs: Array | bool = False  # the rows whose design depth it is: see `design_depth`
    auxiliary: bool = False  # a part or a case of another depth, or a size: no rival to a model

    @property
    def assumed(self) -> list[Note]:
        """The notes on what stood in for inputs that were left out."""
        return of_severity(self.notes, Severity.ASSUMED)

    @property
    def remarks(self) -> list[Note]:
        """The other notes."""
        return [note for note in self.notes if note.severity is not Severity.ASSUMED]

    def lines(self, row: int, units: Units) -> list[Line]:
        """Return one row's calculation, for an estimate that was made inside `tracing`."""
        return lines(self.value, row, units, Term("ds", "Depth of scour", "length"))

    def noting(self, *notes: Note) -> "Estimate":
        """Return the estimate with more notes."""
        return replace(self, notes=[*self.notes, *notes])

    def only(self, rows: Array, otherwise: Note) -> "Estimate":
        """Return the estimate for some rows. The others are blank, for the reason `otherwise`."""
        return replace(
            self,
            value=np.where(rows, self.value, np.nan),
            notes=[otherwise.on(~rows), *restricted(self.notes, rows)],
            workings={name: np.where(rows, x, np.nan) for name, x in self.workings.items()},
            regime={name: holds & rows for name, holds in self.regime.items()},
            governs=self.governs & rows,
        )


@dataclass(frozen=True)
class Equation:
    """What is known of a published equation, whatever the site.

    Parameters
    ----------
    title
        Its name in a headline, a figure or a calculation sheet, such as "HEC-18".
    source
        A short citation, with the edition.
    limits
        Returns the notes on sites that lie outside its range.
    design
        Whether it is conservative on purpose, and so comparable with an upper bound.
    auxiliary
        Whether it gives a part or a case of another depth, or a size, and so rivals no model.
    """

    title: str
    source: str
    limits: Callable[[Columns], list[Note]] = lambda columns: []
    design: bool = False
    auxiliary: bool = False

    def estimate(
        self,
        columns: Columns,
        value: Array,
        *,
        notes: Sequence[Note] = (),
        workings: Mapping[str, Array] | None = None,
        regime: Mapping[str, Array] | None = None,
        governs: Array | bool = False,
    ) -> Estimate:
        """Return the equation's values on some sites, with the notes on its limits there.

        Parameters
        ----------
        columns
            The sites.
        value
            The equation's value on each, in SI.
        notes
            The defaults that were taken, and any remarks other than on its limits.
        workings
            The factors that a list of sites shows beside the value.
        regime
            The rows in which each of its cases holds.
        governs
            The rows whose design depth it is.

        Returns
        -------
        Estimate
            The values, under this equation's title and source.
        """
        return Estimate(
            value,
            notes=[*self.limits(columns), *notes],
            workings=workings or {},
            regime=regime or {},
            governs=governs,
            title=self.title,
            source=self.source,
            design=self.design,
            auxiliary=self.auxiliary,
        )


class Problem:
    """What is predicted. This base is `generic`: any columns, and no physics.

    The methods from `dimensional` to `unscoured` are also run on symbols. They and what they call
    use only operators, NumPy ufuncs, `np.where`, `np.clip`, `np.select` and `np.interp`:
    no `asarray`, masks, `any` or branches on values.
    """

    name = "generic"
    quantities: tuple[Quantity, ...] = ()
    target: Quantity | None = None
    size: str | None = None  # the quantity that `split=extrapolate` holds out by default
    clock: str | None = None  # the quantity along which the readings of one run form a series
    projection: tuple[str, str] | None = None  # a size that a table may give projected, its angle
    anchored = False  # whether, far from the training rows, the baseline is the best guide
    laws: tuple[Law | ShapeLaw, ...] = ()  # what `auto` keeps, in range and out of it
    numbers: Mapping[str, Number] = MappingProxyType({})  # of `dimensionless`, and the `scale`
    title = ""  # what the page calls the structure
    caveat = ""  # what an engineer must know about any estimate

    @property
    def skew(self) -> list[str]:
        """The quantities that move a prediction though the model's own table lacked them."""
        return [quantity.name for quantity in self.quantities if not quantity.imputed]

    @property
    def with_target(self) -> tuple[Quantity, ...]:
        """The quantities, and then the target if there is one."""
        return (*self.quantities, self.target) if self.target else self.quantities

    @property
    def labels(self) -> dict[str, str]:
        """What a sentence calls each quantity, and the target."""
        return {q.name: q.label for q in self.with_target}

    def complete(self, columns: Columns, rows: int) -> dict[str, Array]:
        """Return the columns with every quantity present: derived from others, or all missing."""
        absent = {
            q.name: all_missing(rows, q.is_text) for q in self.quantities if q.name not in columns
        }
        return {**columns, **absent}

    def check(self, columns: Columns) -> list[Note]:
        """Return the faults of inputs that cannot go together, and doubts of unlikely ones."""
        return []

    def defaults(
        self, columns: Columns, equations: Mapping[str, Estimate], method: Array
    ) -> dict[str, Array]:
        """Return each row's `Default`, for the inputs where it depends on the row.

        `method` names the equation that governs each row.
        """
        return {}

    def uncovered(self, columns: Columns) -> list[Note]:
        """Return a note for each kind of site that only the equations answer for."""
        return []

    def dimensional(self, columns: Columns) -> dict[str, Array]:
        """Return the learned quantities as a model sees them, with any skew projected."""
        return {q.name: columns[q.name] for q in self.quantities if q.learned and q.imputed}

    def dimensionless(self, columns: Columns) -> dict[str, Array]:
        """Return the dimensionless numbers: not negative, and NaN where an input is missing."""
        return {}

    def scale(self, columns: Columns) -> Array | None:
        """Return the positive magnitude that makes the target dimensionless."""
        return None

    def baseline(self, columns: Columns) -> Array | None:
        """Return a finite estimate from the published equations, positive unless `unscoured`."""
        return None

    def rising(self, columns: Columns) -> dict[str, Array]:
        """Return positive measures, beside the baseline, that fall under none of the `laws`.

        A model that only ever rises with these keeps the laws.
        """
        return {}

    def free(self, columns: Columns) -> dict[str, Array]:
        """Return measures that none of the `laws` changes."""
        return {}

    def armour(self, columns: Columns) -> Array | None:
        """Return how far armour in a hole takes a site from what the equations were made for."""
        return None

    def equilibrium(self, columns: Columns) -> Array | None:
        """Return the depth that the baseline approaches in time, for a fitted law of time.

        A problem that has one needs a `clock` and the dimensionless number `relative_time`.
        """
        return None

    def at_rest(self, columns: Columns) -> Array | bool:
        """Return the rows whose target is zero by physics, as in still water."""
        return False

    def unscoured(self, columns: Columns) -> Array | bool:
        """Return the rows for which a model gives zero, though a measurement might not."""
        return self.at_rest(columns)

    def equations(self, columns: Columns) -> dict[str, Estimate]:
        """Return each published equation by its column name, the design code first.

        One for a special case, such as debris, is there only if some row gives its inputs.
        """
        return {}
