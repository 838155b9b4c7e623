import json
import random
import shutil
import sys
import threading
from pathlib import Path

import pytest

from sbsr import Index, StoreError
from sbsr.methods import build_method
from sbsr.store import snapshot
from sbsr.store.manifest import read_manifest
from sbsr.store.writer import writing
from tests import toy


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_random_changes_match_a_dictionary_in_order(index):
    generator, expected = random.Random(0), {}
    for _ in range(60):
        with writing(index.path, build_method) as writer:
            for _ in range(generator.choice([1, 1, 3, 50])):
                id = str(generator.randrange(150))
                expected.pop(id, None)
                if generator.random() < 0.3:
                    writer.delete(id)
                else:
                    expected[id] = generator.randrange(1, 999)
                    writer.put(*toy.model(expected[id], id))
                if generator.random() < 0.05:
                    writer.commit()
        index.refresh()
        assert list(toy.lengths(index).items()) == list(expected.items())
        assert all(segment.records.rows <= toy.Toy.segment_rows for segment in writer.snapshot.segments)
    index.verify()


def test_adding_does_not_rewrite_old_models(index):
    toy.put(index, range(1, 20))
    before = contents(index.path)
    del before["manifest"]
    toy.put(index, [20], [21])
    assert before.items() <= contents(index.path).items()


def test_segments_merge_and_removed_space_comes_back(index):
    empty = index.info().bytes
    toy.put(index, *([length] for length in range(1, 65)))
    full = index.info()
    assert full.segments < 12
    index.remove([str(length) for length in range(1, 65) if length % 8])
    assert index.info().bytes < full.bytes / 2
    index.remove([model.id for model in index])
    if sys.platform == "win32":  # It keeps the files that were mapped until the next write.
        toy.put(index, [])
    assert index.info().bytes == empty == sum(map(len, contents(index.path).values()))


def test_an_error_in_the_block_commits_nothing(index):
    with pytest.raises(ZeroDivisionError), writing(index.path, build_method) as writer:
        writer.put(*toy.model(1))
        raise ZeroDivisionError
    assert not index.refresh()


def test_a_commit_waits_for_windows_to_let_go_of_the_manifest(index, monkeypatch):
    def in_use(*_):
        monkeypatch.setattr(Path, "replace", replace)
        raise PermissionError(13, "Access is denied")

    replace = Path.replace
    monkeypatch.setattr(Path, "replace", in_use)
    toy.put(index, [1])
    assert len(index) == 1 and Path.replace is replace


def test_a_second_writer_is_told_and_readers_go_on(index):
    toy.put(index, [1, 2])
    with writing(index.path, build_method):
        with pytest.raises(StoreError, match="another writer"):
            index.remove("1")
        with toy.script(
            "i = sbsr.Index.open(sys.argv[1]); print(len(i)); i.remove('1')", index.path
        ) as other:
            out, err = other.communicate()
    assert out == "2\n" and "another writer" in err
    index.remove("1")


def test_a_reader_keeps_its_snapshot_after_the_files_are_deleted(index):
    toy.put(index, [1, 2])
    with Index.open(index.path) as other:
        other.remove(["1", "2"])
    assert [hit.id for hit in index.search(index["2"])] == ["2", "1"]
    assert index.refresh() and len(index) == 0


def test_opening_retries_when_a_commit_deletes_its_files(index, monkeypatch):
    toy.put(index, [1])
    stale = [read_manifest(index.path)]
    index.remove("1")
    toy.put(index, [2])
    monkeypatch.setattr(snapshot, "read_manifest", lambda *at: stale.pop() if stale else read_manifest(*at))
    assert toy.lengths(Index.open(index.path)) == {"2": 2}


def test_readers_see_whole_commits_during_a_write(index):
    toy.put(index, [1, 2])
    writer = threading.Thread(target=toy.put, args=[index, *([n, n + 1] for n in range(3, 80, 2))])
    writer.start()
    while writer.is_alive():
        index.refresh()
        for reader in (index, Index.open(index.path)):
            found = [int(hit.id) for hit in reader.search(reader["1"], k=99)]
            assert found == list(range(1, len(found) + 1)) and len(found) % 2 == 0
    assert len(index) == 80


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot delete an index that is open")
def test_refresh_notices_another_index_in_the_same_place(index):
    shutil.rmtree(index.path)
    Index.create(index.path, toy.Toy.shipped(signals="new"))
    assert index.refresh() and index.info().recipe == {"signals": "new"}


@pytest.mark.parametrize("name", ["notes.txt", "manifest", "0123456789abcdef.segment"])
def test_a_folder_that_is_not_an_index_is_never_touched(index, models, name):
    (models / name).write_text("mine")
    for attempt in (
        Index.open,
        lambda path: Index.create(path, "toy"),
        lambda path: writing(path, build_method).__enter__(),
    ):
        for path in (models, models / name):
            with pytest.raises(StoreError, match="not an sbsr index"):
                attempt(path)
    assert contents(models) == {name: b"mine"}


def test_an_index_is_never_overwritten(index):
    with pytest.raises(StoreError, match="already an index"):
        Index.create(index.path, "toy")


def test_a_creation_that_was_cut_short_can_be_repeated(index):
    index.close()
    (index.path / "manifest").rename(index.path / "manifest.draft")
    assert len(Index.create(index.path, "toy")) == 0
    assert len(list(index.path.glob("*.assets"))) == 1


def test_foreign_files_in_an_index_are_kept(index):
    (index.path / "notes.segment").write_text("mine")
    toy.put(index, [1])
    assert (index.path / "notes.segment").exists()


def test_the_manifest_is_json_after_its_first_line(index):
    title, body = read_manifest(index.path).split(b"\n", 1)
    assert title.startswith(b"sbsr-index 5 ") and json.loads(body)["method"] == "toy"


def test_any_number_of_signatures_survives_flushes_commits_and_merges(index):
    generator, expected = random.Random(1), {}
    for _ in range(25):
        with writing(index.path, build_method) as writer:
            for _ in range(generator.choice([1, 3, 30])):
                id = str(generator.randrange(60))
                expected.pop(id, None)
                if generator.random() < 0.2:
                    writer.delete(id)
                    continue
                expected[id] = generator.sample(range(1, 999), generator.choice([0, 1, 1, 2, 3]))
                record, entry = toy.model(1, id)
                signatures = tuple(toy.model(length)[1].signatures[0] for length in expected[id])
                writer.put(record, entry._replace(signatures=signatures))
                if generator.random() < 0.1:
                    generator.choice([writer.flush, writer.commit])()
        last = writer.snapshot
        stored = [(r.id, [int(s["size"][0]) for s in last.model(r.id)[1].signatures]) for r in last.records()]
        assert stored == list(expected.items())
        assert all(segment.loads.sum() <= toy.Toy.segment_rows for segment in last.segments)
    index.refresh()
    query = next(id for id, lengths in expected.items() if len(lengths) == 1)
    distances = {id: min(abs(n - expected[query][0]) for n in each) for id, each in expected.items() if each}
    assert {hit.id: round(-9 * hit.score) for hit in index.search(index[query], k=99)} == distances
