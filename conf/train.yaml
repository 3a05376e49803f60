defaults:
  - run
  - model: auto
  - _self_

from: null  # a run's folder, whose settings are used again
