# Gradient-boosted trees, by LightGBM.
name: lightgbm
_target_: scourdl.models.LightGBMRegressor
