"""Procedures that ask for fits a round at a time, so that several of them can share each round.

A stack of networks costs nearly as much for a few members as for many. Repeats, a second split and
sets of inputs therefore advance together, and not one after another.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from scourdl.evaluation.fit_cache import FitCache
from scourdl.evaluation.fits import Job

Result = TypeVar("Result")
Rounds = Generator[Sequence[Job], None, Result]  # it goes on once the cache holds what it yielded


@dataclass(frozen=True)
class Procedure(Generic[Result]):
    """Work that needs fits, and has not begun."""

    rounds: Rounds[Result]
    fits: int  # that it asks for
    at_most: bool = False  # whether it may ask for fewer


def run_together(label: str, procedures: Sequence[Procedure[Any]], cache: FitCache) -> list[Any]:
    """Return each procedure's result, which is the same as if it had run alone."""
    at_most = any(procedure.at_most for procedure in procedures)
    cache.progress.start(label, sum(procedure.fits for procedure in procedures), at_most)
    results: dict[int, Any] = {}
    while len(results) < len(procedures):
        jobs = []
        for number, procedure in enumerate(procedures):
            try:
                if number not in results:
                    jobs += [replace(job, procedure=number) for job in next(procedure.rounds)]
            except StopIteration as finished:
                results[number] = finished.value
        if jobs:
            cache.make(jobs)
    return [results[number] for number in range(len(procedures))]
