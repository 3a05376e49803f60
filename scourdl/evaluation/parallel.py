"""Where fits run: in this process, on this machine's cores, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor, process_executor
from threadpoolctl import threadpool_limits

from scourdl.errors import InputError
from scourdl.process import spare_collections

Result = TypeVar("Result")
# Each worker has one core, so no library may start threads of its own.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Parallel:
    """The `parallel.*` settings, with `trainer.accelerator`."""

    name: Literal["local", "dask"] = "local"
    workers: int | None = None  # local: by default one for each core
    address: str | None = None  # dask: the scheduler
    accelerator: Literal["auto", "cpu", "gpu"] = "auto"  # for the networks

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError("parallel.workers must be 1 or more")
        if self.name == "dask" and not self.address:
            raise InputError("parallel=dask needs parallel.address=tcp://HOST:PORT")

    def require_accelerator(self) -> None:
        if self.accelerator == "gpu" and self.name == "local":
            import torch

            if not torch.cuda.is_available():
                raise InputError("trainer.accelerator=gpu, but PyTorch finds no CUDA GPU here")

    def run(
        self, function: Callable[[Any], Result], tasks: Sequence[Any]
    ) -> Iterator[tuple[int, Result]]:
        """Yield each task's position and result as it finishes."""
        if self.name == "dask":
            yield from self._on_cluster(function, tasks)
        elif self._cores == 1 or len(tasks) <= 1:
            with threadpool_limits(1):
                yield from enumerate(map(function, tasks))
        else:
            pool = _pool(self._cores)
            try:
                futures = {pool.submit(function, task): index for index, task in enumerate(tasks)}
                for future in as_completed(futures):
                    yield futures[future], future.result()
            except BaseException:
                _pool.cache_clear()
                pool.shutdown(wait=False, kill_workers=True)  # Ctrl-C must not wait for the queue
                raise

    @property
    def _cores(self) -> int:
        return self.workers or int(cpu_count())

    def _on_cluster(
        self, function: Callable[[Any], Result], tasks: Sequence[Any]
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
            futures = {
                client.submit(_on_one_thread, function, task, pure=False): index
                for index, task in enumerate(tasks)
            }
            for future in distributed.as_completed(futures, loop=client.loop):
                yield futures[future], future.result()


@cache
def _pool(cores: int) -> Any:
    """Return workers that stay warm between runs. joblib's shared pool is left to the user."""
    return ProcessPoolExecutor(cores, timeout=120, env=ONE_THREAD, initializer=_attach)


def _on_one_thread(function: Callable[[Any], Result], task: Any) -> Result:
    with threadpool_limits(1):
        return function(task)


def _attach() -> None:
    """Leave Ctrl-C to the main process, and end when it does, even if it is killed."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    # loky takes a growth of 300 MB for a leak and restarts the worker: importing torch is one.
    process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")
    spare_collections()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()
