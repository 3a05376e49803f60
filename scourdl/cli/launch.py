"""Composing a command's configuration with Hydra, and running it once or as a sweep."""

import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from scourdl.cli.arguments import restore, rewrite
from scourdl.errors import InputError


def launch(command: str, words: Sequence[str]) -> None:
    refusals: list[Exception] = []

    def task(config: DictConfig) -> None:
        try:
            _run(command, config)
        except (InputError, OSError) as error:
            # Hydra adds a line that names the failed job, which only a sweep has use for.
            if HydraConfig.get().mode == RunMode.MULTIRUN:
                raise
            refusals.append(error)

    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that Hydra raises errors and does not print them
    arguments, sys.argv = sys.argv, [command, *rewrite(words, _keys(command))]
    try:
        hydra.main("pkg://scourdl.conf", command, version_base="1.3")(task)()
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(_reason(error)) from error
    finally:
        sys.argv = arguments
    if refusals:
        raise refusals[0]


def _run(command: str, config: DictConfig) -> None:
    keys = restore(OmegaConf.to_container(config, resolve=True))
    if HydraConfig.get().mode == RunMode.MULTIRUN and keys.get("out") is not None:
        out, number = Path(keys["out"]), HydraConfig.get().job.num
        keys["out"] = str(
            out.with_stem(f"{out.stem}_{number}") if out.suffix else out / str(number)
        )
    for key, value in keys.items():
        if key in ("report", "overwrite") and not isinstance(value, bool):
            raise InputError(f"{key} must be true or false, not {value!r}")
        if key in ("bounds", "settings") and not isinstance(value, dict):
            raise InputError(f"{key} has keys of its own, as in {key}.KEY=VALUE")
    import_module(f"scourdl.cli.{command}").run(keys)


def _keys(name: str) -> list[str]:
    """Return the top-level keys of a configuration file and of those that it includes."""
    content = yaml.safe_load(files("scourdl.conf").joinpath(f"{name}.yaml").read_text("utf-8"))
    keys = [key for key in content if key not in ("defaults", "hydra")]
    for entry in content["defaults"]:
        if isinstance(entry, dict):
            keys += [group for group in entry if "hydra" not in group]
        elif entry != "_self_":
            keys += _keys(entry)
    return keys


def _reason(error: Exception) -> str:
    if ambiguous := re.match(r"Ambiguous value for argument '\+*(.*)'", str(error)):
        return f"{ambiguous[1]} gives several values; add -m to sweep over them"
    override = getattr(error, "override", None)
    return f"cannot read {override.lstrip('+')}" if override else str(error).splitlines()[0]
