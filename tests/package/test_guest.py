"""sbsr inside someone else's program: the examples, the README's code, and what it leaves alone."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from sbsr import Sketch, demo

ROOT = Path(__file__).parents[2]


def run(*arguments, cwd=None):
    result = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    demo.write_models(folder / "models", each=1)
    Sketch.from_strokes(demo.drawn_chair()).save(folder / "chair.png")
    return folder


def test_the_readme_code(folder):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert "chair-1.stl" in run("-c", code, cwd=folder).stdout.splitlines()[0]


def test_the_folder_example(folder):
    output = run(ROOT / "examples/search_folder.py", "models", "chair.png", "example.sbsr", cwd=folder).stdout
    assert "chair-1.stl" in output.splitlines()[0]


def test_the_own_meshes_example():
    assert run(ROOT / "examples/own_meshes.py").stdout == "a circle finds the ball\na box finds the crate\n"


HOST = """
import os, random, signal, sys, warnings
import moderngl, numpy as np, threadpoolctl

context = moderngl.create_context(standalone=True, **({"backend": "egl"} if sys.platform == "linux" else {}))
target = context.simple_framebuffer((1, 1))
target.clear(1, 0, 0)

def state():
    threads = threadpoolctl.threadpool_info()[0]["num_threads"]
    seeds = random.getstate(), np.random.get_state()[1].tobytes()
    return dict(os.environ), seeds, threads, np.geterr(), signal.getsignal(signal.SIGINT), os.getcwd()

before = state()
import sbsr

index = sbsr.Index.create("host.sbsr")
index.add("models")
assert index.search("chair.png") and index.search("models/mug/mug-1.stl")
assert state() == before and target.read() == bytes([255, 0, 0])
"""


def test_it_is_silent_and_leaves_the_host_and_its_opengl_alone(folder):
    result = run("-c", HOST, cwd=folder)
    assert result.stdout == "" and "sbsr" not in result.stderr
