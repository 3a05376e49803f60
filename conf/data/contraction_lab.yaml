# 252 flume runs in long contractions, compiled by Van Mol (EPFL).
name: contraction_lab
