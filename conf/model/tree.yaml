# One regression tree.
name: tree
_target_: scourdl.models.TreeRegressor
