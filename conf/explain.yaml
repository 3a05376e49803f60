defaults:
  - quiet
  - _self_

from: null  # a run's folder, a .scourdl file, or a shipped model
data: {}  # path, sheet, columns, units; by default the run's own table
row: null  # for the waterfall; by default the row with the largest prediction
seed: 0
parallel: {}
out: null  # by default the folder `explanation` inside the run's
overwrite: false
report: true  # false: the tables alone
