"""`auto` at laboratories and rivers that it has not seen, beside the best peers.

    python benchmarks/accuracy.py [--autogluon PYTHON]

PYTHON is the interpreter of an environment with autogluon.tabular, which is then run and timed too.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from reports import seconds
from tables import PROBLEMS, markdown, path, read

import scourdl

# RMSE [m] recorded on the same frozen folds: the best of twenty peers, picked with hindsight for
# each table, and AutoGluon 1.6.3 on the table's own columns. docs/benchmarks.md lists the peers.
RECORDED = {
    "pier_lab": ("random forest, dimensionless", 0.0433, 0.0833),
    "pier_field": ("AutoGluon", 0.7998, 0.7998),
    "contraction_lab": ("Laursen, rescaled", 0.0344, 0.0435),
    "abutment_lab": ("SVR, dimensionless", 0.0653, 0.0804),
}
HEC18_EXCESS = 1.763  # m, on pier_field, with unknown noses taken as round


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def rmse(run):
    return run.metrics["held_out"]["rmse"]


def best_equation(run):
    scores = {n: s for n, s in run.metrics["equations"].items() if s["n"] == len(run.predictions)}
    name = min(scores, key=lambda name: scores[name]["rescaled"]["rmse"])
    return name, scores[name]["rescaled"]["rmse"]


def frozen_folds(runs):
    rows = [
        (
            name,
            f"{rmse(runs[name]):.4f}",
            f"{best} {peer}",
            rmse(runs[name]) / best,
            rmse(runs[name]) / gluon,
        )
        for name, (peer, best, gluon) in RECORDED.items()
    ]
    rows.append(("geometric mean", "", "", *(geometric_mean([r[i] for r in rows]) for i in (3, 4))))
    shown = [(*row[:3], f"{row[3]:.3f}", f"{row[4]:.3f}") for row in rows]
    markdown(["table", "`auto` RMSE [m]", "best peer", "÷ best peer", "÷ AutoGluon"], shown)


def other_seeds(tables):
    for seed in (1, 2, 3):
        ratios = [rmse(scourdl.train(t, seed=seed)) / RECORDED[n][1] for n, t in tables.items()]
        print(
            f"seed {seed}: {geometric_mean(ratios):.3f} of the best peers, worst {max(ratios):.3f}"
        )
    print()


def bounds(runs):
    keys = ("coverage", "coverage_by_study", "worst_study_coverage", "upper_bound_coverage")
    held = {name: run.metrics["held_out"] for name, run in runs.items()}
    rows = [
        (name, *(f"{h[key]:.1%}" for key in keys), f"{h['upper_bound_excess']:.3f}")
        for name, h in held.items()
    ]
    headings = [
        "table",
        "90% interval: rows",
        "studies",
        "worst study",
        "95% bound",
        "its excess [m]",
    ]
    markdown(headings, rows)
    share = held["pier_field"]["upper_bound_excess"] / HEC18_EXCESS
    print(f"On pier_field the bound has {share:.2f} of HEC-18's mean excess.\n")


def other_splits(tables):
    for name, table in tables.items():
        splits = {"largest fifth": {"split": "extrapolate"}}
        if name == "pier_lab":
            splits = {"wider than 0.2 m": {"split": {"name": "extrapolate", "above": 0.2}}}
        splits["coarsest fifth"] = {"split": {"name": "extrapolate", "column": "d50"}}
        if len(set(table.groups)) > 5:
            splits["groups reshuffled"] = {"seed": 1}
        for label, settings in splits.items():
            unfolded = replace(table, folds=None)
            run, forest = (scourdl.train(unfolded, model=m, **settings) for m in ("auto", "forest"))
            equation, error = best_equation(run)
            coverage = f"{run.metrics['held_out']['coverage']:.0%}"
            yield (
                name,
                label,
                f"{rmse(run):.4f}",
                f"{rmse(forest):.4f}",
                f"{error:.4f} {equation}",
                coverage,
            )


def against_autogluon(python, runs):
    for name, problem in PROBLEMS.items():
        with tempfile.TemporaryDirectory() as out:
            keys = [f"data.path={path(name)}", f"data.problem={problem}", "data.fold=fold"]
            ours = seconds(None, "train report=false", *keys, f"out={out}")
        command = [python, Path(__file__).with_name("autogluon_peer.py"), path(name)]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        peer = json.loads(output.splitlines()[-1])
        times = f"{ours:.1f}", f"{peer['seconds']:.0f}", f"{ours / peer['seconds']:.2f}"
        yield name, *times, f"{peer['rmse']:.4f}", f"{rmse(runs[name]) / peer['rmse']:.3f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autogluon", metavar="PYTHON")
    python = parser.parse_args().autogluon
    tables = {name: read(name) for name in PROBLEMS}
    runs = {name: scourdl.train(table) for name, table in tables.items()}
    frozen_folds(runs)
    other_seeds(tables)
    bounds(runs)
    headings = [
        "table",
        "held out",
        "`auto`",
        "`forest`",
        "best equation, rescaled",
        "interval covers",
    ]
    markdown(headings, other_splits(tables))
    if python:
        headings = ["table", "command [s]", "AutoGluon [s]", "time ratio", "its RMSE", "RMSE ratio"]
        markdown(headings, against_autogluon(python, runs))
