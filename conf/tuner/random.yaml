# Uniform random search, with a budget of evaluations.
name: random
budget: 40
