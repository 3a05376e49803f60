# Gradient-boosted trees, by XGBoost.
name: xgboost
_target_: scourdl.models.XGBoostRegressor
