"""Words, facts, copies and listing, which belong to the index and so to every method."""

import logging
import os
import pickle

import numpy as np
import pytest
import trimesh

from sbsr import Folder, Index, Sketch, UsageError
from sbsr.methods import build_method
from sbsr.store.writer import writing
from tests import toy

LIBRARY = {
    "printer/motor_mount.off": 40,
    "printer/y-motor.off": 80,
    "printer/old/lid.off": 50,
    "toys/lid 10.off": 20,
    "toys/lid 9.off": 21,
    "toys/brick.off": 40,
}


def ids(models):
    return [model.id for model in models]


def drawn(length):
    """The toy method finds boxes as long as a sketch is wide."""
    pixels = np.full((9, length), 255, np.uint8)
    pixels[4] = 0
    return Sketch(pixels)


@pytest.fixture
def library(index, models):
    index.add(toy.write_boxes(models, LIBRARY))
    return index


def test_words_find_files_and_folders_but_nothing_above_the_library(library, tmp_path):
    assert ids(library.search(text="Motor Mount")) == ["printer/motor_mount.off", "printer/y-motor.off"]
    assert library.search(text="old lid")[0].id == "printer/old/lid.off"
    assert len(library.search(text="toy")) == 3 and len(library.search(text="models")) == len(LIBRARY)
    assert library.search(text=tmp_path.parent.name.partition("-")[0]) == library.search(text="asdfgh") == []
    assert library.search(text="brick")[0].confidence == pytest.approx(1)


def test_words_narrow_and_the_drawing_orders(library):
    plain = library.search(drawn(70))
    for length, first in (70, "printer/y-motor.off"), (45, "printer/motor_mount.off"):
        hits = library.search(drawn(length), text="motors")
        assert hits[0].id == first and "motor" in hits[1].id and len(hits) == len(LIBRARY)
        assert ids(hits[2:]) == [id for id in ids(library.search(drawn(length))) if "motor" not in id]
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert all(library.search(drawn(70), text=text) == plain for text in ("asdfgh", "lip", "the", "!"))


def test_names_and_tags_reach_no_score_without_text(library, models, tmp_path):
    other = Index.create(tmp_path / "other", toy.Toy.shipped())
    lengths = [toy.lengths(library)[model.id] for model in library]
    other.add(
        toy.write_boxes(tmp_path / "x", {f"{n}.off": length for n, length in enumerate(lengths)}),
        tags=["lid"],
    )
    for query in drawn(44), models / "toys/lid 9.off":
        assert [hit.score for hit in library.search(query)] == [hit.score for hit in other.search(query)]


def test_a_moved_file_goes_by_its_new_name(library, models):
    (models / "toys/brick.off").rename(models / "printer/old/doorstop.off")
    library.sync(models)
    (hit,) = library.search(text="doorstop")
    assert (hit.id, hit.name) == ("toys/brick.off", "printer/old/doorstop.off")
    assert library.search(text="brick") == [] and hit.id in ids(library.models(folder="printer/old"))


def test_tags_are_words_and_filters(library, models):
    library.add(models / "toys", tags=["PETG", "gift"])
    assert library["toys/brick.off"].tags == ("PETG", "gift")
    assert len(library.search(text="petg")) == len(library.models(tags="petg")) == 3
    assert len(library.search(drawn(9), tags=["gift", "petg"])) == 3 and not library.models(
        tags=["gift", "abs"]
    )


def test_sizes_are_in_millimetres_where_the_format_has_a_unit(index, models):
    box = trimesh.creation.box([0.02, 0.3, 0.1])
    box.export(models / "metres.glb")
    box.export(models / "bare.stl")
    index.add(models)
    facts = {model.id: (model.size, model.unit, model.triangles, model.size_label) for model in index}
    assert facts["metres.glb"] == ((20, 300, 100), "mm", 12, "20 \u00d7 300 \u00d7 100 mm")
    assert facts["bare.stl"][:3] == ((0.02, 0.3, 0.1), None, 12)
    assert ids(index.models(size=(300, 300))) == ["metres.glb"]
    assert "metres.glb" in ids(index.models(fits=(300, 20, 100)))
    assert (
        ids(index.models(fits=(300, 19, 300))) == ids(index.search(drawn(9), size=(None, 1))) == ["bare.stl"]
    )


