"""A weighted sum of the inputs."""

from dataclasses import dataclass

from scourdl.hydraulics.problem import Array
from scourdl.models.predictor import Predictor


@dataclass(eq=False)
class Affine(Predictor):
    kind = "affine"
    coefficients: Array
    intercept: float

    def predict(self, x: Array) -> Array:
        return x @ self.coefficients + self.intercept

    def check(self, n_features: int) -> None:
        if self.coefficients.shape != (n_features,):
            raise ValueError("there must be one coefficient for each input")
