"""Indexes that earlier code wrote, with the answers that it gave."""

import json
import os
import shutil
from dataclasses import replace

import pytest

from sbsr import Index, UsageError, demo
from sbsr.cli import main
from sbsr.methods import METHODS
from sbsr.methods.fast import Fast, FastRecipe
from sbsr.methods.fast.codes import Code
from sbsr.methods.stored import shipped_arrays
from sbsr.store import migration
from sbsr.store.manifest import FORMAT_VERSION
from tests import toy
from tests.store.make_fixture import FIXTURES, answers

NAMES = sorted(path.name for path in FIXTURES.glob("format-*"))


@pytest.fixture
def kept(tmp_path, monkeypatch):
    toy.register(monkeypatch)

    def copy(name):
        base = shutil.copytree(FIXTURES / name, tmp_path / name)
        return base, Index.open(base / "index")

    return copy


def answers_as_it_did(index, base):
    expected, found = json.loads((base / "answers.json").read_text()), answers(index, base)
    # Processors round differently, and a rounding can tip one of the network's codes.
    close = [
        found["scores"][q] == pytest.approx(s, rel=0.03, abs=0.02) for q, s in expected.pop("scores").items()
    ]
    return all(close) and expected.items() <= found.items()


def needs_no_download(name):
    if name.endswith("semantic") and not os.environ.get("SBSR_REAL_MODEL"):
        pytest.skip("describing a model needs the real image-text model: set SBSR_REAL_MODEL=1")


def test_the_current_format_has_a_fixture_of_every_method():
    assert {f"format-{FORMAT_VERSION}-{method}" for method in METHODS} <= set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_a_kept_index_answers_as_it_did_before_and_after_a_scan(name, kept):
    base, index = kept(name)
    index.verify()
    assert index.info().format_version == int(name.split("-")[1]) and answers_as_it_did(index, base)
    (base / "models/corner.off").unlink()
    report = index.sync(base / "models")
    assert (report.added, report.updated, report.failures) == (0, 0, ())
    assert index.info().format_version == FORMAT_VERSION and answers_as_it_did(Index.open(index.path), base)
    assert [model.id for model in index.models(size=(8, 10))] == ["boxes/rod.off"]


@pytest.mark.parametrize("name", NAMES)
def test_a_kept_index_takes_new_models_and_rebuilds(name, kept):
    needs_no_download(name)
    base, index = kept(name)
    demo.write_models(base / "new", each=1)
    new = base / "new/chair/chair-1.stl"
    assert index.add([new, shutil.copy(base / "models/spike.off", base / "new/again.off")]).added == 2
    assert index.search(new)[0].path == new
    # A row made today lies beside the one that was made from the same file then.
    assert {hit.id for hit in index.search(index["spike.off"], 2)} == {"spike.off", "again.off"}
    ids = [model.id for model in index]
    assert index.upgrade(index.info().method).updated == len(ids)
    assert [model.id for model in index] == ids and index.info().outdated is None
    assert index.search(new)[0].path == new


@pytest.mark.parametrize(
    ("part", "setting", "value"),
    [
        ("network", "inverse_temperature", 16.0),
        ("embedding_code", "gain", 180.0),
        ("gabor", "line_width", 0.022),
    ],
)
def test_a_changed_setting_would_be_noticed(kept, monkeypatch, part, setting, value):
    monkeypatch.setitem(migration.FAST[part], setting, value)
    base, index = kept("format-1-fast")
    assert not answers_as_it_did(index, base)


def test_an_index_keeps_its_recipe_whatever_the_package_ships(tmp_path):
    settings = FastRecipe()
    other = replace(
        settings, network=replace(settings.network, inverse_temperature=16.0), embedding_code=Code(60, 150.0)
    )
    Index.create(tmp_path / "index", Fast.from_assets(shipped_arrays("fast"), other))
    index = Index.open(tmp_path / "index")
    assert index._catalogue.method.settings == other
    index.upgrade("fast")
    assert index._catalogue.method.settings == settings


def test_format_1_says_what_it_lacks(kept, capsys):
    base, index = kept("format-1-fast")
    with pytest.raises(UsageError, match="before sizes were kept; scan"):
        index.search(index["spike.off"], size=(1, 2))
    assert index.search(text="rod")[0].id == "boxes/rod.off" and index.search(text="chair")
    for command in ["info"], ["index", str(base / "models")]:
        assert main([command[0], str(index.path), *command[1:]]) == 0
        (line,) = capsys.readouterr().err.splitlines()
        assert "--rebuild` would search better" in line
    assert main(["index", str(index.path), "--rebuild"]) == main(["info", str(index.path)]) == 0
    assert not capsys.readouterr().err
