# An M5′ tree with linear leaves.
name: m5
_target_: scourdl.models.M5Regressor
