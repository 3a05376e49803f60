"""The report of a table: what was read, its statistics and its outliers."""

from functools import partial

import pandas as pd

from scourdl.explain.description import Description
from scourdl.report import canvas
from scourdl.report import table_figures as figures
from scourdl.report.page import Block, Chart, Listing, Notice, Sections, cell

MOST_COLUMNS = 12


def sections(found: Description) -> Sections:
    table = found.table
    read: list[Block] = [
        *map(Notice, table.warnings),
        f"{table.name} has {len(table):,} usable rows; left out: {len(table.left_out):,}. "
        f"It is read as the problem {table.schema.problem_name}.",
        *filter(None, [" ".join([table.credit, *table.notes]).strip()]),
        Listing("columns", "How each column was read.", found.columns),
    ]
    if len(found.left_out):
        read.append(Listing("left_out", "The rows that were left out.", found.left_out))
    statistics: list[Block] = [
        Listing(
            "statistics",
            "Sample statistics; kurtosis is the excess over a normal distribution's. r and ANOVA "
            "set each input alone against the target, and take rows to be independent.",
            found.statistics,
        )
    ]
    if found.ranges is not None:
        caption = f"The range of each column by {table.group_name}."
        statistics.append(Listing("ranges", caption, found.ranges, _spans(found.ranges), 25, 9))
    return {"What was read": read, "Statistics": [*statistics, *_figures(found)]}


def data_listing(found: Description) -> Listing:
    table, values = found.table, found.values
    if table.groups is not None:
        values = pd.concat([pd.Series(table.groups, values.index, name="group"), values], axis=1)
    return Listing(
        "data", "The rows in use.", values.reset_index(allow_duplicates=True), most_rows=10
    )


def _figures(found: Description) -> list[Block]:
    correlation = found.correlation
    target, strength = correlation.columns[-1], correlation.iloc[:-1, -1].abs().dropna()
    leading = strength.nlargest(MOST_COLUMNS - 1).index
    names = [*(name for name in correlation if name in leading), target]
    some = " Constant inputs are left out." * (len(strength) < len(correlation) - 1)
    if len(strength) > len(leading):
        some = f" The {len(leading)} inputs most correlated with the target are drawn."
    values, beyond, isolated = found.values[names], found.beyond_fences, found.isolated
    flagged = int(beyond.any(axis=1).sum())
    crowded = max(isolated.sum(), beyond.sum().max()) > canvas.DENSE
    return [
        Chart(
            "correlation",
            f"Pearson's correlations.{some}",
            partial(figures.correlation_map, correlation=correlation.loc[names, names]),
        ),
        Listing(
            "correlation",
            "Pearson's correlations, on the rows that have both values.",
            correlation.reset_index(names="column", allow_duplicates=True),
            most_rows=8,
            most_columns=9,
        ),
        Chart(
            "violins",
            f"Violins, with median and quartiles.{some}",
            partial(figures.violins, values=values),
        ),
        Chart("histograms", f"Histograms.{some}", partial(figures.histograms, values=values)),
        Chart(
            "box_plots",
            f"Box plots. The IQR rule flags {flagged:,} rows. Isolation Forest flags "
            f"{isolated.sum():,} whole rows, marked in every panel: it is set to flag 5%, however "
            f"clean the table. Nothing is removed here.{some}"
            + f" At most {canvas.DENSE:,} of each kind are drawn."
            * bool(crowded),
            partial(figures.box_plots, values=values, beyond=beyond[names], isolated=isolated),
        ),
        Listing("outliers", "The flagged rows.", found.outliers, most_rows=10),
    ]


def _spans(ranges: pd.DataFrame) -> pd.DataFrame:
    """Put each minimum and maximum in one cell."""
    spans = {
        low.removesuffix(" min"): [
            " to ".join(dict.fromkeys(map(cell, ends)))
            for ends in zip(ranges[low], ranges[high], strict=True)
        ]
        for low, high in zip(ranges.columns[2::2], ranges.columns[3::2], strict=True)
    }
    return pd.concat([ranges.iloc[:, :2], pd.DataFrame(spans)], axis=1)
