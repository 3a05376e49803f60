# Jaya: towards the best candidate and away from the worst, with a budget of evaluations.
name: jaya
budget: 40
