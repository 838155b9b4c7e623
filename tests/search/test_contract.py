"""What every method promises, checked through the Index."""

import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from sbsr import Index, Photo, Sketch, Sketch3D, UsageError
from sbsr.methods import METHODS, build_method
from sbsr.store.snapshot import latest
from sbsr.store.writer import writing
from tests import toy

pytestmark = pytest.mark.parametrize("method", METHODS)
TRIANGLE = np.array([[0, 0, 0], [4, 0, 1], [1, 9, 0], [0, 0, 0], [1, 0, 4], [1, 9, 0]])
HEAVY = ["trimesh", "scipy", "numba", "matplotlib", "moderngl", "psutil", "tqdm", "filelock"]


def takes(index, capability):
    return capability in index.info().capabilities


def every_query(index):
    return {
        "sketch": Sketch.from_strokes([TRIANGLE[:4, :2]]),
        "sketch3d": Sketch3D.from_strokes([TRIANGLE]),
        "example": index["spike.off"],
    }


def queries(index):
    return [query for capability, query in every_query(index).items() if takes(index, capability)]


def stored(index):
    """Each model's record and description, to build other indexes from without rendering."""
    (segment,) = latest(index.path, build_method).segments
    return list(zip(segment.records.decode(), segment.entries(range(len(index))), strict=True))


def rebuilt(folder, like, *batches):
    index = Index.create(folder, latest(like.path, build_method).method)
    for batch in batches:
        with writing(index.path, build_method) as writer:
            for model in batch:
                writer.put(*model)
    index.refresh()
    return index


def assert_same(first, second):
    assert [(hit.id, hit.view) for hit in first] == [(hit.id, hit.view) for hit in second]
    assert [hit.score for hit in first] == pytest.approx([hit.score for hit in second], rel=1e-5, abs=1e-6)


def test_a_query_is_answered_if_and_only_if_its_kind_is_declared(method, built):
    index = built(method)
    photo = Photo.from_array(np.random.default_rng(0).integers(256, size=(60, 80, 3), dtype=np.uint8))
    for capability, query in (every_query(index) | {"photo": photo}).items():
        if takes(index, capability):
            assert len(index.search(query)) == len(index)
        else:
            with pytest.raises(UsageError, match=f"this {method} index takes no"):
                index.search(query)


def test_hits_are_distinct_sorted_and_plain_values(method, built):
    index = built(method)
    assert len(queries(index)) >= 2
    for query in queries(index):
        hits = index.search(query, k=99)
        scores = [hit.score for hit in hits]
        assert sorted(hit.id for hit in hits) == sorted(model.id for model in index)
        assert scores == sorted(scores, reverse=True) and json.dumps(scores, allow_nan=False)
        assert index.search(query, k=2) == hits[:2]
        for view in filter(None, (hit.view for hit in hits)):
            assert np.linalg.norm([view.direction, view.up], axis=1) == pytest.approx(1, abs=1e-4)


def test_a_model_finds_itself_by_signature_and_by_file(method, built):
    index = built(method)
    assert all(index.search(model)[0].id == model.id for model in index)
    assert_same(index.search(index["spike.off"].path), index.search(index["spike.off"]))


def test_thumbnails_are_pictures(method, built):
    picture = Image.open(io.BytesIO(built(method).thumbnail("spike.off")))
    assert picture.format == "WEBP" and np.asarray(picture).std() > 0


def test_scores_do_not_depend_on_batching(method, built, tmp_path):
    whole, models = built(method), stored(built(method))
    pieces = rebuilt(tmp_path, built(method), models[:1], models[1:4], models[4:])
    assert pieces.info().segments == 3
    for query in queries(whole):
        assert_same(pieces.search(query), whole.search(query))


@pytest.mark.parametrize("removed", [1, 3])  # One stays as a dead row; three have the segment rewritten.
def test_removed_models_leave_no_trace(method, built, tmp_path, removed):
    models = stored(built(method))
    after = rebuilt(tmp_path / "after", built(method), models)
    after.remove([record.id for record, _ in models[:removed]])
    never = rebuilt(tmp_path / "never", built(method), models[removed:])
    for query in queries(never):
        assert_same(after.search(query), never.search(query))


def test_of_equal_models_the_earlier_leads(method, built, tmp_path):
    record, description = stored(built(method))[-1]
    twins = [(record._replace(id=id), description) for id in ("spike.off", "b", "c", "a")]
    index = rebuilt(tmp_path, built(method), twins[:2], twins[2:])
    for query in queries(index):
        assert [hit.id for hit in index.search(query, k=3)] == ["spike.off", "b", "c"]


def test_filters_are_obeyed(method, built):
    index = built(method)
    boxes = index["boxes/rod.off"].path.parent
    for query in queries(index):
        hits = index.search(query, folder=boxes, exclude="boxes/rod.off")
        assert {hit.id for hit in hits} == {"boxes/cube.off", "boxes/brick.off"}
        assert [hit.id for hit in index.search(query, k=1, ids=["shard.off"])] == ["shard.off"]
        assert index.search(query, ids=[]) == []


def test_an_index_of_one_model_or_none(method, built, tmp_path):
    index = rebuilt(tmp_path, built(method), stored(built(method))[-1:])
    for query in queries(built(method)):
        (hit,) = index.search(query)
        assert np.isfinite(hit.score)
    sketch = queries(index)[0]
    index.remove("spike.off")
    assert index.search(sketch) == []


def test_threads_get_the_answers_of_one(method, built):
    many = queries(built(method)) * 8
    index = Index.open(built(method).path)  # With nothing cached.
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(index.search, many)) == index.search_many(many) == list(map(index.search, many))


def test_a_3d_sketch_is_indexed_and_found_or_refused(method, built, tmp_path):
    index = Index.open(shutil.copytree(built(method).path, tmp_path / "index"))
    sketch = Sketch3D.from_strokes([TRIANGLE])
    report = index.add(sketch, id="drawn")
    if takes(index, "sketch3d"):
        assert report.added == 1 and index.search(sketch)[0].id == "drawn"
    else:
        assert "3D sketches" in report.failures[0].cause


def test_a_2d_query_imports_nothing_heavy(method, built, tmp_path):
    sketch = Sketch.from_strokes([TRIANGLE[:4, :2]])
    if not takes(built(method), "sketch"):
        pytest.skip("the method takes no 2D sketches")
    sketch.save(tmp_path / "sketch.png")
    code = "sbsr.Index.open(sys.argv[1]).search(sys.argv[2], route='instant'); print(*sys.modules)"
    with toy.script(code, built(method).path, tmp_path / "sketch.png") as process:
        modules = process.communicate()[0].split()
    assert "sbsr.search" in modules and not set(HEAVY) & set(modules)
