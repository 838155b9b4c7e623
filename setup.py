"""Builds the native modules. Everything else is in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from pybind11.setup_helpers import Pybind11Extension
from setuptools import Extension, setup

NATIVE = Path("src/_native")
# The -f flags let more loops be vectorised; they change no value.
GNU_FLAGS = ["-std=c++17", "-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-fno-trapping-math"]
GNU_FLAGS += ["-Wno-uninitialized", "-Wno-maybe-uninitialized"]  # GCC 12 warns of its own AVX-512 headers
FLAGS = ["/std:c++17", "/O2"] if sys.platform == "win32" else GNU_FLAGS

kernels = Extension(
    "sbsr._native.kernels",
    [
        (NATIVE / name).as_posix()
        for name in ("kernels.pyx", "dispatch.cpp", "ranking.cpp", "regions.cpp", "tables.cpp")
    ],
    depends=sorted(path.as_posix() for path in NATIVE.rglob("*.hpp")),
    include_dirs=[str(NATIVE)],
    extra_compile_args=FLAGS,
    language="c++",
)
mesh, shells, copies = (
    Pybind11Extension(
        f"sbsr._native.{name}",
        [(NATIVE / f"{name}.cpp").as_posix()],
        depends=[path.as_posix() for path in (NATIVE / "meshes.hpp", *sorted(NATIVE.glob(f"{name}/*.hpp")))],
        extra_compile_args=FLAGS,
    )
    for name in ("mesh", "shells", "copies")
)
mapping = Extension(
    "sbsr._native.mapping",
    [(NATIVE / "mapping.pyx").as_posix()],
    depends=[(NATIVE / "mapping.hpp").as_posix()],
    include_dirs=[str(NATIVE)],
    extra_compile_args=FLAGS,
    language="c++",
)
cython = [kernels] if sys.platform == "win32" else [kernels, mapping]  # Windows needs only Python's mmap.

setup(ext_modules=[*cythonize(cython, build_dir="build"), mesh, shells, copies])
