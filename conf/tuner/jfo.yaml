# Jaya and firefly moves in turn, with a budget of evaluations.
name: jfo
budget: 40
