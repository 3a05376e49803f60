"""`scourdl bridge`: the scour at every foundation in every flood, and a sheet to sign."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from scourdl import folders
from scourdl.bridges import Assessment, example_table
from scourdl.bridges.reading import Elements, read_elements
from scourdl.bridges.totals import Models
from scourdl.commands.config.request import CommandConfig, FileKeys, Request, refuse_idle
from scourdl.commands.predict import SHIPPED, load, shipped
from scourdl.errors import InputError
from scourdl.files import atomic
from scourdl.io.writing import write_table
from scourdl.io.xlsx import write_workbook

MODELS = {
    "contraction": "contraction_lab",
    "pier": "pier_field",
    "complex_pier": "complex_pier_lab",
    "abutment": "abutment_lab",
}
OUTPUTS = ("foundations.csv", "zones.csv", "ranking.csv", "sheet.html", "foundations.xlsx")
INPUTS = "inputs.csv"  # the table of bridges that a HEC-RAS plan gives
PLAN_SUFFIXES = (".hdf", ".hdf5", ".h5")


@dataclass(frozen=True)
class BridgeKeys(FileKeys):
    """The `data.*` keys of `bridge`."""

    drop: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class BridgeConfig(CommandConfig):
    """The keys of `scourdl bridge`. conf/bridge.yaml explains them."""

    command = "bridge"

    data: BridgeKeys
    approach: list[str] | None
    confirm: list[str] | None
    example: str | None
    unit: str | None
    show: list[str] | None
    out: str | None
    overwrite: bool


def bridge(
    table: pd.DataFrame | str | Path,
    *,
    approach: Sequence[str | float] = (),
    confirm: Sequence[str] = (),
    unit: str | None = None,
    show: Sequence[str] = (),
    out: str | Path | bool = False,
    overwrite: bool = False,
    sheet: str | int | None = None,
    columns: Mapping[str, str | None] | None = None,
    units: Mapping[str, str] | None = None,
    drop: Sequence[str] = (),
    fill: Mapping[str, str] | None = None,
) -> Assessment:
    """Return the total scour and the margin of every foundation in a table of bridges.

    Parameters
    ----------
    table
        A path or a DataFrame, with a row for each element and flood; or the path of a HEC-RAS
        plan's results, such as river.p01.hdf.
    approach
        For a plan, the river stations of approach sections to take in place of the usual ones.
    confirm
        The inputs whose defaults, or doubtful values, the engineer accepts.
    unit
        The unit of the results, "m" or "ft". By default it follows the flow depth's.
    show
        The bridges that the sheet works through. By default they are the most urgent.
    out
        A folder for the tables and sheet.html, or True for a new one. A plan also leaves its table
        of bridges there, as inputs.csv. By default nothing is written.
    overwrite
        Whether earlier results in that folder may be replaced.
    sheet, columns, units, drop, fill
        How to read the table, as for `train`.

    Returns
    -------
    Assessment
        The tables `foundations`, `zones` and `ranking`, and the calculation sheet.

    Examples
    --------
    >>> bridge(example_table()).ranking["bridge"].tolist()
    ['Mill Creek', 'Quarry Road']
    """
    if show and not out:
        raise InputError("show has no effect without out; pass the names to the result's sheet()")
    layout: dict[str, Any] = {"sheet": sheet, "columns": columns, "units": units, "drop": drop}
    if not isinstance(table, pd.DataFrame) and is_plan(table):
        if idle := [name for name, value in layout.items() if value]:
            raise InputError(f"data.{idle[0]} is for a table, and has no effect on a HEC-RAS plan")
        inputs, elements = _read_plan(Path(table), approach, fill or {}, out, overwrite)
    elif approach:
        raise InputError("approach has no effect on a table; it is for a HEC-RAS plan")
    else:
        inputs, elements = None, read_elements(table, **layout, fill=fill)
    result = assess(elements, unit, confirm)
    if not out:
        return result
    page = result.sheet(show)
    with _folder(out, overwrite, for_plan=inputs is not None) as folder:
        _write(result, page, inputs, folder)
    return replace(result, folder=folder.path)


def is_plan(path: str | Path) -> bool:
    """Return whether a file is named as the results of a HEC-RAS plan."""
    return Path(path).suffix.lower() in PLAN_SUFFIXES


def _read_plan(
    path: Path,
    approach: Sequence[str | float],
    fill: Mapping[str, str],
    out: str | Path | bool,
    overwrite: bool,
) -> tuple[pd.DataFrame, Elements]:
    """Return a plan's table and its elements. Without a grain size, write the table and ask."""
    from scourdl.bridges import hecras  # only a plan needs h5py

    stations = [approach] if isinstance(approach, str | int | float) else approach
    inputs, elements = hecras.elements_of_plan(hecras.read_plan(path, stations), path.name, fill)
    if "d50" in fill:
        return inputs, elements
    question = (
        f"{path.name} holds no grain size; add data.fill.d50= with the bed's size and its unit"
    )
    if not out:
        raise InputError(question)
    with _folder(out, overwrite, for_plan=True) as folder:
        if folder.ours(*OUTPUTS):  # they would not be the results of this table
            raise InputError(question)
        write_table(written := folder.place(INPUTS), inputs)
    raise InputError(f"{question}, or fill in d50 in {written} and name that file as data.path")


