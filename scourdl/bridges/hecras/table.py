"""A HEC-RAS plan as an ordinary table of bridges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from scourdl.arrays import Array, Columns
from scourdl.bridges.checksums import SUMMED, checksum
from scourdl.bridges.columns import GROUND, NOTE, WARNING, ZONE
from scourdl.bridges.hecras.approach import Approach, approaches
from scourdl.bridges.hecras.conveyance import along, cut, highest
from scourdl.bridges.hecras.model import CHANNEL, Bridge, RiverModel
from scourdl.bridges.hecras.opening import Foundation, foundations, has_deck
from scourdl.bridges.hecras.plan_file import BRIDGES, read_model
from scourdl.bridges.hecras.rows import ZONES, Flood, Row, place
from scourdl.bridges.reading import MOST_ROWS, Elements, elements_of
from scourdl.data.table import Reading
from scourdl.errors import InputError
from scourdl.io.sheet import from_frame
from scourdl.io.text import listed
from scourdl.units import Units

# Each column's dimension. Those from `d50` to `shape` are for the engineer to fill in.
# fmt: off
COLUMNS = {
    "bridge": "text", "flood": "text", "element": "text", "kind": "text", "zone": "text",
    "d50": "grain", "degradation": "length", "foundation_bottom": "length",
    "nose_shape": "text", "pier_length": "length", "angle": "angle", "shape": "text",
    "station": "length", "bed_elevation": "length", "flow_depth": "length", "velocity": "velocity",
    "upstream_width": "length", "upstream_discharge": "discharge", "energy_slope": "number",
    "contracted_width": "length", "opening_discharge": "discharge", "opening_depth": "length",
    "water_surface": "length", "low_chord": "length", "deck_elevation": "length", "regime": "text",
    "pier_width": "length", "debris_width": "length", "debris_thickness": "length",
    "abutment_length": "length", "toe_depth": "length", "toe_velocity": "velocity",
    "scour_condition": "text", "upstream_zone_depth": "length",
    "upstream_unit_discharge": "unit_discharge", "opening_unit_discharge": "unit_discharge",
    "source": "text",
}
# fmt: on
POINT = ("station", "bed_elevation", "low_chord", "deck_elevation")
LEVELS = (*POINT, "water_surface")
BESIDE_PIERS = 5  # a bridge's other rows in each profile: three zones and two abutments
SURROUNDINGS = 0.15  # of the opening's width; so much ground is kept beyond each end
NOT_ASSESSED = {"Culvert": "culverts", "Inline": "inline structures", "Lateral": "lateral weirs"}


@dataclass(frozen=True)
class Plan:
    """The bridges of a HEC-RAS plan."""

    table: pd.DataFrame  # a table of bridges, in the plan's units
    remarks: tuple[str, ...]  # which approach sections were taken, and what is not assessed
    warnings: tuple[str, ...]  # what could make the table wrong, or leaves it incomplete


def read_plan(path: str | Path, approach: Sequence[str | float] = ()) -> Plan:
    """Return the table of bridges that a plan's one-dimensional steady results give.

    What the file cannot know, such as grain sizes, shapes and foundation levels, is left blank.

    Parameters
    ----------
    path
        The plan's results, such as river.p01.hdf.
    approach
        River stations, each of which is the approach section of the next bridge downstream. Any
        other bridge takes the second section upstream of it.

    Returns
    -------
    Plan
        The table, with remarks and warnings in sentences.
    """
    path = Path(path).expanduser()
    model = read_model(path)
    others = _other_structures(model)
    if not model.bridges:
        raise InputError(f"{path.name} has no bridge" + "".join(f", only {o}" for o in others[:1]))
    if len(model.profiles) * sum(len(b.piers) + BESIDE_PIERS for b in model.bridges) > MOST_ROWS:
        raise InputError(
            f"{path.name} is beyond the limit of {MOST_ROWS:,} rows; "
            "compute a plan with fewer profiles"
        )
    rows, remarks, warnings = [], [f"The hydraulics are from the HEC-RAS plan {path.name}."], []
    for bridge, chosen in zip(model.bridges, approaches(model, approach), strict=True):
        own, doubts = _bridge_rows(model, bridge, chosen)
        rows += [{"bridge": bridge.name} | row for row in own]
        warnings += [f"{bridge.name}: {doubt}." for doubt in doubts]
        if chosen:
            name, reason = chosen.section.name, chosen.reason
            remarks.append(f"{bridge.name}: the approach section is {name}, {reason}.")
    remarks += [f"These are not assessed: {other}." for other in others]
    for row in rows:
        if "source" in row:
            row["source"] = f"HEC-RAS: {'; '.join(row['source'])}"
    # As rows, these reach the sheet of a table that has been saved and edited.
    rows += [{"kind": WARNING, "source": text} for text in warnings]
    rows += [{"kind": NOTE, "source": text} for text in remarks]
    rows.sort(key=lambda row: row["kind"] == GROUND)  # text at the very end would be a footnote
    return Plan(_frame(rows, model.units), tuple(remarks), tuple(warnings))


def elements_of_plan(
    plan: Plan, name: str, fill: Mapping[str, str]
) -> tuple[pd.DataFrame, Elements]:
    """Return a plan's table with the values of `data.fill` written in, and that table as read.

    The results thus follow from the table alone, and it gives them again once it has been saved.
    """

    def read(table: pd.DataFrame, fill: Mapping[str, str]) -> Elements:
        return elements_of(replace(from_frame(table), name=name), Reading(fill=fill))

    first = read(plan.table, fill)
    table = _with_fills(plan.table, first.rows, first.filled)
    elements = read(table, {})
    idle = [note for note in first.table_notes if note.code == "idle_fill"]
    return table, replace(elements, table_notes=elements.table_notes + idle)


def _with_fills(table: pd.DataFrame, rows: Array, filled: Columns) -> pd.DataFrame:
    table, headers = table.astype(object), {header.split()[0]: header for header in table}
    index = table.index[rows - 2]  # the first row under the header is row 2
    for name, texts in filled.items():
        table.loc[index[texts != ""], headers.get(name, name)] = texts[texts != ""]
    given = [", ".join(compress(filled, row)) for row in zip(*filled.values(), strict=True)]
    if given:
        table.loc[index, "source"] += [names and f". data.fill: {names}" for names in given]
    return table[[*table.columns.drop("source"), "source"]]


def _other_structures(model: RiverModel) -> list[str]:
    names: dict[str, list[str]] = {}
    for structure in model.structures:
        if structure.kind not in BRIDGES:
            kind = NOT_ASSESSED.get(structure.kind, "other structures")
            names.setdefault(kind, []).append(structure.name)
    return [f"{kind} ({listed(found)})" for kind, found in names.items()]


def _bridge_rows(
    model: RiverModel, bridge: Bridge, approach: Approach | None
) -> tuple[list[Row], list[str]]:
    """Return a bridge's rows in every profile, and the warnings about them."""
    founded, rows, warnings = foundations(bridge), [], []
    if not has_deck(bridge):
        warnings.append("the model gives it no deck, so it has no abutments and no pressure flow")
    for profile, name in enumerate(model.profiles):
        flood = Flood(bridge, founded, approach, profile, model.units) if approach else None
        if bridge.several_openings:
            reason = "the file does not say how HEC-RAS divided the flow among its several openings"
        elif not flood:
            reason = "its reach has no approach section; add one to the model, or name one"
        elif not flood.opening.discharge.any():
            reason = "its deck and embankments leave the water no opening"
        else:
            rows += [{"flood": name} | row for row in flood.rows()]
            warnings += [f"in {name}, {warning}" for warning in flood.warnings()]
            continue
        warnings.append(f"its flows are left blank, because {reason}")
        rows += [{"flood": name} | row for row in _without_flow(bridge, founded, reason)]
    return rows + _ground(bridge, founded), list(dict.fromkeys(warnings))


