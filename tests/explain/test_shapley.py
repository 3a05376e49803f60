import numpy as np
import pytest

from scourdl.explain import shapley
from scourdl.explain.shapley import shapley_values


def columns(x):
    return {f"x{position}": values for position, values in enumerate(x.T)}


def explained(function, rows, background):
    names = list(columns(rows))

    def predict(named):
        return function(np.column_stack([named[name] for name in names]))

    return shapley_values(predict, columns(rows), columns(background), names)


def tangled(x):
    return x[:, 0] * np.exp(x[:, 1] * x[:, 2]) + np.where(x[:, 3] > 0, x[:, 0], x[:, 1] ** 2)


def test_values_equal_those_of_the_shap_package(monkeypatch):
    import shap

    monkeypatch.setattr(shapley, "CELLS", 500)  # so that a chunk ends inside a row
    rows, background = np.split(np.random.default_rng(0).normal(size=(16, 5)), [6])
    values, base = explained(tangled, rows, background)
    reference = shap.KernelExplainer(tangled, background)
    np.testing.assert_allclose(values, reference.shap_values(rows, silent=True), atol=1e-9)
    assert base == pytest.approx(reference.expected_value)


def test_sampled_orders_are_exact_for_pairs_and_always_add_up():
    rows, zero = np.random.default_rng(1).normal(size=(5, 12)), np.zeros((1, 12))
    values, _ = explained(lambda x: x[:, 0] * x[:, 1] + 3 * x[:, 2], rows, zero)
    expected = np.zeros_like(rows)
    expected[:, :2] = (rows[:, 0] * rows[:, 1] / 2)[:, None]
    expected[:, 2] = 3 * rows[:, 2]
    np.testing.assert_allclose(values, expected, atol=1e-12)

    values, base = explained(tangled, rows, rows)
    np.testing.assert_allclose(base + values.sum(axis=1), tangled(rows))


def test_a_text_is_an_input_like_any_other():
    rows, background = ({"nose": np.array(x, object)} for x in (["square"], ["round", "square"]))
    values, base = shapley_values(
        lambda c: 2.0 * (c["nose"] == "square"), rows, background, ["nose"]
    )
    assert (values.tolist(), base) == ([[1.0]], 1.0)
