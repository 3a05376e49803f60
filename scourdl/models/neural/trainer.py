"""Running Lightning inside a library call: silently, and leaving the process as it was."""

import logging
import signal
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import SIGTERMException
from pytorch_lightning.utilities.seed import isolate_rng

from scourdl.errors import InputError


def choose_device(accelerator: str) -> str:
    if accelerator != "cpu" and torch.cuda.is_available():
        return "cuda"
    if accelerator == "gpu":
        raise InputError("PyTorch finds no CUDA GPU here; set the accelerator to auto or cpu")
    return "cpu"


@contextmanager
def quiet() -> Iterator[None]:
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)


def run(
    module: LightningModule, batches: Iterable[Any], device: str, callbacks: Sequence[Callback] = ()
) -> Trainer:
    """Pass once through `batches`, and return the trainer that did it."""
    trainer = Trainer(
        accelerator=device,
        devices=1,
        max_epochs=1,
        callbacks=list(callbacks),
        plugins=[LightningEnvironment()],  # inside a SLURM job, too, this is one plain process
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with isolate_rng(include_cuda=False), torch.enable_grad():
            trainer.fit(module, batches)
    except SIGTERMException:
        raise SystemExit(128 + signal.SIGTERM) from None  # Lightning would report success
    except SystemExit as stop:
        # Lightning answers Ctrl-C by ignoring any further one and exiting.
        if isinstance(stop.__context__, KeyboardInterrupt):
            raise stop.__context__ from None
        raise
    finally:
        if threading.current_thread() is threading.main_thread():
            for number, handler in handlers.items():
                if handler is not None:
                    signal.signal(number, handler)
    if trainer.received_sigterm:  # it came after the last batch
        raise SystemExit(128 + signal.SIGTERM)
    return trainer
