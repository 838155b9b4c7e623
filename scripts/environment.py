"""The checkout's own virtual environment, `.venv`, on any system."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def interpreter():
    """The version in `.python-version` if it is there, since some extras have no build for a later one."""
    version = (ROOT / ".python-version").read_text().strip()
    python = os.environ.get("PYTHON") or shutil.which(f"python{version}") or sys.executable
    older = f"sys.version_info < {tuple(map(int, version.split('.')))}"
    run(python, "-c", f"import sys; {older} and sys.exit('sbsr needs Python {version} or later')")
    return python


def install(extras=""):
    """Install the checkout, with extras such as "[a,b]". It compiles the kernels afresh."""
    if not PYTHON.exists():
        run(interpreter(), "-m", "venv", ROOT / ".venv")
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
