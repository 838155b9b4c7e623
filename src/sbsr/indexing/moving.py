"""Following moved files by their content, and renamed roots by their files."""

# Paths are strings here, as in records: pathlib is ten times slower.
# ruff: noqa: PTH119
import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from sbsr.indexing.fingerprints import is_gone, looks_unchanged, take_stamp
from sbsr.indexing.roots import lineage
from sbsr.indexing.surveying import Survey
from sbsr.inputs.meshes import FileEntry
from sbsr.store.records import Record
from sbsr.store.relocation import is_under
from sbsr.store.stamps import Stamp

_LIKENESSES: tuple[Callable[[str, Stamp], Hashable], ...] = (
    lambda path, stamp: (stamp.inode, stamp.mtime_ns) if stamp.inode else path,
    lambda path, stamp: tuple(path.rsplit(os.sep, 2)[-2:]),
    lambda path, stamp: os.path.basename(path),
    lambda path, stamp: None,
)
"""Of several gone files with a new file's content, it came from the first that one of these agrees on."""


class _Move(NamedTuple):
    old: str
    new: str
    stamp: Stamp


def follow_moves(survey: Survey) -> set[str]:
    """Bring the survey and its inventory and roots up to date. Returns the new paths of moved files."""
    return _Mover(survey).run()


def restamped(record: Record, stamp: Stamp) -> Record:
    """The record with its file's present state, if that is the content which the record was made from."""
    assert record.stamp
    same = record.stamp.digest == stamp.digest
    return record._replace(stamp=stamp._replace(absent=record.stamp.absent)) if same else record


