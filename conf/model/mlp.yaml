# A multilayer perceptron with ReLU units.
name: mlp
_target_: scourdl.models.MLPRegressor
