# Simulated readings of scour over time at an abutment.
name: abutment_time_sim
