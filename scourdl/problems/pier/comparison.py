"""The equations for a single pier that stand beside HEC-18's, for comparison."""

from dataclasses import replace

import numpy as np

from scourdl.arrays import Columns, filled
from scourdl.hydraulics import melville, piers, time_laws
from scourdl.hydraulics.flow import flow_intensity
from scourdl.notes import Note, restricted
from scourdl.problems.base import Equation, Estimate
from scourdl.problems.pier.quantities import default_angle, defaults, form, lacks_length, skew_notes
from scourdl.problems.quantities import (
    EDITION,
    NO_EXAMPLE,
    approach,
    default,
    given,
    grading,
    live_bed_notes,
    threshold_note,
)
from scourdl.tracing.steps import worked

SHEPPARD_MELVILLE = Equation(
    "Sheppard-Melville",
    f"Sheppard, Melville and Demir (2014), as in {EDITION}",
    limits=lambda columns: [*skew_notes(columns), threshold_note(columns)],
    design=True,
)
MELVILLE = Equation("Melville", melville.SOURCE, SHEPPARD_MELVILLE.limits, design=True)
FROEHLICH = Equation(
    "Froehlich",
    "Froehlich (1988), as in HEC-RAS",
    limits=lambda columns: [lacks_length(columns), *live_bed_notes(columns)],
)
OLIVETO_HAGER = Equation(
    "Oliveto-Hager",
    f"Oliveto and Hager (2002), as in Guo (2012); {NO_EXAMPLE}",
    limits=lambda columns: [
        lacks_length(columns),
        Note("for_cylinders", columns["nose_shape"] != "circular"),
        Note("for_clear_water", flow_intensity(**approach(columns)) > 1),
    ],
)


def equations(columns: Columns) -> dict[str, Estimate]:
    """Return the equations that are shown for comparison. None of them governs."""
    found = {
        "sheppard_melville": _sheppard_melville(columns),
        "melville": melville_estimate(columns),
        **_froehlich(columns),
    }
    if given(columns, "duration").any():
        found["oliveto_hager"] = oliveto_hager_estimate(columns)
    return found


def _sheppard_melville(columns: Columns) -> Estimate:
    pier = form(columns)
    # Well off the axis, it gives a round nose the deeper hole.
    rounded = (columns["nose_shape"] == "") & (piers.square_nose_factor(pier["angle"]) < 1)
    pier["nose_shape"] = np.where(rounded, "round", pier["nose_shape"])
    scour = worked(piers.sheppard_melville, **pier, **approach(columns))
    return SHEPPARD_MELVILLE.estimate(
        columns,
        scour.value,
        notes=[
            *restricted([default(columns, "nose_shape", "square")], ~rounded),
            default_angle(columns),
            Note("round_is_deeper", rounded, "nose_shape"),
        ],
        workings={
            "a*/a": scour.steps["a*"] / pier["pier_width"],
            **scour.only("V/Vc", "f1", "f2", "f3", "(r−1)/(R−1)"),
        },
    )


def melville_estimate(columns: Columns) -> Estimate:
    """Return Melville's envelope for a single pier."""
    scour = worked(piers.melville_pier, **form(columns), **approach(columns), **grading(columns))
    return MELVILLE.estimate(
        columns,
        scour.value,
        notes=[*defaults(columns), default(columns, "sigma_g", 1)],
        workings={
            "Kyb/a": scour.steps["Kyb"] / columns["pier_width"],
            **scour.only("KI", "Kd", "Ks", "Ktheta"),
        },
    )


def _froehlich(columns: Columns) -> dict[str, Estimate]:
    site = form(columns) | approach(columns)
    scour = worked(piers.froehlich_pier, **site, design=True)
    fit = FROEHLICH.estimate(columns, scour.value - site["pier_width"], notes=defaults(columns))
    design = replace(
        fit,
        value=scour.value,
        workings={**scour.only("Fr", "phi"), "b/a": scour.steps["b"] / site["pier_width"]},
        design=True,
        source=f"{fit.source}, plus one pier width",
    )
    return {"froehlich": fit, "froehlich_design": design}


def oliveto_hager_estimate(columns: Columns) -> Estimate:
    """Return Oliveto and Hager's depth after the duration."""
    depth = time_laws.oliveto_hager(
        pier_width=piers.projected_width(**form(columns)),
        **approach(columns),
        sigma_g=filled(columns["sigma_g"], 1.0),
        time=columns["duration"],
    )
    estimate = OLIVETO_HAGER.estimate(columns, depth, notes=[default(columns, "sigma_g", 1)])
    return estimate.only(given(columns, "duration"), Note("lacks", quantity="duration"))
