"""The work that the server does while it answers: scans of a folder, and the search for duplicates."""

import threading

import pytest

from sbsr import StoreError
from tests import toy
from tests.indexes import index  # noqa: F401

pytest.importorskip("fastapi")
from sbsr.pad import duplicates, scanning


def test_a_scanner_follows_its_folder_and_outlasts_its_absence(index, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr(scanning, "LEAST_PAUSE", 0.05)
    monkeypatch.setattr(scanning, "IDLE_SHARE", 1)
    folder = toy.write_boxes(tmp_path / "own", [1, 2])
    (folder / "bad.off").write_text("OFF")
    (folder / "robot.blend").write_text("BLENDER")
    scanner = scanning.Scanner(index, folder)
    with scanner.running():
        toy.until(lambda: scanner.state.progress is None)
        assert (len(index), scanner.state.unread) == (2, 2)
        assert [line.partition(":")[0] for line in scanner.state.examples] == [".blend (1)", "bad.off"]
        for name in "bad.off", "robot.blend":
            (folder / name).unlink()
        toy.until(lambda: not scanner.state.unread)

        folder.rename(tmp_path / "unplugged")
        toy.until(lambda: scanner.state.problem or scanner.state.unread)
        assert len(index) == 2
        toy.write_boxes(tmp_path / "unplugged", [3]).rename(folder)
        toy.until(lambda: len(index) == 3 and not scanner.state.problem)


def test_duplicates_are_sought_in_the_background_once_a_commit(index, monkeypatch):  # noqa: F811
    calls, go = [], threading.Event()

    def find(progress):
        calls.append(len(index))
        progress(3, 10)
        assert go.wait(60)
        if len(calls) == 2:
            raise StoreError("it is damaged")
        return []

    monkeypatch.setattr(index, "duplicates", find)
    finder = duplicates.Duplicates(index)
    toy.until(lambda: finder.groups(0, 10).progress.done == 3)
    go.set()
    toy.until(lambda: finder.groups(0, 10).progress is None)
    assert finder.groups(0, 10).progress is None and calls == [0]

    toy.put(index, [1])
    with pytest.raises(StoreError):
        toy.until(lambda: finder.groups(0, 10).progress is None)
    toy.until(lambda: finder.groups(0, 10).progress is None)
    assert calls == [0, 1, 1]
