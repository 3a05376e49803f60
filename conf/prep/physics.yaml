# Learns the target's ratio to the equations' baseline, from the dimensionless groups.
name: physics
