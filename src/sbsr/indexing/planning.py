"""Deciding what each file that a survey has found needs. Nothing is rendered."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from sbsr.indexing.fingerprints import is_offloaded, looks_unchanged, take_stamp
from sbsr.indexing.inventory import absent_members, has_facts
from sbsr.indexing.jobs import Job
from sbsr.indexing.moving import restamped
from sbsr.indexing.problems import ProblemLog, as_problem
from sbsr.indexing.sharing import described_members
from sbsr.indexing.surveying import Found, Survey, may_hold_model
from sbsr.indexing.tasks import Task
from sbsr.inputs.meshes import UNREAD_SUFFIXES, FileEntry
from sbsr.inputs.meshes.skipping import unread_format
from sbsr.inputs.meshes.suffixes import format_suffix, is_archive_name
from sbsr.store.problems import Problem
from sbsr.store.records import Record
from sbsr.store.stamps import REST, WHOLE, Stamp


def model_id(name: str, member: str | None) -> str:
    """An id that can always be printed: bytes of a file's name that are not UTF-8 are escaped."""
    return (name if member is None else f"{name}/{member}").encode(errors="backslashreplace").decode()


def member_starts(member: str) -> Iterator[str]:
    """For a/b/c these are a, a/b and a/b/c. One of them is the archive's file that it came from."""
    return accumulate(member.split("/"), "{}/{}".format)


class Planner:
    def __init__(
        self, survey: Survey, log: ProblemLog, tags: tuple[str, ...] | None, moved: set[str]
    ) -> None:
        self.survey, self.inventory, self.log = survey, survey.inventory, log
        self.tasks: list[Task] = []
        self.remembered: defaultdict[str, tuple[Problem, ...]] = defaultdict(tuple)
        """For the files of tasks, the problems of the members that are not read again."""
        self.moved = 0
        self.unchanged = survey.inventory.count(survey.settled)
        self.retagged: set[str] = set()
        self._tags, self._moved = tags, moved

    def plan(self, found: Found, names: Sequence[str] = ()) -> None:
        """`names` are the caller's ids for the file."""
        self.survey.check()
        file = found.file
        if file.path in self.inventory:
            self._plan_indexed(found, tuple(names))
        elif names:
            self._read(found, tuple(names))
        elif (suffix := format_suffix(os.path.basename(file.path))) in UNREAD_SUFFIXES:  # noqa: PTH119
            self.log.tell(file.path, [as_problem(None, unread_format(suffix))])
        elif problems := self.log.remembered(file, whole=True):
            self.log.tell(file.path, problems)
        elif found.given or may_hold_model(file):
            self._read(found)
        else:
            self.log.forget(file.path)

    def _plan_indexed(self, found: Found, names: tuple[str, ...]) -> None:
        file, inventory, moved = found.file, self.inventory, found.file.path in self._moved
        found = found._replace(depth=found.depth or (1 if moved else inventory.records(file.path)[0].depth))
        own = self._label(file.path, found.depth, names)
        members = {record.member for record in inventory.records(file.path)}
        new_names = tuple(name for name in names if not {model_id(name, each) for each in members} <= own)
        problems = () if new_names else self.log.remembered(file)
        if problems and not looks_unchanged(file, inventory.stamp(file.path)):
            self.log.tell(file.path, problems)  # It broke, and its models are as they were before that.
            return
        stamp = self._stamp(file)
        records = inventory.records(file.path)
        current = [each for each in records if stamp and each.stamp and each.stamp.digest == stamp.digest]
        original = described_members(inventory, file.path) if new_names else None
        if not stamp or not current or (new_names and not original):
            self._read(found, names)
            return
        if new_names:
            self.tasks.append(Task(self._job(found), (), new_names, found.depth, stamp, original))
        if any(problem.member is None for problem in problems):
            self.log.tell(file.path, problems)
        elif WHOLE in absent_members(records) and members != {None}:
            self._read(found, names)
            return
        else:
            self._complete(found, names, stamp, current, problems)
        absent = absent_members(records)
        kept = [each.id for each in current if each.id in own and (each.member or WHOLE) not in absent]
        if moved:
            self.moved += len(kept)
        else:
            self.unchanged += sum(id not in self.retagged for id in kept)

    def _complete(
        self,
        found: Found,
        names: tuple[str, ...],
        stamp: Stamp,
        current: list[Record],
        problems: tuple[Problem, ...],
    ) -> None:
        """Plan to read what the index lacks of an unchanged file: facts, members, or an archive's rest."""
        path, known = found.file.path, {problem.member for problem in problems}
        absent = absent_members(self.inventory.records(path))
        again = tuple(member or None for member in sorted(absent - known))
        unmeasured = dict.fromkeys(record.member for record in current if not has_facts(record))
        if measure := tuple(member for member in unmeasured if member not in known and member not in again):
            self._read(found, members=measure, facts_only=True)
        # Asked for as a member, an archive in the archive would be one model.
        if any(member and (member == REST or is_archive_name(member)) for member in again):
            stored = (each.member for each in current if each.member and each.member not in absent)
            done = (start for member in stored for start in member_starts(member))
            self._read(found, names, stamp=stamp, done=frozenset(done))
            return
        if again:
            self._read(found, names, members=again)
        self.log.tell(path, problems)
        if measure or again:
            self.remembered[path] = problems
        elif not problems:
            self.log.forget(path)

    def _label(self, path: str, depth: int | None, names: tuple[str, ...]) -> set[str]:
        """Set a file's depth and tags. Returns the ids of the models that the call is about."""
        records, own = [], set()
        for record in self.inventory.records(path):
            record = record._replace(depth=depth)
            if not names or any(record.id == model_id(name, record.member) for name in names):
                own.add(record.id)
                if self._tags not in (None, record.tags):
                    self.retagged.add(record.id)
                    record = record._replace(tags=self._tags or ())
            records.append(record)
        self.inventory.replace(path, records)
        return own

    def _stamp(self, file: FileEntry) -> Stamp | None:
        """The file's stamp now, which is noted if the content is the same. None if it cannot be the same."""
        survey, old = self.survey, self.inventory.stamp(file.path)
        # Files that were written in the same instant, and whose folders swapped names, differ only by inode.
        swapped = file.inode != old.inode and (file.size, file.inode) in self.inventory.inodes
        if (looks_unchanged(file, old) or is_offloaded(file, old)) and not swapped:
            return old._replace(absent=())
        if file.size != old.size:
            return None
        try:
            new = take_stamp(file, old.companion_names, survey.volumes.holding(file.path), survey.check)
        except OSError:  # Its job will say what is wrong.
            return None
        self.inventory.replace(
            file.path, [restamped(each, new) for each in self.inventory.records(file.path)]
        )
        return new

    def _read(
        self,
        found: Found,
        names: tuple[str, ...] = (),
        *,
        stamp: Stamp | None = None,
        members: tuple[str | None, ...] = (),
        done: frozenset[str] = frozenset(),
        facts_only: bool = False,
    ) -> None:
        job = self._job(found)._replace(members=members, done=done, facts_only=facts_only)
        old = tuple(record.id for record in self.inventory.records(found.file.path))
        self.tasks.append(Task(job, old, names, found.depth if old else found.depth or 1, stamp))

    def _job(self, found: Found) -> Job:
        return Job(found.file, found.name, self.survey.volumes.holding(found.file.path))
