# Learns the target's ratio to a length, from the dimensionless groups.
name: dimensionless
