"""A method from another package: the example of docs/methods.md."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

from sbsr import Index, Method, Sketch, StoreError, UsageError
from sbsr.cli import main
from sbsr.methods import Description, Scores, registry
from sbsr.methods.fast import Fast
from tests import toy
from tests.indexes import write_shapes

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/own_method"
BAR = Sketch.from_strokes([[(0, 0), (90, 0), (90, 10), (0, 10), (0, 0)]])


@pytest.fixture(autouse=True)
def forget_methods(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """What pip would leave in site-packages."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    site = tmp_path / "site"
    (record := site / "sbsr_silhouettes-1.0.dist-info").mkdir(parents=True)
    shutil.copy(EXAMPLE / "silhouettes.py", site)
    (record / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1.0\n")
    ((group, points),) = project["entry-points"].items()
    (record / "entry_points.txt").write_text(
        f"[{group}]\n" + "".join(map("{0[0]} = {0[1]}\n".format, points.items()))
    )
    monkeypatch.syspath_prepend(site)
    from sbsr.indexing import workers

    workers.dismiss()  # Those that are idle began before the package was there.
    return site


def test_the_page_shows_the_example_as_it_is():
    page = (ROOT / "docs/methods.md").read_text()
    assert all((EXAMPLE / name).read_text() in page for name in ("silhouettes.py", "pyproject.toml"))


def test_it_works_in_the_commands_the_api_and_the_pad(installed, tmp_path, capsys):
    models, path = write_shapes(tmp_path / "models"), str(tmp_path / "index")
    assert main(["index", path, str(models), "--method", "silhouettes"]) == 0
    index = Index.open(path)
    (hit,) = index.search(BAR, k=1)
    assert (hit.id, hit.view, hit.confidence) == ("boxes/rod.off", None, None)
    assert index.search(models / "spike.off")[0].id == index.search(text="spike")[0].id == "spike.off"
    assert index.thumbnail(hit.id).startswith(b"RIFF")

    (tmp_path / "queries/boxes").mkdir(parents=True)
    BAR.save(tmp_path / "queries/boxes/bar.png")
    capsys.readouterr()
    assert main(["eval", path, str(tmp_path / "queries"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["scores"]["nn"] == 1

    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-m", "sbsr", "query", path, tmp_path / "queries/boxes/bar.png", "-k", "1"]
    assert "rod.off" in subprocess.check_output(command, env=environment, text=True)

    testclient = pytest.importorskip("fastapi.testclient")
    from sbsr.pad import create_app

    client = testclient.TestClient(create_app(index), "http://127.0.0.1", client=("127.0.0.1", 1))
    assert client.post("api/search", json={"like": "spike.off"}).status_code == 200


def test_two_functions_are_enough(tmp_path):
    class Lengths(Method):
        name = "lengths"

        def describe(self, model):
            return Description({"length": np.ptp(model.vertices[:, 0])})

        def search(self, query, candidates):
            return Scores(-abs(candidates.stack("length") - query.content["length"]))

    index = Index.create(tmp_path / "index", Lengths.shipped())
    index.add(toy.write_boxes(tmp_path / "models", [2, 9, 4]))
    assert [(hit.id, hit.score) for hit in index.search(index["4.off"])] == [
        ("4.off", 0),
        ("2.off", -2),
        ("9.off", -5),
    ]
    registry._registered.clear()
    with pytest.raises(StoreError, match="'lengths' is not installed; install the package"):
        Index.open(index.path)


def test_a_subclass_runs_as_itself_or_is_refused(tmp_path):
    class Nameless(Fast):
        pass

    class Contrary(Fast):
        name = "contrary"

        def describe(self, model):
            signature, thumbnail = super().describe(model)
            return Description(signature | {"proportions": 2 * signature["proportions"]}, thumbnail)

        def search(self, query, candidates):
            return Scores(-super().search(query, candidates).values)

    with pytest.raises(UsageError, match="a `name` of its own"):
        Index.create(tmp_path / "index", Nameless.shipped())
    assert not (tmp_path / "index").exists()
    Index.create(tmp_path / "index", Contrary.shipped()).add(toy.write_boxes(tmp_path / "models", [1, 9]))
    index = Index.open(tmp_path / "index")
    assert index.search(index["9.off"])[0].id == "1.off"
    assert index.search(index["9.off"].path) == index.search(index["9.off"])


@pytest.mark.parametrize("fault", [ValueError, KeyError, ZeroDivisionError])
def test_a_bug_in_a_method_looks_like_a_bug(tmp_path, monkeypatch, fault):
    def search(*_):
        raise fault("a bug")

    toy.register(monkeypatch)
    index = Index.create(tmp_path, "toy")
    toy.put(index, [1])
    monkeypatch.setattr(toy.Toy, "search", search)
    with pytest.raises(fault, match="a bug") as caught:
        index.search(BAR)
    assert type(caught.value) is fault
