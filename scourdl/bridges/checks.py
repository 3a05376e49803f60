"""What is possible in a table of bridges but most likely a slip, and what is impossible."""

import numpy as np
import pandas as pd

from scourdl.arrays import Array, take
from scourdl.bridges.columns import DRY, ZONE
from scourdl.bridges.elevations import SURVEYED
from scourdl.bridges.labels import NONE, numbered
from scourdl.bridges.reading import Elements
from scourdl.notes import Measure, Note
from scourdl.problems.contraction.quantities import upstream_discharge
from scourdl.problems.quantities import DOUBTFUL, differ

# Depths of a foundation below the bed [m]. Beyond them, a depth was most likely written for an
# elevation or the datums differ, either of which would make the margin look safe.
DEEP, DEEPEST = 50.0, 150.0
_OF_DISCHARGE = ("flow_bypasses", "flow_multiplies")


def _embedment(elements: Elements) -> Array:
    return elements.spread("bed_elevation") - elements.spread("foundation_bottom")


def faults(elements: Elements) -> list[Note]:
    """Return the fault of elevations that cannot share a datum."""
    apart = np.abs(_embedment(elements)) > DEEPEST
    return [Note("two_datums", apart, "foundation_bottom", {"depth": Measure(DEEPEST)})]


def without_shifted_flow(elements: Elements) -> list[Note]:
    """Return the reader's notes, less the doubts that a zone's discharge changes at the bridge.

    Flow shifts between the zones of one opening. Where their sum is kept, only a loss from the
    largest zone is in doubt.
    """
    shifted = np.zeros(len(elements.rows), bool)
    if ZONE in elements.at:
        at, columns = elements.at[ZONE], elements.sites[ZONE]
        flood = numbered(elements.labels, "bridge", "flood")[at]
        upstream = pd.Series(upstream_discharge(columns))
        opening = pd.Series(columns["opening_discharge"]).fillna(upstream)
        sums = [flow.groupby(flood).transform("sum").to_numpy() for flow in (upstream, opening)]
        largest = (upstream == upstream.groupby(flood).transform("max")).to_numpy()
        shifted[at] = ~differ(sums[0], sums[1], DOUBTFUL) & ~(largest & (opening < upstream))
    return [
        note.on(note.rows & ~shifted) if note.code in _OF_DISCHARGE else note
        for note in elements.notes
    ]


def _absent_in_a_flood(elements: Elements) -> Array:
    """Return the rows whose element has no row, not even a dry one, in some flood of its bridge."""
    dry = take(elements.survey, elements.survey["kind"] == DRY)
    labels = {name: np.append(cells, dry[name]) for name, cells in elements.labels.items()}
    flood = pd.Series(numbered(labels, "bridge", "flood"))
    floods = flood.where(labels["flood"] != "").groupby(numbered(labels, "bridge"))
    seen = flood.where(labels["kind"] != ZONE).groupby(numbered(labels, "bridge", "element"))
    absent = seen.transform("nunique") < floods.transform("nunique")
    return absent.to_numpy()[: len(elements.rows)]


def doubts(elements: Elements) -> list[Note]:
    """Return the doubts about elevations, and about rows that disagree with others."""
    labels, embedment = elements.labels, _embedment(elements)
    is_zone = labels["kind"] == ZONE
    named = ~is_zone & (labels["element"] != "")
    underside = elements.spread("cap_thickness") - elements.spread("cap_top")  # below the bed
    piled = ~np.isnan(elements.spread("pile_width"))

    element = np.where(named, numbered(labels, "bridge", "element"), -1)

    def varies(name: str) -> Array:
        by_element = pd.Series(elements.spread(name)).groupby(element)
        return (
            named
            & (by_element.transform("max") - by_element.transform("min") > SURVEYED).to_numpy()
        )

    zone, bottom = elements.zone, "foundation_bottom"
    standing = ~is_zone & (zone != NONE)
    # Measured from the thalweg, the height would hide pressure flow from the mean depth.
    height = elements.spread("opening_height")
    over = standing & (elements.spread("flow_depth") > height[zone])
    hidden = is_zone & np.isin(zone, zone[over]) & (elements.spread("flow_depth") <= height)
    dry = standing & (elements.spread("bed_elevation") > elements.spread("water_surface")[zone])
    return [
        Note("above_bed", embedment < 0, bottom),
        Note("far_below_bed", embedment > DEEP, bottom, {"depth": Measure(DEEP)}),
        Note("not_underside", ~piled & (np.abs(embedment - underside) > SURVEYED), bottom),
        Note("tips_in_cap", piled & (embedment <= underside + SURVEYED), bottom),
        Note("varies_by_flood", varies("bed_elevation"), "bed_elevation"),
        Note("varies_by_flood", varies(bottom), bottom),
        Note("absent_in_flood", named & _absent_in_a_flood(elements), "element"),
        Note("height_from_thalweg", hidden, "opening_height"),
        Note("water_below_bed", dry & (labels["kind"] != "abutment"), "bed_elevation"),
        Note("empty_zone", is_zone & ~np.isin(zone, zone[~is_zone])),
    ]
