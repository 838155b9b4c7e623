"""The kernels from other compilers and for 64-bit ARM. Debian: clang, g++-aarch64-linux-gnu, qemu-user."""

import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
NATIVE = HERE.parents[1] / "src/_native"
ARM, EMULATOR = "aarch64-linux-gnu-g++", ["qemu-aarch64"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("compiler", "flags", "runner"),
    [
        (ARM, ["-static"], EMULATOR),
        (ARM, ["-static", "-march=armv8.2-a+dotprod"], EMULATOR),
        ("clang++", [], []),
    ],
)
def test_every_level_agrees_with_the_portable_one(tmp_path, compiler, flags, runner):
    if missing := [program for program in (compiler, *runner) if not shutil.which(program)]:
        pytest.skip(f"needs {' and '.join(missing)}")
    sources = [HERE / "levels.cpp", NATIVE / "dispatch.cpp"]
    subprocess.run(
        [compiler, "-std=c++17", "-O2", *flags, "-I", NATIVE, *sources, "-o", tmp_path / "levels"], check=True
    )
    result = subprocess.run([*runner, tmp_path / "levels"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("neon" if runner else "agrees") >= 8
