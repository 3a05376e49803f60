"""The one error that a user can put right, and how it suggests the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A fault in the user's file, settings or command. Its message is one line."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """Return the error for a mistyped name, with the nearest valid one.

    >>> print(unknown("model", "tabnt", ["mlp", "tabnet"]))
    unknown model 'tabnt'; did you mean 'tabnet'?
    """
    spellings = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(name.casefold(), spellings, n=1, cutoff=0.6)
    if nearest:
        return InputError(f"unknown {kind} {name!r}; did you mean {spellings[nearest[0]]!r}?")
    listed = ", ".join(list(spellings.values())[:20]) or "(there are none)"
    return InputError(f"unknown {kind} {name!r}; choose from {listed}")
