"""sbsr inside someone else's program: the examples, the README's code, and what it leaves alone."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import sbsr
from sbsr import Sketch, demo
from sbsr.cli.arguments import parse

ROOT = Path(__file__).parents[2]


def run(*arguments, under=(), **options):
    result = subprocess.run([*under, sys.executable, *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result


def snippets(language):
    return "".join(
        re.findall(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    demo.write_models(folder / "models", each=1)
    Sketch.from_strokes(demo.drawn_chair()).save(folder / "chair.png")
    return folder


def test_the_readme_code(folder):
    assert "chair-1.stl" in run("-c", snippets("python"), cwd=folder).stdout.splitlines()[0]


def test_the_readme_commands(folder, tmp_path):
    shutil.copytree(folder / "models/chair", tmp_path / "models")
    Image.open(folder / "chair.png").save(tmp_path / "photo.jpg")
    shutil.copy(folder / "chair.png", tmp_path / "bracket.png")
    lines = re.findall(r"^sbsr (.*)", snippets("sh"), re.MULTILINE)
    for command, *arguments in (shlex.split(line.replace("~/", ""), comments=True) for line in lines):
        if command == "serve":  # It would never end.
            assert (tmp_path / parse([command, *arguments]).index).exists()
        else:
            run("-m", "sbsr", command, *arguments, cwd=tmp_path)
    assert (tmp_path / "results.png").exists()


def test_the_folder_example(folder):
    output = run(ROOT / "examples/search_folder.py", "models", "chair.png", "example.sbsr", cwd=folder).stdout
    assert "chair-1.stl" in output.splitlines()[0]


def test_the_own_meshes_example():
    assert run(ROOT / "examples/own_meshes.py").stdout == "a circle finds the ball\na box finds the crate\n"


DESKTOP = """
import sys, runpy, sbsr, sbsr.demo

app = runpy.run_path(sys.argv[1])["App"](sbsr.Index.create("desktop.sbsr"))

def until(condition):
    while not condition():
        app.after(20, app.quit)
        app.mainloop()
    print(app.status["text"])

app.add("models")
app.stop.invoke()
until(lambda: "added" in app.status["text"])
app.add("models")
until(lambda: app.status["text"].endswith("failed."))
app.strokes = [stroke.tolist() for stroke in sbsr.demo.drawn_chair()]
app.search(None)
until(lambda: app.cards[0]["image"])
print(app.cards[0]["text"])
app.close()
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run")
def test_the_desktop_example(folder):
    pytest.importorskip("tkinter")
    example = ROOT / "examples/desktop.py"
    lines = run("-c", DESKTOP, example, under=["xvfb-run", "-a"], cwd=folder, timeout=120).stdout.splitlines()
    assert "Cancelled" in lines[0] and lines[1].startswith("11 models") and lines[3] == "chair-1.stl"


STATE = """
import logging, multiprocessing, os, random, signal, sys, threading, warnings
import numpy as np, threadpoolctl

def state():
    return {
        "environment": (dict(os.environ), os.getcwd(), sys.path[:]),
        "seeds": (random.getstate(), np.random.get_state()[1].tobytes()),
        "threads": (threadpoolctl.threadpool_info()[0]["num_threads"], sys.getswitchinterval()),
        "start method": multiprocessing.get_start_method(allow_none=True),
        "errors": (np.geterr(), signal.getsignal(signal.SIGINT), sys.excepthook, logging.root.handlers[:]),
    }

before = state()
"""
IMPORTS = """
import importlib, pkgutil, sbsr

assert [name for name in sys.modules if name.startswith("sbsr.")] == ["sbsr.errors"]
sys.modules["torch"] = None  # It sets variables and starts threads of its own.
for module in pkgutil.walk_packages(sbsr.__path__, "sbsr.", onerror=lambda name: None):
    if not module.name.endswith("__main__"):
        try:
            importlib.import_module(module.name)
        except (ModuleNotFoundError, sbsr.DependencyError):  # An extra.
            pass
assert "sbsr.indexing.workers" in sys.modules and threading.active_count() == 1
assert state() == before, [name for name, value in state().items() if value != before[name]]
"""
HOST = """
import moderngl

context = moderngl.create_context(standalone=True, **({"backend": "egl"} if sys.platform == "linux" else {}))
target = context.simple_framebuffer((1, 1))
target.clear(1, 0, 0)

import sbsr

index = sbsr.Index.create("host.sbsr")
index.add("models")
assert index.search("chair.png") and index.search("models/mug/mug-1.stl")
assert state() == before, [name for name, value in state().items() if value != before[name]]
assert target.read() == bytes([255, 0, 0])
"""
READ_ONLY = """
import os, sys, sbsr

assert sbsr.__file__.startswith(os.environ["PYTHONPATH"]) and not os.access(sbsr.__path__[0], os.W_OK)
for method in "fast", "shape-histogram":  # The second compiles with Numba, which wants to keep the result.
    index = sbsr.Index.create(method, method)
    assert index.add(sys.argv[1]) == sbsr.Report(added=1)
    assert index.search(sbsr.Sketch3D.from_strokes([[(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 1, 1)]]))
"""


def test_importing_any_module_changes_nothing(tmp_path):
    result = run("-c", STATE + IMPORTS, cwd=tmp_path)
    assert (result.stdout, result.stderr, [*tmp_path.iterdir()]) == ("", "", [])


def test_it_is_silent_and_leaves_the_host_and_its_opengl_alone(folder):
    result = run("-c", STATE + HOST, cwd=folder)
    assert result.stdout == "" and "sbsr" not in result.stderr


@pytest.mark.skipif(not shutil.which("setpriv"), reason="needs Linux's setpriv")
@pytest.mark.parametrize("home", ["home", "site"])
def test_it_runs_from_a_read_only_install(folder, tmp_path, home):
    site = tmp_path / "site"
    shutil.copytree(sbsr.__path__[0], site / "sbsr", ignore=shutil.ignore_patterns("__pycache__"))
    for path in [site, *site.rglob("*")]:
        path.chmod(0o555)
    # Permissions bind root only once it has given up this capability.
    under = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.getuid() == 0)
    environment = {"PYTHONPATH": str(site), "HOME": str(tmp_path / home)}
    run("-c", READ_ONLY, folder / "models/mug", under=under, cwd=tmp_path, env=environment)
    assert not list(site.rglob("__pycache__"))
