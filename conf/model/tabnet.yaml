# TabNet: sequential attention over the inputs.
name: tabnet
_target_: scourdl.models.TabNetRegressor
