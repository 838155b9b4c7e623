"""An app that PyInstaller has built, with no options, from an ordinary install."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import trimesh

from sbsr import Sketch, demo

APP = """
import json, os, sys
import psutil
import sbsr

with open("starts", "a") as starts:
    starts.write("main ran\\n")
name, found = sys.argv[1], {}
for method in "fast", "shape-histogram":
    index = sbsr.Index.create(f"{name}-{method}", method)
    report = index.add("models")
    found[method] = [report.added, *map(str, report.failures), index.search("models/mug/mug-1.stl")[0].id]
index = sbsr.Index.open(f"{name}-fast")
found["sketches"] = [index.search(sketch)[0].id for sketch in ("chair.png", "chair.svg")]
found["text"] = index.search(text="mug")[0].id
found["picture"] = index.picture(found["text"], 600).tobytes().hex()[::997]
found["workers"] = bool(psutil.Process().children())
print(json.dumps(found))
"""


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def write_inputs(folder):
    demo.write_models(folder / "models", each=1)
    Sketch.from_strokes(demo.drawn_chair()).save(folder / "chair.png")
    lines = "".join(f'<polyline points="{" ".join(f"{x},{y}" for x, y in line)}"/>' for line in demo.CHAIR)
    (folder / "chair.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 110 110">'
        f"<style>polyline {{fill: none; stroke: black}}</style>{lines}</svg>"
    )
    for suffix in "dae", "glb", "obj", "ply":
        trimesh.creation.cone(1, 3).export(folder / f"models/cone.{suffix}")
    with zipfile.ZipFile(folder / "models/kit.zip", "w") as archive:
        archive.writestr("ring.stl", trimesh.creation.torus(3, 1).export(file_type="stl"))


@pytest.mark.slow
def test_a_frozen_app_indexes_searches_and_pictures(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    write_inputs(tmp_path)
    Path("app.py").write_text(APP)
    run(sys.executable, "-m", "venv", "venv")
    python = tmp_path / ("venv/Scripts/python" if sys.platform == "win32" else "venv/bin/python")
    run(python, "-m", "pip", "install", "--no-compile", Path(__file__).parents[2], "pyinstaller")
    run(python, "-m", "PyInstaller", "app.py")
    expected = json.loads(run(python, "app.py", "plain"))
    assert expected["fast"] == [16, "mug/mug-1.stl"] and expected["sketches"] == ["chair/chair-1.stl"] * 2
    Path("venv").rename("gone")
    assert json.loads(run(tmp_path / "dist/app/app", "frozen")) == expected
    monkeypatch.setenv("SBSR_WORKERS", "0")
    assert json.loads(run(tmp_path / "dist/app/app", "alone")) == expected | {"workers": False}
    assert Path("starts").read_text() == "main ran\n" * 3