def _without_flow(bridge: Bridge, founded: list[Foundation], reason: str) -> list[Row]:
    """Return rows for the engineer to complete, so that the bridge is not silently missing."""
    shared = {"zone": ZONES[CHANNEL], "source": [f"the flow is left blank, because {reason}"]}
    zone = {"element": ZONES[CHANNEL], "kind": ZONE}
    return [row | shared for row in (zone, *map(place, founded))]


def _ground(bridge: Bridge, founded: list[Foundation]) -> list[Row]:
    """Return the ground and the deck, through the opening and a little beyond."""
    section, deck = bridge.inside, [bridge.low_chord, bridge.road.crest]
    stations = [*section.banks, *(foundation.station for foundation in founded)]
    beyond = SURROUNDINGS * (max(stations) - min(stations))
    left, right = min(stations) - beyond, max(stations) + beyond
    edges = cut([section.ground, *bridge.slopes, *deck], [left, right, *section.banks])
    edges = edges[:, (edges[0] >= left) & (edges[1] <= right)]
    bed = highest([section.ground, *bridge.slopes], edges)
    # Where the embankment is solid, its underside is the ground.
    chord, top = (np.maximum(along(line, edges), bed) for line in deck)
    zone = np.searchsorted(section.banks, edges.mean(axis=0))
    points = np.stack([edges, bed, chord, np.maximum(top, chord)]).T.reshape(-1, 4).round(3)
    rows: list[Row] = []
    for number, point in enumerate(points):
        if not number or (point != points[number - 1]).any():
            cells = dict(zip(POINT, point, strict=True))
            rows.append({"kind": GROUND, "zone": ZONES[zone[number // 2]], **cells})
    if rows:
        rows[0]["source"] = [f"the ground and the deck at section {section.name}"]
    return rows


def _frame(rows: list[Row], units: Units) -> pd.DataFrame:
    """Round the figures here, so that the table gives the same results once it has been saved."""
    frame = pd.DataFrame(rows, columns=list(COLUMNS))
    headers = {}
    for name, dimension in COLUMNS.items():
        if dimension == "text":
            frame[name] = [row.get(name, "") for row in rows]
        elif name in LEVELS:
            frame[name] = frame[name].astype(float).round(3)
        else:
            frame[name] = [float(f"{value:.5g}") for value in frame[name].astype(float)]
        if unit := units.unit(dimension):
            headers[name] = f"{name} [{unit}]"
    flows = np.column_stack([frame[name] / units.value(1.0, COLUMNS[name]) for name in SUMMED])
    summed = frame["kind"].isin((ZONE, "abutment")).to_numpy()
    frame.loc[summed, "source"] += [f"; {checksum(flow)}" for flow in flows[summed]]
    return frame.rename(columns=headers)
