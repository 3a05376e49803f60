"""Ask-and-tell tuners. They know points of the unit cube and losses, and nothing else."""

from scourdl.tuning.parzen import ParzenSearch
from scourdl.tuning.swarms import Firefly, Jaya, JayaFirefly, MothFlame
from scourdl.tuning.tuner import GridSearch, RandomSearch, Tuner

TUNERS: dict[str, type[Tuner]] = {
    "grid": GridSearch,
    "random": RandomSearch,
    "optuna": ParzenSearch,
    "mfo": MothFlame,
    "jaya": Jaya,
    "firefly": Firefly,
    "jfo": JayaFirefly,
}
__all__ = ["TUNERS", "Tuner"]
