"""The `scourdl` command."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from scourdl.errors import InputError, unknown
from scourdl.process import spare_collections

COMMANDS = ("train", "compare", "predict", "explain", "describe", "app")
HELP = """\
usage: scourdl COMMAND key=value ...

commands
  train      validate one model on held-out rows, refit it on all, and write a run's folder
  compare    several models and the published equations, on the same folds
  predict    one site or a list of sites, with bounds and the design equations
  explain    SHAP values, importances and partial dependence of a run
  describe   what was read from a table, and its statistics
  app        a calculator page for a run or a shipped model

examples
  scourdl train model=tabnet
  scourdl train data.path=runs.xlsx data.problem=abutment data.group=study
  scourdl train data.path=weir.csv data.target=Cd
  scourdl train -m model=mlp,elm,xgboost seed=0,1,2
  scourdl compare data=pier_field models=[auto,xgboost,tabnet:mfo]
  scourdl predict from=pier_field pier_width=5ft flow_depth=12ft velocity=8ft/s d50=0.8mm
  scourdl predict from=RUN data.path=sites.csv out=result.csv

common keys
  data          abutment_sim abutment_time_sim weir_sim pier_lab pier_field contraction_lab
  data.path     your table: csv, tsv, xlsx, xls or ods
  data.problem  abutment abutment_time pier contraction labyrinth_weir generic
  data.target   the column to predict; alone, it makes the table generic
  data.group    the column of studies or sites to hold out whole; null for random rows
                also data.sheet .columns .units .features .drop .where .derive .equations .fold
  model         auto mlp elm tabnet linear svr tree forest xgboost lightgbm ebm m5 genetic
  tuner         none grid random optuna mfo jaya firefly jfo, with tuner.budget
  optimizer     adamw adam sgd rmsprop
  split         auto kfold holdout extrapolate
  prep          auto physics dimensionless raw
  experiment    abutment_study time_study weir_study, for compare
  from          a run's folder, a .scourdl file, or a shipped model:
                pier_field pier_lab abutment_lab contraction_lab
  seed, out, overwrite, report, trainer.accelerator, parallel

`scourdl COMMAND --cfg job` prints a command's keys with their values.
"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 2 for a fault that the user can put right."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or {"-h", "--help"} & set(words) or words[0] == "help":
        print(HELP, end="")
        return 0
    if words[0] == "--version":
        print(f"scourdl {version('scourdl')}")
        return 0
    spare_collections()
    try:
        if words[0] not in COMMANDS:
            raise unknown("command", words[0], COMMANDS)
        import_module("scourdl.cli.launch").launch(words[0], words[1:])
    except InputError as error:
        return _refuse(str(error))
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        print("scourdl: interrupted; the same command with the same out goes on", file=sys.stderr)
        return 130
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def _refuse(reason: str) -> int:
    print(f"scourdl: {' '.join(reason.splitlines())}", file=sys.stderr)
    return 2
