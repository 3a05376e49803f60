# Simulated rating curves of labyrinth weirs.
name: weir_sim
