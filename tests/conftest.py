import os
from pathlib import Path

import pytest

MEASURED = Path(os.environ.get("SCOURDL_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def measured():
    """The folder of measured tables, with raw/ and benchmark/. Tests that use it skip without it."""
    if not (MEASURED / "benchmark").is_dir():
        pytest.skip("the measured tables are not here")
    return MEASURED.resolve()
