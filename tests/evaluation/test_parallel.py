import importlib
import os
import signal
import subprocess
import sys
import threading
import time

import joblib
import pandas as pd
import psutil
import pytest

import scourdl
from scourdl.evaluation.parallel import Parallel
from scourdl.evaluation.progress import Progress

pytestmark = pytest.mark.slow
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
SLEEPERS = """
import os, signal, sys, time
from scourdl.evaluation.parallel import Parallel

def sleep(_):
    open(f"started-{os.getpid()}", "w").close()
    time.sleep(600)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background ignores it
try:
    list(Parallel(workers=2).run(sleep, range(40)))
except KeyboardInterrupt:
    sys.exit(130)
"""


def test_each_result_comes_with_its_position_and_some_tasks_stay_in_this_process():
    def where(task):
        return task, os.getpid()

    results = dict(Parallel(workers=2).run(where, "abcdefg", in_process=[2]))
    assert "".join(results[index][0] for index in range(7)) == "abcdefg"
    assert [index for index, (_, pid) in results.items() if pid == os.getpid()] == [2]


def test_workers_are_kept_from_one_run_to_the_next():
    def pid(_):
        time.sleep(0.02)
        return os.getpid()

    runs = [dict(Parallel(workers=2).run(pid, range(6))) for _ in range(3)]
    assert len({pid for run in runs for pid in run.values()}) <= 2


def test_a_failure_in_this_process_does_not_wait_for_the_workers(recwarn):
    with pytest.raises(ValueError):
        list(Parallel(workers=2).run(time.sleep, [600] * 9 + [-1], in_process=[9]))
    assert not recwarn.list
    assert dict(Parallel(workers=2).run(abs, [-1, -2])) == {0: 1, 1: 2}


def test_workers_find_a_module_that_became_importable_after_they_started(tmp_path, monkeypatch):
    list(Parallel(workers=2).run(abs, [-1, -2]))
    (tmp_path / "my_tasks.py").write_text("def double(x):\n    return 2 * x\n")
    monkeypatch.syspath_prepend(tmp_path)
    double = importlib.import_module("my_tasks").double
    assert dict(Parallel(workers=2).run(double, [1, 2])) == {0: 2, 1: 4}


def start_sleepers(folder):
    return psutil.Popen(
        [sys.executable, "-c", SLEEPERS], cwd=folder, stderr=subprocess.PIPE, start_new_session=True
    )


@posix_only
@pytest.mark.parametrize("killed", [False, True], ids=["Ctrl-C", "killed"])
def test_busy_workers_end_with_their_program(tmp_path, killed):
    program = start_sleepers(tmp_path)
    while program.poll() is None and len(list(tmp_path.iterdir())) < 2:
        time.sleep(0.01)
    if killed:
        program.kill()
    else:
        os.killpg(program.pid, signal.SIGINT)
    errors = program.communicate(timeout=60)[1]  # it returns once no worker holds the pipe
    assert program.returncode == (-9 if killed else 130)
    assert killed or not errors


@posix_only
def test_ctrl_c_while_the_workers_start_is_quiet(tmp_path):
    program = start_sleepers(tmp_path)
    while program.poll() is None and len(program.children()) < 3:  # two trackers, then a worker
        time.sleep(0.001)
    os.killpg(program.pid, signal.SIGINT)
    errors = program.communicate(timeout=60)[1]
    assert program.returncode == 130 and not errors


def test_a_dask_cluster_gives_the_same_result_though_a_worker_is_killed(piers, small):
    from distributed import Client, LocalCluster

    settings = {"model": small("xgboost"), "tuner": {"name": "jaya", "budget": 9}}
    local = scourdl.train(piers(), "pier", **settings)
    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        victim, killed = next(iter(client.run(os.getpid).values())), threading.Event()

        class Saboteur(Progress):
            def advance(self, fits):
                if fits in range(1, 5) and not killed.is_set():
                    psutil.Process(victim).kill()
                    killed.set()

        parallel = {"name": "dask", "address": cluster.scheduler_address}
        remote = scourdl.train(piers(), "pier", parallel=parallel, progress=Saboteur(), **settings)
    assert killed.is_set()
    pd.testing.assert_frame_equal(remote.predictions, local.predictions, check_exact=True)


def test_the_users_own_joblib_code_works_beside_the_workers(piers, small):
    for _ in range(2):
        scourdl.train(piers(), "pier", model=small("forest"), parallel={"workers": 2})
        assert joblib.Parallel(2)(joblib.delayed(abs)(x) for x in (-1, -2)) == [1, 2]


@pytest.mark.slow
def test_a_brief_training_of_networks_starts_no_worker_unless_it_is_asked_to():
    code = """
import psutil, scourdl
scourdl.train("weir_sim", model="elm")
assert not psutil.Process().children()
scourdl.train("weir_sim", model="elm", parallel={"workers": 2})
assert psutil.Process().children()
"""
    env = {name: value for name, value in os.environ.items() if name != "LOKY_MAX_CPU_COUNT"}
    subprocess.run([sys.executable, "-c", code], check=True, env=env)
