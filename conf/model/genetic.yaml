# A formula found by genetic programming.
name: genetic
_target_: scourdl.models.GeneticRegressor
