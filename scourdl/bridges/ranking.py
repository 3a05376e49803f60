"""The bridges in the order in which they need attention."""

import numpy as np
import pandas as pd

from scourdl.arrays import Array
from scourdl.bridges.columns import ZONE
from scourdl.bridges.labels import numbered
from scourdl.bridges.totals import Totals
from scourdl.io.text import each
from scourdl.notes import Note, Severity, concerned, of_severity
from scourdl.problems.open_questions import confirming_name

STATUSES = BELOW, INCOMPLETE, UNCONFIRMED, ABOVE = (
    "undermined",
    "incomplete",
    "unconfirmed",
    "not undermined",
)


def rank(totals: Totals) -> pd.DataFrame:
    """Return a row for each bridge, in SI, with its number by `numbered` as the index.

    A bridge that lacks any margin has no rank, since the missing one may be its least. It comes
    after those that are known to be undermined, and before all the others. A bridge is "not
    undermined" only if none of its foundations has a doubt or an open question.
    """
    labels, figures = totals.elements.labels, totals.figures
    bridge, founded = numbered(labels, "bridge"), labels["kind"] != ZONE
    first = np.unique(bridge, return_index=True)[1]
    margin, total = (np.where(founded, figures[name], np.nan) for name in ("margin", "total"))
    least, deepest = _least(bridge, margin), _least(bridge, -total)
    reasons = _reasons(totals, bridge, founded)
    known, complete = margin[least], reasons == ""
    unconfirmed = _names(totals.unsettled, bridge)
    status = np.select([known < 0, ~complete, unconfirmed != ""], [0, 1, 2], 3)
    doubted = concerned(
        of_severity(totals.notes_with_zones, Severity.DOUBT, Severity.UNCOVERED), len(bridge)
    )
    at = np.where(np.isnan(known), deepest, least)  # without a margin, the deepest hole is named
    frame = pd.DataFrame(
        {
            "bridge": labels["bridge"][first],
            "status": np.array(STATUSES, object)[status],
            "least_margin": np.where(complete, known, np.nan),
            "least_known_margin": np.where(complete, np.nan, known),
            "total": total[at],
            **{
                name: np.where(np.isnan(total[at]), "", labels[name][at])
                for name in ("element", "flood")
            },
            "rows_to_check": np.bincount(bridge, doubted).astype(int),
            "incomplete": reasons,
            "unconfirmed": unconfirmed,
            "confirmed": _names(totals.confirmed, bridge),
        }
    ).iloc[np.lexsort((-total[deepest], known, np.minimum(status, 2)))]
    ranked = frame["incomplete"] == ""
    frame.insert(0, "rank", ranked.cumsum().astype("Int64").where(ranked))
    return frame


def _names(notes: list[Note], bridge: Array) -> Array:
    """Return, for each bridge, the names in `confirm` that these notes of its rows have."""
    having: dict[str, Array] = {}
    for note in notes:
        name = confirming_name(note)
        having[name] = having.get(name, False) | (np.bincount(bridge, note.rows) > 0)
    names = np.full(bridge.max() + 1, "", object)
    for name, bridges in having.items():
        names[bridges] += f", {name}"
    return each(lambda text: str(text).removeprefix(", "), names)


def _least(bridge: Array, values: Array) -> Array:
    """Return the position of each bridge's least value. It is missing only if all are."""
    order = np.lexsort((values, bridge))
    return order[np.unique(bridge[order], return_index=True)[1]]


def _reasons(totals: Totals, bridge: Array, founded: Array) -> Array:
    """Return why each bridge's least margin is not known, or ""."""
    rows, reasons = totals.elements.rows, np.full(bridge.max() + 1, "it has no foundation", object)
    reasons[bridge[founded]] = ""
    place = totals.elements.place
    levels = {name: totals.elements.spread(name) for name in ("bed_elevation", "foundation_bottom")}
    for at in np.flatnonzero(founded & np.isnan(totals.figures["margin"]))[::-1]:
        lacking = [totals.wording.label(name) for name in levels if np.isnan(levels[name][at])]
        reasons[bridge[at]] = f"{place(at)} needs {' and '.join(lacking)}"
    # A row without a bridge most likely belongs to one beside it.
    named = pd.Series(np.where(totals.elements.labels["bridge"] == "", np.nan, bridge))
    for beside in (named.ffill(), named.bfill()):
        for at in np.flatnonzero(named.isna() & beside.notna())[::-1]:
            reasons[int(beside[at])] = f"row {rows[at]} names no bridge, and may belong to this one"
    own = concerned(of_severity(totals.elements.notes, Severity.FAULT), len(rows))
    for faulty in (totals.errors != "", own):  # a cause is named before its effects
        for at in np.flatnonzero(faulty)[::-1]:
            reasons[bridge[at]] = f"{place(at)}: {totals.errors[at]}"
    return reasons
