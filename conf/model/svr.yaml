# Support vector regression with a radial kernel.
name: svr
_target_: scourdl.models.SVRRegressor
