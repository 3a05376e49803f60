"""Cold commands beside the same commands of another release.

    python benchmarks/release.py FOLDER [WORD ...]

FOLDER holds the other release's package, as `pip install --no-deps --target FOLDER` leaves it.
Words choose lines by their labels. Each command is run two to five times, and the best counts.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from reports import seconds
from scale import SITE, TRAIN, invented
from tables import markdown

LAB = "data=pier_lab report=false"
LINES = {
    "`predict`, one site": f"predict from=pier_field {SITE}",
    "`train model=linear`": f"train model=linear {LAB}",
    "`train`": f"train {LAB}",
    "`train`, with its report": "train data=pier_lab",
    **{f"`train model={m}`": f"train model={m} {LAB}" for m in ("mlp", "elm", "tabnet")},
    **{f"a search of `{m}`": f"train model={m} tuner=mfo {LAB}" for m in ("mlp", "elm", "tabnet")},
    "`compare`": "compare data=pier_lab",
    "a million sites to CSV": "predict from=pier_field data.path=m.csv out=a.csv overwrite=true",
    "200,000 sites to xlsx": "predict from=pier_field data.path=t.csv out=a.xlsx overwrite=true",
    "`forest` on 200,000 rows": f"{TRAIN} model=forest report=false",
    **{
        f"`{name}_study`": f"compare experiment={name}_study"
        for name in ("abutment", "time", "weir")
    },
}
ONE_SITE = "`predict_site` in a loop"
LOOP = """
import timeit, scourdl
model, sizes = scourdl.load("pier_field"), (f"{3 + n / 1000}ft" for n in range(10_000))
def site():
    model.predict_site(pier_width=next(sizes), flow_depth=next(sizes), velocity="6ft/s", d50="1mm")
print(min(timeit.repeat(site, number=50, repeat=20)) / 50)
"""


def best(tables, label, package=None):
    times, env = [], os.environ | ({"PYTHONPATH": package} if package else {})
    if label == ONE_SITE:
        return float(subprocess.check_output([sys.executable, "-c", LOOP], cwd=tables, env=env))
    while len(times) < 2 or (len(times) < 5 and sum(times) < 15):
        with tempfile.TemporaryDirectory() as folder:  # or a comparison would resume
            for table in tables.iterdir():
                Path(folder, table.name).symlink_to(table)
            times.append(seconds(folder, LINES[label], env=env))
    return min(times)


def line(tables, label, package):
    theirs, ours = best(tables, label, package), best(tables, label)
    return label, f"{theirs:.3g}", f"{ours:.3g}", f"{theirs / ours:.2f}×"


if __name__ == "__main__":
    other, *wanted = sys.argv[1:]
    labels = [name for name in (ONE_SITE, *LINES) if any(word in name for word in wanted or [""])]
    with tempfile.TemporaryDirectory() as scratch:
        invented(200_000).to_csv(Path(scratch, "t.csv"), index=False)
        invented(1_000_000).to_csv(Path(scratch, "m.csv"), index=False)
        lines = (line(Path(scratch), label, str(Path(other).resolve())) for label in labels)
        markdown(["cold command", "other release [s]", "this one [s]", "speed-up"], lines)