class _Mover:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.inventory, self.roots = survey, survey.inventory, survey.roots
        self._is_vacant = cache(_is_vacant)
        self._moved: set[str] = set()

    def run(self) -> set[str]:
        survey = self.survey
        new = [found.file for path, found in survey.found.items() if path not in self.inventory]
        doubts = self._gone_files({file.size for file in new})
        groups: defaultdict[str | None, list[_Move]] = defaultdict(list)
        for move in self._match(new, sorted(doubts, key=lambda path: (bool(doubts[path]), path))):
            groups[doubts[move.old]].append(move)
        # Nothing is checked from here on, so a cancellation cannot leave a root half moved.
        renames = self._renames_by_inode()
        for folder, moves in groups.items():
            if folder:
                # A few copies of an unplugged disk's files are only copies.
                total = len(self.inventory.under(folder))
                moves = moves if 2 * len(moves) > total else list(filter(self._is_same_file, moves))
                if renamed := self._rename_by_files(folder, moves, total):
                    renames.setdefault(folder, renamed)
            for move in moves:
                self._move(*move)
        for old, renamed in (renames | self.roots.repointed).items():
            self._carry_the_rest(old, renamed)
        return self._moved

    def _gone_files(self, sizes: set[int]) -> dict[str, str | None]:
        """The indexed files of these sizes that have gone, each with its folder if that may be unplugged."""
        survey, gone = self.survey, dict[str, str | None]()
        for path in self.inventory.with_size(sizes):
            survey.check()
            if path in survey.missing:
                gone[path] = None
            elif path not in survey.settled and path not in survey.found and is_gone(path):
                base = survey.held.get(path) or self._base(path)
                mounted = survey.volumes.is_mounted(self.inventory.stamp(path).volume)
                gone[path] = base if path in survey.held or self._is_vacant(base) or not mounted else None
        return gone

    def _base(self, path: str) -> str:
        """The folder that was scanned for it, even if the index is too old to remember roots."""
        record = self.inventory.records(path)[0]
        depth = record.depth or record.id.removesuffix(f"/{record.member}").count("/") + 1
        return self.roots.outermost(path) or [*lineage(path)][: depth + 1][-1]

    def _match(self, new: list[FileEntry], gone: list[str]) -> Iterator[_Move]:
        stamps = {path: self.inventory.stamp(path) for path in gone}
        by_state = {stamp.state: stamp for stamp in stamps.values() if stamp.inode}
        companions = defaultdict[int, set[tuple[str, ...]]](set)  # That a digest may have to cover.
        for stamp in stamps.values():
            companions[stamp.size].add(stamp.companion_names)
        digests = {stamp.digest for stamp in stamps.values()}
        arrivals = {}
        for file in new:
            candidates = self._stamps(file, by_state.get(file.state), companions.get(file.size, set()))
            if arrival := next((each for each in candidates if each.digest in digests), None):
                arrivals[file.path] = arrival
        for likeness in _LIKENESSES:
            waiting = defaultdict[Hashable, deque[str]](deque)
            for path, stamp in stamps.items():
                waiting[stamp.digest, likeness(path, stamp)].append(path)
            for path, stamp in list(arrivals.items()):
                if olds := waiting.get((stamp.digest, likeness(path, stamp))):
                    del stamps[olds[0]], arrivals[path]
                    yield _Move(olds.popleft(), path, stamp)

    def _stamps(
        self, file: FileEntry, own: Stamp | None, companions: set[tuple[str, ...]]
    ) -> Iterator[Stamp]:
        survey = self.survey
        if own and looks_unchanged(file, own):  # Only a folder above it was renamed, so it need not be read.
            yield own._replace(volume=survey.volumes.holding(file.path))
        for names in companions:
            with suppress(OSError):  # Its job will say what is wrong.
                yield take_stamp(file, names, survey.volumes.holding(file.path), survey.check)

    def _is_same_file(self, move: _Move) -> bool:
        return self.inventory.stamp(move.old).inode in (0, move.stamp.inode)

    def _renames_by_inode(self) -> dict[str, str]:
        """Inodes are reused, so a file must have come along too."""
        survey, renames = self.survey, {}
        for root in self.roots.by_path.values():
            new = survey.folders.get(root.inode) if root.inode else None
            if not new or new == root.path or not self._has_left(root.path):
                continue
            if any(new + path[len(root.path) :] in survey.found for path in self.inventory.under(root.path)):
                renames[root.path] = new
        return renames

    def _rename_by_files(self, folder: str, moves: list[_Move], total: int) -> str | None:
        """Where half of a folder's files, or more, now lie under their old names."""
        tails = ((move.new, move.old[len(folder) :]) for move in moves)
        places = Counter(new.removesuffix(tail) for new, tail in tails if new.endswith(tail))
        place, count = max(places.items(), key=lambda item: item[1], default=("", 0))
        if not place or 2 * count < total or not is_gone(folder):
            return None
        return place if count == total or self._has_left(folder) else None

    def _has_left(self, folder: str) -> bool:
        """Whether a folder has gone from a disk that is still there."""
        volumes = (
            self.inventory.stamp(path).volume
            for path in self.inventory.under(folder)[:1]
            if path in self.inventory
        )
        return is_gone(folder) and all(map(self.survey.volumes.is_mounted, volumes))

    def _move(self, old: str, new: str, stamp: Stamp | None) -> None:
        records = [record._replace(path=new) for record in self.inventory.records(old)]
        self.inventory.replace(old, [restamped(record, stamp) if stamp else record for record in records])
        self.survey.missing.pop(old, None)
        self.survey.held.pop(old, None)
        if stamp:
            self._moved.add(new)

    def _carry_the_rest(self, old: str, new: str) -> None:
        """The files of a renamed root that were not found again have been edited or deleted."""
        survey, walked = self.survey, any(is_under(new, root) for root in self.survey.walked)
        if old not in self.roots.repointed:
            self.roots.rename(old, new)
        for path in filter(self.inventory.__contains__, self.inventory.under(old)):
            if old in self.roots.repointed and path not in survey.missing:
                continue  # Another root has it too.
            carried = new + path[len(old) :]
            if carried in self.inventory:
                carried = path
            else:
                self._move(path, carried, None)
            if carried not in survey.found and walked:
                survey.held.pop(carried, None)
                survey.missing[carried] = None
            elif carried not in survey.found and old in self.roots.repointed:
                survey.missing.pop(carried, None)
                survey.held[carried] = new
        survey.failures.pop(old, None)
        survey.left.append(old)
        for path in [path for path in survey.found if is_under(path, new) and path not in self.inventory]:
            if (
                self.roots.outermost(path)
                and self.roots.exclusions.excludes(path)
                and not survey.found[path].given
            ):
                del survey.found[path]


def _is_vacant(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return all(entry.name.startswith(".") for entry in entries)
    except OSError:
        return True
