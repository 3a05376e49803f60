"""AutoGluon on one table's frozen folds and own columns, run by accuracy.py."""

import json
import sys
import tempfile
import time

import pandas as pd
from autogluon.tabular import TabularPredictor

TARGET = "scour_depth [m]"

table = pd.read_csv(sys.argv[1]).iloc[:, 1:]
fold = table.pop("fold")
predicted, start = pd.Series(0.0, table.index), time.perf_counter()
for number in fold.unique():
    with tempfile.TemporaryDirectory() as folder:
        model = TabularPredictor(TARGET, "regression", path=folder, verbosity=0)
        model.fit(table[fold != number], time_limit=60, num_cpus=1)
        predicted[fold == number] = model.predict(table[fold == number]).astype(float)
rmse = ((predicted - table[TARGET]) ** 2).mean() ** 0.5
print(json.dumps({"rmse": rmse, "seconds": time.perf_counter() - start}))
