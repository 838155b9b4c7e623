import errno
import itertools
import os
import random
import shutil
import sys
import time

import pytest

from sbsr import Index, StoreError
from sbsr.methods import build_method
from sbsr.store.writer import writing
from tests import toy

BEFORE = {str(length): length for length in range(1, 8)}
AFTER = {"2": 2, "3": 33, "4": 4, "5": 5, "6": 6, "7": 7} | {str(length): length for length in range(8, 50)}


def change(folder):
    """One commit that deletes, replaces and adds, followed by merges."""
    with writing(folder, build_method) as writer:
        writer.delete("1")
        writer.put(*toy.model(33, "3"))
        for length in range(8, 50):
            writer.put(*toy.model(length))


def at_each_disk_step(patch, action):
    for name in ("fsync", "replace", "unlink"):
        step = getattr(os, name)
        patch.setattr(os, name, lambda *args, step=step, **options: (action(), step(*args, **options))[1])


def state(folder):
    with Index.open(folder) as index:
        index.verify()
        return toy.lengths(index)


def has_no_litter(folder):
    return Index.open(folder).info().bytes == sum(path.stat().st_size for path in folder.iterdir())


def test_a_crash_at_any_step_leaves_the_old_commit_or_the_new(index, tmp_path, monkeypatch):
    toy.put(index, [1, 2, 3], [4], [5, 6, 7])
    wrecks = []
    with monkeypatch.context() as patch:
        at_each_disk_step(
            patch, lambda: wrecks.append(shutil.copytree(index.path, tmp_path / f"{len(wrecks)}"))
        )
        change(index.path)
    states = [state(wreck) for wreck in wrecks]
    assert [key for key, _ in itertools.groupby(states)] == [BEFORE, AFTER]
    for wreck in wrecks:
        change(wreck)
        assert state(wreck) == AFTER and has_no_litter(wreck)


def test_a_disk_that_fills_at_any_step_loses_nothing(index, tmp_path, monkeypatch):
    toy.put(index, [1, 2, 3], [4], [5, 6, 7])
    endings, fsync = set(), os.fsync
    for room in range(20):
        folder, steps = shutil.copytree(index.path, tmp_path / f"{room}"), itertools.count()

        def fill(descriptor, room=room, steps=steps):
            if next(steps) >= room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            fsync(descriptor)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fill)
            try:
                change(folder)
                endings.add("done")
                assert state(folder) == AFTER
            except StoreError as error:
                endings.add("full")
                assert "No space left" in str(error) and state(folder) in (BEFORE, AFTER)
        assert (
            has_no_litter(folder) or sys.platform == "win32"
        )  # There, mapped files wait for the next write.
        change(folder)
        assert state(folder) == AFTER
    assert endings == {"done", "full"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_writes_that_the_system_cuts_short_are_reported_and_resumed(index, models):
    toy.put(index, [100])
    toy.write_boxes(models, range(1, 30))
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        sbsr.Index.open(sys.argv[1]).add(sys.argv[2])
    """
    with toy.script(code, index.path, models) as writer:
        assert "StoreError" in writer.communicate()[1].splitlines()[-1]
    assert state(index.path) == {"100": 100} and has_no_litter(index.path)
    assert index.add(models).added == 29


@pytest.mark.parametrize("kills", [3, pytest.param(200, marks=pytest.mark.slow)])
def test_random_kills_lose_nothing(index, models, kills):
    """Files come, change, move and go, and each `sync` is killed while it holds the lock."""
    code = """
        from sbsr.indexing import updating
        from sbsr.store.writer import Writer
        updating.COMMIT_SECONDS = 0
        publish = Writer._publish
        Writer._publish = lambda *args: (publish(*args), print("committed", flush=True))
        sbsr.Index.open(sys.argv[1]).sync(sys.argv[2])
        print("finished", flush=True)
    """
    generator, fresh, files, landed = random.Random(0), itertools.count(1), {}, 0
    while landed < kills:
        for _ in range(max(0, len(files) - 60)):
            (models / (name := generator.choice(sorted(files)))).unlink()
            del files[name]
        for name in generator.sample(sorted(files), min(len(files), 3)):
            files[f"moved-{name}"] = files.pop(name)
            (models / name).rename(models / f"moved-{name}")
        news = {f"{length}.off": length for length in itertools.islice(fresh, 12)}
        news |= {name: next(fresh) for name in generator.sample(sorted(files), min(len(files), 3))}
        files |= news
        toy.write_boxes(models, news)
        kept = set(state(index.path).values()) & set(files.values())
        with toy.script(code, index.path, models) as writer:
            for _ in range(generator.randrange(1, 14)):
                writer.stdout.readline()
            index.refresh()
            time.sleep(generator.uniform(0, 0.01))
            writer.kill()
            out, err = writer.stdout.read(), writer.stderr.read()
        assert err == ""
        landed += "finished" not in out
        committed, found = toy.lengths(index), state(index.path)
        assert kept <= set(found.values())
        for id, length in committed.items():
            assert found[id] in (length, files[index[id].path.name])
    index.sync(models)
    assert {model.path.name: toy.lengths(index)[model.id] for model in index} == files
    assert has_no_litter(index.path)
