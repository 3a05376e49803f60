# 150 simulated abutment runs of seven studies.
name: abutment_sim
