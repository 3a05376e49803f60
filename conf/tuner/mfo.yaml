# Moth-flame optimisation, with a budget of evaluations.
name: mfo
budget: 40
