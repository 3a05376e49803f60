"""From the keys that users set to a checked plan. The command line and Python share these keys."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from scourdl.errors import InputError, unknown
from scourdl.models.catalogue import options

Settings = TypeVar("Settings")
Choice = str | Mapping[str, Any] | None  # an option's name, or its keys with the name under "name"


@dataclass(frozen=True)
class Trainer:
    name: str = "default"
    accelerator: Literal["auto", "cpu", "gpu"] = "auto"
    checkpoint: bool = False


@dataclass(frozen=True)
class Tuning:
    name: str = "none"
    budget: int = 40

    def __post_init__(self) -> None:
        if self.name != "none" and self.budget < 2:
            raise InputError("tuner.budget must be 2 or more: the defaults take one evaluation")


def keys_of(choice: Choice) -> dict[str, Any]:
    return {"name": choice} if isinstance(choice, str) else dict(choice or {})


def option(group: str, choice: Choice, default: str) -> dict[str, Any]:
    """Return an option's keys from its YAML file, overlaid with those given.

    >>> option("tuner", {"name": "mfo", "budget": 9}, "none")
    {'name': 'mfo', 'budget': 9}
    """
    given = keys_of(choice)
    name = given.setdefault("name", default)
    if name not in options(group):
        raise unknown(group, name, options(group))
    return options(group)[name] | given


def checked(cls: type[Settings], key: str, values: Mapping[str, Any] | None) -> Settings:
    """Build a settings class, naming a mistyped key or a value of the wrong kind."""
    known = [entry.name for entry in fields(cls)]  # type: ignore[arg-type]
    for name in values or {}:
        if name not in known:
            raise unknown("key", f"{key}.{name}", [f"{key}.{other}" for other in known])
    try:
        return TypeAdapter(cls).validate_python(dict(values or {}))
    except ValidationError as error:
        first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            raise cause from None
        place = ".".join([key, str(first["loc"][0])])
        raise InputError(f"{place}={first['input']}: {first['msg'].lower()}") from None
