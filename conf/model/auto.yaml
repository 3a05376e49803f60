# A blend of the equations, power laws, trees and networks, weighted on inner folds.
name: auto
