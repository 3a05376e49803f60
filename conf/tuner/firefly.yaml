# The firefly algorithm, with a budget of evaluations.
name: firefly
budget: 40
