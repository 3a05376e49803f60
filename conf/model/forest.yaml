# A random forest.
name: forest
_target_: scourdl.models.ForestRegressor
