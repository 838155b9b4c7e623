"""Each way to install sbsr, on the oldest and the newest Python that it supports."""

import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OLDEST, NEWEST = "python3.14", "python3.15"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("python", "route"), [*product([OLDEST, NEWEST], ["wheel", "sdist", "git"]), (OLDEST, "lowest")]
)
def test_it_installs_and_runs_the_demo(python, route):
    if not shutil.which(python) or subprocess.run([python, "-V"]).returncode:  # pyenv leaves dead shims.
        pytest.skip(f"needs {python} on the PATH")
    script = ROOT / "scripts/check-package"
    subprocess.run([script, route], env=os.environ | {"PYTHON": python}, check=True)


@pytest.mark.slow
def test_the_demo_and_the_store_run_on_a_windows_python(tmp_path):
    for program in "wine", "x86_64-w64-mingw32-g++-posix", "micromamba":
        if not shutil.which(program):
            pytest.skip(f"needs {program} on the PATH")
    for module in "Cython", "pybind11":
        pytest.importorskip(module)
    subprocess.run([sys.executable, ROOT / "scripts/check-windows", tmp_path], check=True)


@pytest.mark.skipif(sys.platform == "win32", reason="its stand-in for Python is a shell script")
@pytest.mark.parametrize(
    ("script", "extras", "last"), [("demo", "", "-m sbsr demo a b"), ("test", "[dev]", "-m pytest a b")]
)
def test_the_scripts_install_and_then_pass_on_arguments_and_status(tmp_path, script, extras, last):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    python = tmp_path / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\necho "$@"\n[ "$2" = pip ] || exit 3\n')
    python.chmod(0o755)
    result = subprocess.run([tmp_path / "scripts" / script, "a b"], capture_output=True, text=True)
    installing, running = result.stdout.splitlines()
    assert installing.endswith(f"-e .{extras}") and (running, result.returncode) == (last, 3)
