defaults:
  - quiet
  - _self_

from: null  # a run's or a comparison's folder, a .scourdl file, or a shipped model
data: {}  # path, problem, sheet, columns, units
site: {}  # pier_width=5ft is short for site.pier_width=5ft
unit: null  # of the answers; by default that of the structure's size
bounds: {}  # interval, upper; by default the model's own levels
out: null  # a .csv, .tsv or .xlsx file; a list is otherwise printed as CSV
overwrite: false
