"""Following moved files by their content, and renamed roots by their files."""

# Paths are strings here, as in records: pathlib is ten times slower.
# ruff: noqa: PTH119, PTH120
import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import cache, partial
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
        self._is_vacant, self._root_of = cache(_is_vacant), cache(self.roots.outermost)
        self._is_mounted = cache(survey.volumes.is_mounted)
        self._moved: set[str] = set()

    def run(self) -> set[str]:
        survey = self.survey
        new = [found.file for path, found in survey.found.items() if path not in self.inventory]
        doubts = self._gone_files({file.size for file in new})
        groups: defaultdict[str | None, list[_Move]] = defaultdict(list)
        for move in self._match(new, sorted(doubts, key=lambda path: (bool(doubts[path]), path))):
            groups[doubts[move.old]].append(move)
        renames = self._renames_by_inode()
        for folder, moves in groups.items():
            if folder:
                # A few copies of an unplugged disk's files are only copies.
                total = len(self.inventory.under(folder))
                moves = moves if 2 * len(moves) > total else list(filter(self._is_same_file, moves))
                if renamed := self._rename_by_files(folder, moves, total):
                    renames.setdefault(folder, renamed)
            for move in moves:
                self._move(move.old, move.new, partial(restamped, stamp=move.stamp))
                self._moved.add(move.new)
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
                mounted = self._is_mounted(self.inventory.stamp(path).volume)
                gone[path] = base if path in survey.held or self._is_vacant(base) or not mounted else None
        return gone

    def _base(self, path: str) -> str:
        """The folder that was scanned for it, even if the index is too old to remember roots."""
        if root := self._root_of(os.path.dirname(path)):
            return root
        record = self.inventory.records(path)[0]
        depth = record.depth or record.id.removesuffix(f"/{record.member}").count("/") + 1
        return [*lineage(path)][: depth + 1][-1]

    def _match(self, new: list[FileEntry], gone: list[str]) -> Iterator[_Move]:
        stamps = {path: self.inventory.stamp(path) for path in gone}
        by_state = {stamp.state: stamp for stamp in stamps.values() if stamp.inode}
        companions = defaultdict[int, set[tuple[str, ...]]](set)  # That a digest may have to cover.
        for stamp in stamps.values():
            companions[stamp.size].add(stamp.companion_names)
        digests = {stamp.digest for stamp in stamps.values()}
        arrivals = {}
        for file in new:
            self.survey.check()
            candidates = self._stamps(file, by_state.get(file.state), companions.get(file.size, set()))
            if arrival := next((each for each in candidates if each.digest in digests), None):
                arrivals[file.path] = arrival
        for likeness in _LIKENESSES:
            waiting = defaultdict[Hashable, deque[str]](deque)
            for path, stamp in stamps.items():
                waiting[stamp.digest, likeness(path, stamp)].append(path)
            for path, stamp in list(arrivals.items()):
                self.survey.check()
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
        if not is_gone(folder):
            return False
        paths = filter(self.inventory.__contains__, self.inventory.under(folder))
        volumes = (self.inventory.stamp(path).volume for path in paths)
        return self._is_mounted(
            next((each for each in volumes if not each or is_under(folder, each)), folder)
        )

    def _move(self, old: str, new: str, restamp: Callable[[Record], Record]) -> None:
        self.survey.check()
        self.inventory.replace(
            old, [restamp(each._replace(path=new)) for each in self.inventory.records(old)]
        )
        self.survey.missing.pop(old, None)
        self.survey.held.pop(old, None)

    def _carry_the_rest(self, old: str, new: str) -> None:
        """The files of a renamed root that were not found again may have been edited or deleted."""
        survey, repointed = self.survey, old in self.roots.repointed
        walked = any(is_under(new, root) for root in survey.walked)
        if not repointed:
            self.roots.rename(old, new)
        for path in filter(self.inventory.__contains__, self.inventory.under(old)):
            if repointed and path not in survey.missing:
                continue  # Another root has it too.
            carried = new + path[len(old) :]
            if carried not in self.inventory:
                self._move(path, carried, partial(_with_carried_volume, old=old, new=new))
                if carried not in survey.found and (walked or repointed):
                    survey.account_for(carried, new)
            elif walked:
                survey.held.pop(path, None)
                survey.missing[path] = None
        survey.failures.pop(old, None)
        survey.left.append(old)
        for path, found in list(survey.found.items()):  # The walk did not know the old root's exclusions.
            if path not in self.inventory and not found.given and self.roots.excludes(path):
                del survey.found[path]


def _with_carried_volume(record: Record, old: str, new: str) -> Record:
    """A disk that was mounted inside a root is now mounted inside its successor."""
    assert record.stamp
    volume = record.stamp.volume
    inside = volume != old and is_under(volume, old)
    return record._replace(stamp=record.stamp._replace(volume=new + volume[len(old) :] if inside else ""))


def _is_vacant(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return all(entry.name.startswith(".") for entry in entries)
    except OSError:
        return True
