"""The checkout's own virtual environment, `.venv`, on any system."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras=""):
    """Install the checkout, with extras such as "[a,b]". It compiles the kernels afresh."""
    if not PYTHON.exists():
        python = os.environ.get("PYTHON") or sys.executable
        run(
            python,
            "-c",
            "import sys; sys.version_info < (3, 11) and sys.exit('sbsr needs Python 3.11 or later')",
        )
        run(python, "-m", "venv", ROOT / ".venv")
    run(
        PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", f".{extras}", cwd=ROOT
    )


def run(*command, cwd=None):
    """If the command fails, exit with its status. It has said why."""
    with subprocess.Popen(command, cwd=cwd) as process:
        while process.returncode is None:
            try:
                process.wait()
            except KeyboardInterrupt:  # The command gets it too, and decides when to end.
                continue
    if process.returncode:
        sys.exit(process.returncode)
