"""Whatever happens to a library, a sync must equal a fresh index of it, with the ids kept."""

import itertools
import os
import random
import shutil
import sys
import threading
from collections import Counter

import pytest

from sbsr import Index, Report
from sbsr.indexing import tasks
from tests import toy

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
TRASH = ["$RECYCLE.BIN/S-1", ".Trash-1000/files", "#recycle"]


class Library:
    """Random changes to a folder. Every box has its own length, except in copies."""

    def __init__(self, home, seed):
        self.home, self.random, self.numbers = home, random.Random(seed), itertools.count(1)
        self.root = toy.write_boxes(home / "root", {"anchor.off": 8999})  # Without any, it seems unplugged.
        self.link = home / "current"
        self.link.symlink_to(self.root)
        self.by_link = self.random.random() < 0.3

    def change(self):
        changes = [self.create] * 3 + [self.pack, self.edit, self.move, self.move, self.delete, self.trash]
        changes += [self.copy, self.swap, self.touch, self.link_out, self.unlink, self.move_folder]
        changes += [self.rename_root, self.ignore, self.litter, self.repack]
        self.random.choice(changes)()

    def files(self, suffix=""):
        walked = os.walk(self.root, followlinks=False)
        found = [f"{folder}/{name}" for folder, _, names in walked for name in names if name[0].isdigit()]
        return sorted(self.root / f for f in found if f.endswith(suffix) and not any(t in f for t in TRASH))

    def pick(self, suffix=""):
        return self.random.choice(files) if (files := self.files(suffix)) else None

    def fresh(self, suffix):
        folder = self.root / self.random.choice(["", "a", "a/deep", "b"])
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{next(self.numbers)}{suffix}"

    def create(self):
        self.fresh(".off").write_text(toy.box(next(self.numbers)))

    def pack(self, path=None):
        names = self.random.sample(["a.off", "b.off", "in/c.off", "d.off"], self.random.randrange(5))
        members = {name: next(self.numbers) for name in names} | {"notes.txt": 1}
        members |= {f"bad {next(self.numbers)}.off": None} if self.random.random() < 0.3 else {}
        toy.write_zip(path or self.fresh(".zip"), members)

    def repack(self):
        if path := self.pick(".zip"):
            self.pack(path)

    def edit(self):
        if path := self.pick(".off"):
            status = path.stat()
            path.write_text(toy.box(next(self.numbers)))
            if self.random.random() < 0.5:
                os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def move(self):
        if path := self.pick():
            path.rename(self.fresh(path.suffix))

    def move_folder(self):
        if (folder := self.root / self.random.choice("ab")).exists():
            folder.rename(self.root / f"folder {next(self.numbers)}")

    def delete(self):
        if path := self.pick():
            path.unlink()

    def trash(self):
        if path := self.pick():
            (folder := self.root / self.random.choice(TRASH)).mkdir(parents=True, exist_ok=True)
            path.rename(folder / path.name)

    def copy(self):
        if path := self.pick():
            shutil.copy2(path, self.fresh(path.suffix))

    def swap(self):
        one, other = self.pick(".off"), self.pick(".off")
        if one != other:
            for path in (one, other):
                os.utime(path, (1e9, 1e9))
            spare = one.rename(self.home / "spare")
            other.rename(one)
            spare.rename(other)

    def touch(self):
        if path := self.pick():
            os.utime(path, (1e9, 1e9))

    def link_out(self):
        number = next(self.numbers)
        outside = toy.write_boxes(self.home / f"outside {number}", [number])
        (self.root / f"link {number}").symlink_to(self.random.choice([outside, outside, "."]))
        if self.random.random() < 0.5:
            (self.root / f"also {number}").symlink_to(outside)

    def unlink(self):
        if links := sorted(path for path in self.root.iterdir() if path.is_symlink()):
            self.random.choice(links).unlink()

    def rename_root(self):
        self.root = self.root.rename(self.home / f"root {next(self.numbers)}")
        self.link.unlink()
        self.link.symlink_to(self.root)

    def ignore(self):
        (self.root / ".sbsrignore").write_text(self.random.choice(["", "deep/\n", "*.zip\n!/b/*\n"]))

    def litter(self):
        suffix, text = self.random.choice([(".blend", "B"), (".obj", "\x7fELF\0\0"), (".csv", "a,b\nc,d")])
        self.fresh("").with_name(f"litter {next(self.numbers)}{suffix}").write_text(text)


def view(index):
    lengths = toy.lengths(index)
    return {(m.path, m.member): (lengths[m.id], m.name, m.size, m.triangles) for m in index}


def ids(index):
    lengths = toy.lengths(index)
    return {(model.path, model.member): (model.id, lengths[model.id]) for model in index}


def interrupt(index, source, generator):
    """Cancel after so many looks at the event, or press Ctrl-C at so many files."""
    left = generator.randrange(60)

    class Countdown(threading.Event):
        def is_set(self):
            nonlocal left
            left -= 1
            return left < 0

    def press(done, total):
        if done > left % 4:
            raise KeyboardInterrupt

    try:
        index.sync(source, **generator.choice([{"cancel": Countdown()}, {"progress": press}]))
    except KeyboardInterrupt:
        index.verify()


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 60))]
)
def test_a_sync_equals_a_fresh_index_and_keeps_ids(index, tmp_path, described, monkeypatch, seed):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setattr(tasks, "COMMIT_SECONDS", seed % 2 * 5)
    library = Library(tmp_path, seed)
    for step in range(25):
        before, old_root = ids(index), library.root
        for _ in range(library.random.choice([1, 1, 2, 6])):
            library.change()
        source = library.link if library.by_link else library.root
        if library.random.random() < 0.3:
            interrupt(index, source, library.random)
        elif step and (library.by_link or library.root == old_root) and library.random.random() < 0.5:
            source = None if index.roots() else source
        report = index.sync(source)

        fresh = Index.create(tmp_path / f"fresh {step}", "toy")
        expected = fresh.sync(library.root)
        assert view(index) == view(fresh)
        assert (report.failures, report.skipped) == (expected.failures, expected.skipped)
        assert list(index.roots()) == [library.root]

        after = ids(index)
        unique = [
            {length for length, n in Counter(length for _, length in each.values()).items() if n == 1}
            for each in (before, after)
        ]
        id_of, paths = {length: id for id, length in after.values()}, {path for path, _ in after}
        was_at = {length: path for (path, _), (_, length) in before.items()}
        now_at = {length: path for (path, _), (_, length) in after.items()}
        old_paths = {library.root / path.relative_to(old_root) for path, _ in before}
        for (path, member), (id, length) in before.items():
            carried = library.root / path.relative_to(old_root)
            if library.root == old_root and (path, member) in after:
                assert after[path, member][0] == id  # It has stayed, edited or not.
            elif length in unique[0] & unique[1] and carried not in paths and now_at[length] not in old_paths:
                assert id_of[length] == id, (was_at[length], now_at[length])  # It has moved.
            elif length in unique[0] & unique[1] and now_at[length] == carried:
                assert id_of[length] == id

        commit = index.info().commit
        described.clear()
        assert index.sync() == Report(
            unchanged=len(index), failures=report.failures, skipped=report.skipped, cures=report.cures
        )
        assert index.info().commit == commit and not described
