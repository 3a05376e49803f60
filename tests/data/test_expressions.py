import numpy as np
import pytest

from scourdl.data.expressions import Expression
from scourdl.errors import InputError

COLUMNS = {"x": np.array([1.0, 4.0, np.nan]), "kind": np.array(["type a", "b", ""], object)}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("2 * x^2 + 1", [3, 33, np.nan]),
        ("-x ** 0.5", [-1, -2, np.nan]),
        ("max(x, 2, 3) / sqrt(4)", [1.5, 2, np.nan]),
        ("g * 2", [19.62] * 3),
        ("1 / (x - 1)", [np.nan, 1 / 3, np.nan]),
        ("9 ** 9 ** 9 ** 9", [np.nan] * 3),
        ("1 if kind == 'B' else 0", [0, 1, 0]),
        ("0 < x <= 1 or missing(x)", [True, False, True]),
        ("x > 0 and not kind in ('Type  A', 'c')", [False, True, False]),
        ("x * (0.1 + 0.2) <= 0.3", [True, False, False]),
    ],
)
def test_values(text, values):
    np.testing.assert_allclose(Expression("data.where", text).evaluate(COLUMNS, 3), values)


@pytest.mark.parametrize(
    "text",
    [
        "x.size",
        "x[0]",
        "print(x)",
        "[x for x in kind]",
        "lambda: 1",
        "f'{x}'",
        "kind * 10**9",
        "1 << 99",
        "x > 1 & x < 5",
        "x = 1",
        "2,4 * x",
        "kind == 1",
        "x and x",
        "sqrt(x, x)",
        "sqrt(x, out=x)",
        "x is None",
        "x in ()",
        "",
        "-" * 990 + "x",
        "9" * 400,
        "x + " * 300 + "x",
    ],
    ids=lambda text: text[:20],
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match=r"data\.where"):
        Expression("data.where", text).evaluate(COLUMNS, 3)
