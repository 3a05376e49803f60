defaults:
  - quiet
  - _self_

data:
  name: abutment_sim  # or path, with any of the keys that train takes
parallel: {}
out: null  # by default a new folder under lightning_logs
overwrite: false
report: true  # false: the tables alone
