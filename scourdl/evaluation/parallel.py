"""Where tasks run: in this process, on this machine's cores under joblib, or on a Dask cluster."""

import gc
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, TypeVar

from threadpoolctl import threadpool_limits

from scourdl.errors import InputError

Result = TypeVar("Result")
IDLE_SECONDS = 120  # for which a worker waits for the next run


@dataclass(frozen=True)
class Parallel:
    """The `parallel.*` settings, and the running of tasks under them.

    Parameters
    ----------
    name
        "local" for this machine, or "dask" for a cluster.
    workers
        The number of local worker processes. By default there is one for each core.
    address
        The address of the Dask scheduler.
    """

    name: Literal["local", "dask"] = "local"
    workers: int | None = None
    address: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError("parallel.workers must be 1 or more")
        if self.name == "dask" and not self.address:
            raise InputError("parallel=dask needs parallel.address=tcp://HOST:PORT")

    @property
    def cores(self) -> int:
        """The number of tasks that this machine runs at once."""
        from joblib import cpu_count

        return self.workers or int(cpu_count())

    def is_cold(self, libraries: Collection[str]) -> bool:
        """Return whether workers that nobody has asked for would have to import these first."""
        return self == Parallel() and not _preloaded(_import_paths()).issuperset(libraries)

    def expect(self, libraries: Collection[str]) -> None:
        """Name the large libraries of the tasks to come, for the workers to import at their start.

        joblib takes a worker that imports torch between two tasks for one that leaks memory, and
        replaces it. Workers also start again whenever a library is new to them.
        """
        preloaded = _preloaded(_import_paths())
        if not preloaded.issuperset(libraries):
            preloaded.clear()
            preloaded.update(libraries)

    def run(
        self,
        function: Callable[..., Result],
        tasks: Sequence[Any],
        libraries: Collection[str] = (),
        *,
        in_process: Collection[int] = (),
        local_function: Callable[..., Result] | None = None,
    ) -> Iterator[tuple[int, Result]]:
        """Call a function on each task, with one thread for each call.

        Parameters
        ----------
        function
            What to call on a task.
        tasks
            The tasks, in the order in which they should start.
        libraries
            The large libraries that the tasks import.
        in_process
            The positions of the tasks that must run in this process.
        local_function
            What to call instead on a task that runs in this process, where it can show progress.

        Yields
        ------
        tuple
            Each task's position and result, as it finishes.
        """
        if self.name == "local" and not self._needs_workers(len(tasks), libraries):
            in_process = range(len(tasks))
        remote = {index: task for index, task in enumerate(tasks) if index not in in_process}
        local = (_call(local_function or function, index, tasks[index]) for index in in_process)
        if not remote:
            yield from local
        elif self.name == "dask":
            yield from self._on_cluster(function, remote)
            yield from local
        else:
            finished = None
            try:
                with _interrupts_deferred():
                    finished = self._start_on_workers(function, remote, libraries)
                for results in (local, finished):
                    for result in results:  # noqa: UP028, as `yield from` would close it unfiltered
                        yield result
            finally:
                # After Ctrl-C or an error this ends the workers, and joblib warns that it has.
                if finished is not None:
                    with warnings.catch_warnings(action="ignore"):
                        finished.close()

    def _needs_workers(self, n_tasks: int, libraries: Collection[str]) -> bool:
        if self.cores == 1:
            return False
        if n_tasks > 1:
            return True
        # A single task goes to a worker only if that spares this process a slow import.
        absent = set(libraries) - sys.modules.keys()
        return bool(absent) and absent <= _preloaded(_import_paths())

    def _start_on_workers(
        self, function: Callable[..., Any], tasks: Mapping[int, Any], libraries: Collection[str]
    ) -> Any:
        """Start the tasks on joblib's workers, and return the generator of their results."""
        import joblib

        self.expect(libraries)
        paths = _import_paths()
        with joblib.parallel_config("loky", inner_max_num_threads=1):
            workers = joblib.Parallel(
                self.cores,
                return_as="generator_unordered",
                batch_size=1,
                max_nbytes=None,  # so that no array becomes a read-only memory map
                idle_worker_timeout=IDLE_SECONDS,
                initializer=_start_worker,
                # joblib reuses its workers for as long as these stay the same.
                initargs=(os.getpid(), paths, sorted(_preloaded(paths))),
            )
            return workers([joblib.delayed(_numbered)(function, *entry) for entry in tasks.items()])

    def _on_cluster(
        self, function: Callable[..., Result], tasks: Mapping[int, Any]
    ) -> Iterator[tuple[int, Result]]:
        try:
            import distributed
        except ImportError:
            raise InputError("parallel=dask needs the package's `cluster` extra") from None
        try:
            client = distributed.Client(self.address, timeout=10, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(f"no Dask scheduler answers at {self.address}") from None
        with client:
            futures = [
                client.submit(_call, function, index, task, pure=False)
                for index, task in tasks.items()
            ]
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends. Workers that start in it inherit the mask."""
    handler = signal.getsignal(signal.SIGINT)
    is_main = threading.current_thread() is threading.main_thread()
    if sys.platform == "win32" or not is_main or handler is None:
        yield
        return
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    interrupts: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        resource_tracker.ensure_running()  # starting either one would lift the mask
        loky_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
        signal.signal(signal.SIGINT, handler)
        if interrupts:
            time.sleep(0.2)  # joblib prints an error if stopped before its tasks are queued
            signal.raise_signal(signal.SIGINT)


def _numbered(function: Callable[..., Result], index: int, task: Any) -> tuple[int, Result]:
    return index, function(task)


def _call(function: Callable[..., Result], index: int, task: Any) -> tuple[int, Result]:
    """Run a task on one thread, as a local worker does, since the count can change a result."""
    with threadpool_limits(1):
        return _numbered(function, index, task)


def _import_paths() -> tuple[str, ...]:
    """Return where a worker that started now would look for the user's own modules."""
    return str(Path.cwd()), *sys.path


@lru_cache(maxsize=1)
def _preloaded(import_paths: tuple[str, ...]) -> set[str]:
    """Return the libraries that workers import at their start. New paths mean new workers."""
    return set()


def _start_worker(parent: int, import_paths: tuple[str, ...], libraries: Sequence[str]) -> None:
    """Prepare a worker, which leaves Ctrl-C to the main process and ends when that does."""

    def end_with_parent() -> None:
        while sys.platform == "win32" or os.getppid() == parent:  # Windows has only the timeout
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    # The garbage collector would otherwise walk through the libraries' objects again and again.
    gc.disable()
    for name in libraries:
        import_module(name)
    gc.freeze()
    gc.enable()
