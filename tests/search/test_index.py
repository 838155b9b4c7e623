import dataclasses
import random
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sbsr
from sbsr import Index, MeshError, Model, Sketch, Sketch3D, SketchError, StoreError, UnknownId, UsageError
from tests import toy


def ids(hits):
    return [hit.id for hit in hits]


def drawing(width):
    pixels = np.full((50, width), 255, np.uint8)
    pixels[20:23, 5:-5] = 0
    return pixels


def test_every_kind_of_query(index, models):
    trimesh = pytest.importorskip("trimesh")
    toy.put(index, [3, 7, 60, 200])
    Image.fromarray(drawing(60)).save(models / "a.PNG")
    Image.fromarray(drawing(60)).save(models / "upload", "png")
    (models / "a.curves").write_text("v 2\n0 0 0\n7 1 1\n")
    (models / "wire.obj").write_text("v 0 0 0\nv 7 1 1\nl 1 2\n")
    toy.write_boxes(models, [7])
    flat = [drawing(60), Image.fromarray(drawing(60)), Sketch.from_array(drawing(60))]
    flat += [models / "a.PNG", str(models / "upload")]
    box = trimesh.creation.box([7, 1, 1])
    solid = [models / "7.off", box, trimesh.Scene(box), models / "a.curves", models / "wire.obj", index["7"]]
    solid += [Sketch3D.from_strokes([[[0, 0, 0], [7, 1, 1]]]), index.search(index["7"])[0]]
    assert [ids(hits) for hits in index.search_many(flat + solid, k=1)] == [["60"]] * 5 + [["7"]] * 8
    assert index.add(box, id="box").added == 1 and toy.lengths(index)["box"] == 7


def test_bad_queries_are_errors_that_name_the_file(index, models):
    toy.write_boxes(models, {"crash.off": toy.CRASHES})
    for name, kind in {"no.png": SketchError, "no.stl": MeshError, "crash.off": MeshError}.items():
        with pytest.raises(kind, match=name):
            index.search(models / name)
    for query in (None, 7, [drawing(60)]):
        with pytest.raises(UsageError, match="cannot search with"):
            index.search(query)
    for options in ({"k": 0}, {"k": 1.5}, {"ids": [1]}, {"exclude": 1}):
        with pytest.raises(UsageError):
            index.search(drawing(60), **options)
    for single in ("a.png", drawing(60)):
        with pytest.raises(UsageError, match="list of queries"):
            index.search_many(single)


def test_short_results_are_not_padded(index):
    assert index.search(drawing(60)) == [] and index.search_many([]) == []
    toy.put(index, [1, 2])
    assert (
        ids(index.search(drawing(60), k=10**30)) == ids(index.search(drawing(60), np.int64(2))) == ["2", "1"]
    )


def test_filters_pick_from_the_full_ranking(index, models):
    generator = random.Random(0)
    folders = ["a", "ab", "a/deep"]
    index.add(toy.write_boxes(models, {f"{generator.choice(folders)}/{n}.off": n for n in range(1, 70)}))
    toy.put(index, [100])
    index.remove(ids(index)[::9])
    everyone, full = ids(index), index.search(drawing(40), k=99)
    for _ in range(100):
        among = generator.choice(
            [None, [], [*generator.sample(everyone, generator.randrange(60)), "unknown"]]
        )
        exclude = generator.choice([None, generator.sample(everyone, 20)])
        folder = generator.choice([None, models, models / "a", models / "a/deep", models / "none"])
        expected = [
            hit
            for hit in full
            if (among is None or hit.id in among)
            and hit.id not in (exclude or ())
            and (folder is None or (hit.path and hit.path.is_relative_to(folder)))
        ]
        assert index.search(drawing(40), k=5, ids=among, folder=folder, exclude=exclude) == expected[:5]
    assert ids(index.search(drawing(40), ids="100")) == ["100"]


def test_the_index_is_a_container(index):
    toy.put(index, [1, 2])
    assert len(index) == 2 and list(index) == [Model("1", None, None), index["2"]]
    assert "1" in index and index["1"] in index and "3" not in index and 1 not in index
    for attempt in (index.__getitem__, index.thumbnail, lambda id: index.remove(["1", id])):
        with pytest.raises(UnknownId, match="no model has the id '3'") as caught:
            attempt("3")
        assert isinstance(caught.value, KeyError)
    assert len(index) == 2
    with pytest.raises(dataclasses.FrozenInstanceError):
        index.search(index["1"])[0].score = 0
    info = index.info()
    assert (info.method, info.models, info.segments, info.format_version) == ("toy", 2, 1, 5)


def test_a_closed_index_says_so_and_holds_no_files(index):
    toy.put(index, [1], [2])
    index.search(index["1"], folder=".")
    index.close()
    index.close()
    for attempt in (
        index.__len__,
        index.refresh,
        index.info,
        lambda: index.add("."),
        lambda: index.search("a"),
    ):
        with pytest.raises(StoreError, match="closed"):
            attempt()
    if Path("/proc/self/maps").exists():
        assert str(index.path) not in Path("/proc/self/maps").read_text()


def test_a_missing_index_is_not_created(tmp_path):
    with pytest.raises(StoreError, match="no such index"):
        Index.open(tmp_path / "typo")
    with pytest.raises(UsageError, match="no method"):
        Index.create(tmp_path / "typo", "slow")
    assert not list(tmp_path.iterdir())


def test_the_package_exports_what_it_lists():
    assert all(getattr(sbsr, name).__name__ == name for name in sbsr.__all__)
    assert not hasattr(sbsr, "misspelt")
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert sbsr.__version__ == project["version"]
