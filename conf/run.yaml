# What train and compare share.
defaults:
  - quiet
  - data: abutment_sim
  - tuner: none
  - optimizer: adamw
  - split: auto
  - prep: auto
  - trainer: default
  - parallel: local
  - _self_

bounds:
  interval: 0.9  # the level of lower to upper
  upper: 0.95  # the level of upper_bound
seed: 0
out: null  # by default a new folder under lightning_logs
overwrite: false
report: true
