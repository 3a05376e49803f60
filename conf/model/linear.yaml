# Least squares; a power law under prep=physics or prep=dimensionless.
name: linear
_target_: scourdl.models.LinearRegressor