@pytest.mark.parametrize(
    "options",
    [
        {"size": 30},
        {"size": (60, 30)},
        {"size": "30-60"},
        {"size": (np.nan, 1)},
        {"fits": (1, 2)},
        {"fits": "123"},
        {"tags": [1]},
        {"folder": 7},
        {"order": "colour"},
    ],
)
def test_filters_that_make_no_sense_are_refused(index, options):
    with pytest.raises(UsageError):
        index.models(**options)


def test_a_model_of_unknown_size_is_not_dropped_in_silence(library, caplog):
    toy.put(library, [500])
    with caplog.at_level(logging.WARNING, "sbsr"):
        assert ids(library.models(size=(45, 60))) == ["500", "printer/old/lid.off"]
    assert "no size yet" in caplog.text


def test_a_folder_is_a_path_or_a_prefix_of_ids(library, models, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(models)
    monkeypatch.chdir(tmp_path)
    for folder in models / "printer", "models/printer", "link/printer", "printer", "printer/", "./printer":
        assert len(library.search(drawn(9), folder=folder)) == 3, folder
    assert len(library.models(folder=["printer/old", models / "toys"])) == 4
    assert not library.models(folder="print") and not library.models(folder=[])
    assert library.folders() == [Folder("printer", 3), Folder("toys", 3)]
    assert library.folders("printer") == [Folder("printer/old", 1)]


def test_grouping_folds_copies_and_still_fills_k(library, models):
    library.add(toy.write_boxes(models, {f"spare/{n}.off": 40 for n in range(30)}))
    first, second = library.search(drawn(40), k=2, group=True)
    assert (first.id, len(first.copies), second.id, second.copies) == (
        "printer/motor_mount.off",
        31,
        "printer/old/lid.off",
        (),
    )
    assert library.search(drawn(40), k=1)[0].copies == ()
    (hit,) = library.search(drawn(40), k=1, group=True, folder=["toys", "printer"])
    assert ids(hit.copies) == ["toys/brick.off"]
    listed = library.models(group=True)
    assert len(listed) == 5 and sum(1 + len(model.copies) for model in listed) == len(library)


def test_listing_by_name_size_and_date(library, models):
    assert ids(library.models(folder="toys")) == ["toys/brick.off", "toys/lid 9.off", "toys/lid 10.off"]
    library.remove("toys/brick.off")
    assert [model.size[0] for model in library.models(order="size")] == [80, 50, 40, 21, 20]
    os.utime(models / "toys/lid 9.off", (0, 2**31 - 1))
    os.utime(models / "printer/y-motor.off", (0, 1))
    library.sync(models)
    by_date = library.models(order="date")
    assert (by_date[0].id, by_date[-1].id, len(by_date[1:3])) == ("toys/lid 9.off", "printer/y-motor.off", 2)


def test_a_model_with_several_signatures_is_one_hit_by_its_best(index):
    record, entry = toy.model(10)
    with writing(index.path, build_method) as writer:
        writer.put(record, entry._replace(signatures=entry.signatures + toy.model(90)[1].signatures))
        writer.put(*toy.model(80))
        writer.put(record._replace(id="waiting"), entry._replace(signatures=()))
    index.refresh()
    assert [(hit.id, hit.score) for hit in index.search(drawn(90), k=1)] == [("10", 0)]
    assert ids(index.search(drawn(12))) == ids(index.search(index["10"])) == ["10", "80"]
    assert index.search(index["10"])[1].score == index.search(drawn(90))[1].score
    assert ids(index.search(text="waiting")) == ["waiting"]


def test_a_model_whose_file_has_gone_is_marked(library, models):
    (models / "toys/brick.off").unlink()
    assert (
        ids(library.missing())
        == [hit.id for hit in library.search(drawn(9)) if hit.missing]
        == ["toys/brick.off"]
    )
    assert library["toys/brick.off"].to_json()["missing"] is True


def test_one_bad_query_need_not_stop_the_others(library, tmp_path):
    errors, queries = {}, [drawn(80), tmp_path / "none.png", 7, drawn(20)]
    answers = library.search_many(queries, k=1, on_error=errors.__setitem__)
    assert list(map(ids, answers)) == [["printer/y-motor.off"], [], [], ["toys/lid 10.off"]]
    assert list(errors) == [1, 2] and "none.png" in str(errors[1])
    with pytest.raises(UsageError, match="the route"):
        library.search_many(queries, route="quick", on_error=errors.__setitem__)


def test_an_index_pickles_as_its_path(library):
    data = pickle.dumps(library)
    assert len(data) < 300 + len(str(library.path)) and list(pickle.loads(data)) == list(library)
