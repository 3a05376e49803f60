import numpy as np
import pandas as pd
import pytest

import scourdl
from scourdl import InputError
from scourdl.evaluation.progress import Progress

pytestmark = pytest.mark.slow


class Started(Progress):
    def __init__(self):
        self.labels = []

    def start(self, label, fits, at_most=False):
        self.labels.append(label)


def test_models_and_equations_are_ranked_on_the_same_folds(piers, tmp_path):
    settings = {"models": ["tree:random", "linear"], "tuner": {"budget": 4}, "report": False}
    result = scourdl.compare(piers(studies=8), "pier", out=tmp_path, **settings)
    board = pd.read_csv(tmp_path / "leaderboard.csv").set_index("model")
    assert list(board)[:3] == ["rmse", "mae", "r2"] and list(board)[-1] == "seconds"
    assert board["rmse"].is_monotonic_increasing and board.loc["hec18", "kind"] == "equation"
    alone = scourdl.train(piers(studies=8), "pier", model="linear")
    assert board.loc["linear", "rmse"] == pytest.approx(alone.metrics["held_out"]["rmse"])
    random_rows = scourdl.train(piers(studies=8), "pier", model="linear", split="kfold")
    expected = random_rows.metrics["held_out"]["rmse"]
    assert board.loc["linear", "rmse_random_rows"] == pytest.approx(expected)
    assert result.runs["tree:random"].predictions["fold"].equals(alone.predictions["fold"])
    assert board["p_against_leader"].iloc[-1] == 2 / 2**8
    assert "sign-flip test over groups" in result.verdict

    answers = scourdl.predict(tmp_path, piers(3)).table
    assert answers["linear.predicted [m]"].equals(alone.predict(piers(3))["predicted [m]"])
    assert {"tree:random.upper_bound [m]", "hec18 [m]"} <= set(answers)


def test_five_groups_are_too_few_to_tell(piers):
    assert "too few to tell" in scourdl.compare(piers(studies=5), "pier", models=["linear"]).verdict


def test_one_failure_is_reported_and_the_rest_finish(piers):
    settings = {"models": ["linear", "tree"], "settings": {"linear": {"ridge": -1}}}
    result = scourdl.compare(piers(), "pier", **settings)
    assert list(result.runs) == ["tree"] and "ridge must be" in result.failures["linear"]
    assert result.leaderboard.iloc[-1][["model", "kind"]].tolist() == ["linear", "failed"]


def test_the_same_call_resumes_and_a_changed_one_never_reuses(piers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(frame, models, out=True, **settings):
        started = Started()
        result = scourdl.compare(
            frame, "pier", models=models, out=out, report=False, progress=started, **settings
        )
        return result, started.labels

    first, fitted = run(piers(), ["linear"])
    again, refitted = run(piers(), ["linear"])
    assert (fitted, refitted) == (["linear"], [])
    pd.testing.assert_frame_equal(first.leaderboard, again.leaderboard)
    assert run(piers(), ["linear", "tree"], first.folder)[1] == ["tree"]
    changed = piers()
    changed.loc[0, "scour_depth [m]"] += 1e-6
    for frame, settings in ((changed, {}), (piers(), {"seed": 1}), (piers(), {"prep": "raw"})):
        assert run(frame, ["linear"], **settings)[1] == ["linear"]
        with pytest.raises(InputError, match="holds an earlier run"):
            run(frame, ["linear"], first.folder, **settings)


@pytest.mark.parametrize("split", ["auto", "holdout"])
def test_the_second_rmse_is_nested_as_the_first_is(piers, split):
    tuner = {"name": "random", "budget": 6}
    result = scourdl.compare(piers(), "pier", models=["tree"], tuner=tuner, split=split)
    other = {"name": "holdout", "grouped": False} if split == "holdout" else "kfold"
    alone = scourdl.train(piers(), "pier", model="tree", tuner=tuner, split=other)
    found = result.leaderboard.set_index("model").loc["tree:random", "rmse_random_rows"]
    assert found == pytest.approx(alone.metrics["held_out"]["rmse"])


def test_the_verdict_names_a_rescaled_rival_and_the_leader_on_whole_groups(piers):
    law = {"mine": "9 * pier_width^0.7 * flow_depth^0.2 * velocity^0.35"}
    result = scourdl.compare(piers(), "pier", models=["tree"], prep="raw", equations=law)
    assert (
        "strongest equation is mine, once" in result.verdict and "it beats tree" in result.verdict
    )

    rng = np.random.default_rng(0)
    study, x = np.arange(160) % 8, rng.random(160)
    y = x + 0.5 * (study % 2)  # a tree can learn each study's offset by its flume, but no other's
    frame = pd.DataFrame({"study": study, "x": x, "flume": study * 1.0, "y": y})
    result = scourdl.compare(frame, target="y", models=["tree", "linear"], split="kfold")
    assert result.leaderboard["model"][0] == "tree" and result.verdict.endswith("linear leads.")
