# Holds out the rows where a column exceeds a value: by default the largest structures.
name: extrapolate
column: null
above: null  # in the unit of the column; null holds out the share `test`
test: 0.2
folds: 5
