# An explainable boosting machine: one shape function for each input.
name: ebm
_target_: scourdl.models.EBMRegressor
