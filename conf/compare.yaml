defaults:
  - run
  - _self_
  - experiment: null

models: [auto, linear, forest, xgboost, mlp]  # each a model, or model:tuner
settings: {}  # by model: its hyperparameters, space, prep switches and budget
case: {}  # one site to put through every model, each quantity with its unit
default_problem: null  # of a data.path that names neither problem nor target
