# An extreme learning machine: a fixed random hidden layer and a ridge read-out.
name: elm
_target_: scourdl.models.ELMRegressor
