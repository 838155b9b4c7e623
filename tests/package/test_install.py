"""Each way to install sbsr, on the oldest and the newest Python that it supports."""

import os
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest

OLDEST, NEWEST = "python3.11", "python3.15"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("python", "route"), [*product([OLDEST, NEWEST], ["wheel", "sdist", "git"]), (OLDEST, "lowest")]
)
def test_it_installs_and_runs_the_demo(python, route):
    if not shutil.which(python) or subprocess.run([python, "-V"]).returncode:  # pyenv leaves dead shims.
        pytest.skip(f"needs {python} on the PATH")
    script = Path(__file__).parents[2] / "scripts/check-package"
    subprocess.run([script, route], env=os.environ | {"PYTHON": python}, check=True)