@contextmanager
def _folder(out: str | Path | bool, overwrite: bool, for_plan: bool) -> Iterator[folders.Folder]:
    """Open the folder for the results, unless that would lose something of the user's."""
    with folders.Folder(folders.named(out) or folders.new_folder("bridge")) as folder:
        if for_plan and folder.edited(INPUTS):
            raise InputError(f"{folder.path / INPUTS} has been edited; choose another out")
        names = (*OUTPUTS, INPUTS) if for_plan else OUTPUTS
        if folder.ours() == [INPUTS]:  # which only waited for a grain size
            folder.require_free(names)
        else:
            folders.require_room(folder, names, overwrite)
        yield folder


def assess(elements: Elements, unit: str | None = None, confirm: Sequence[str] = ()) -> Assessment:
    """Assess a table that has been read, with the shipped models beside the design depths."""
    return Assessment.of(elements, shipped_models(elements), unit, confirm)


def shipped_models(elements: Elements) -> Models:
    """Return the shipped model of each kind of row that a table has."""
    return {
        kind: (name, load(SHIPPED / f"{name}.scourdl"))
        for kind, name in MODELS.items()
        if kind in elements.at and name in shipped()
    }


def main(config: BridgeConfig, request: Request) -> None:
    """Run the command."""
    from scourdl.report.bridge_screen import show_assessment
    from scourdl.report.terminal import show

    if config.example is not None:
        idle = dict.fromkeys(
            ("data", "approach", "confirm", "unit", "show", "out"), "example only writes the table"
        )
        refuse_idle(idle, request.given(config))
        write_example(config.example, config.overwrite)
        show([f"Written to {config.example}. Its bridges are invented: put in your own."])
        return
    if config.data.path is None:
        raise InputError("name the table with data.path=FILE; example=bridges.csv writes one")
    result = bridge(
        Path(str(config.data.path)),
        approach=config.approach or (),
        confirm=config.confirm or (),
        unit=config.unit,
        show=config.show or (),
        out=config.out or True,
        overwrite=config.overwrite,
        **config.data.reading(),
    )
    show_assessment(result)
    if result.folder and is_plan(str(config.data.path)):
        show([f"Complete {result.folder / INPUTS}, and name it as data.path for the final sheet."])


def write_example(path: str | Path, overwrite: bool = False) -> None:
    """Write the example table as a .csv or .xlsx file."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"example={path} must name a .csv or .xlsx file")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another name, or add overwrite=true")
    write_table(path, example_table())


def _write(
    result: Assessment, page: str, inputs: pd.DataFrame | None, folder: folders.Folder
) -> None:
    """Replace no file until all are written, so that a folder never mixes two calculations.

    The workbook is replaced first, since it is the one that a spreadsheet is likely to hold open.
    """
    with ExitStack() as stack:
        scratch = {name: stack.enter_context(atomic(folder.place(name))) for name in OUTPUTS}
        if inputs is not None:
            write_table(stack.enter_context(atomic(folder.place(INPUTS))), inputs)
        for name in ("foundations", "zones", "ranking"):
            write_table(
                scratch[f"{name}.csv"], getattr(result, name), result.totals.elements.dialect
            )
        scratch["sheet.html"].write_text(page, encoding="utf-8")
        write_workbook(scratch["foundations.xlsx"], result.foundations, None, "foundations")
