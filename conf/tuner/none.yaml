# No search: the model keeps its settings. The budget serves models given their own tuner, as in tabnet:mfo.
name: none
budget: 40
