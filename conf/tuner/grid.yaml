# An even grid over the search space, thinned to the budget of evaluations.
name: grid
budget: 40
