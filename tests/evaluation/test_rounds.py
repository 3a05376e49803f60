import pandas as pd
import pytest

import scourdl
from scourdl.evaluation import fit_cache

QUICK = {"tuner": {"name": "mfo", "budget": 9}, "report": False}


@pytest.fixture
def rounds(monkeypatch):
    """The number of jobs in each round that has any."""
    sizes, run_jobs = [], fit_cache.run_jobs

    def counted(table, jobs, *others):
        sizes.extend([len(jobs)] if jobs else [])
        return run_jobs(table, jobs, *others)

    monkeypatch.setattr(fit_cache, "run_jobs", counted)
    return sizes


def test_repeats_and_the_second_split_take_no_rounds_of_their_own(piers, rounds):
    scourdl.train(piers(studies=8), "pier", model="linear", **QUICK)
    alone = rounds.copy()
    rounds.clear()
    scourdl.compare(piers(studies=8), "pier", models=["linear"], split={"repeats": 2}, **QUICK)
    assert len(rounds) == len(alone) and sum(rounds) > 3 * sum(alone)


@pytest.mark.slow
@pytest.mark.parametrize("batch_size", [32, 12])  # at 12, a network's rounding depends on its stack
def test_what_shares_a_round_changes_no_result(piers, batch_size):
    keys = {"batch_size": batch_size, "max_epochs": 5}
    alone = scourdl.train(piers(studies=8), "pier", model={"name": "tabnet", **keys})
    together = scourdl.compare(
        piers(studies=8), "pier", models=["tabnet"], settings={"tabnet": keys}
    ).runs["tabnet"]
    assert "other_split" in together.metrics
    pd.testing.assert_frame_equal(together.predictions, alone.predictions, check_exact=True)
