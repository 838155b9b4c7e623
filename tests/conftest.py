import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real benchmark data."""
    if not os.environ.get("SBSR_DATA"):
        pytest.skip("needs the benchmark data: set SBSR_DATA")
    return Path(os.environ["SBSR_DATA"])
