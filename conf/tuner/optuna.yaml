# Optuna's tree-structured Parzen estimator, with a budget of evaluations.
name: optuna
budget: 40
