"""Settings for a process that is ours alone: the command's, or a worker."""

import atexit
import gc


def spare_collections() -> None:
    """Spare the garbage collector its walks through torch's objects, at import and at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
