"""Deciding what each file that a survey has found needs. Nothing is rendered."""

import os
from collections import defaultdict
from collections.abc import Sequence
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
        file, inventory = found.file, self.inventory
        depth = found.depth or (1 if file.path in self._moved else inventory.records(file.path)[0].depth)
        found = found._replace(depth=depth)
        own = self._label(file.path, depth, names)
        members = {record.member for record in inventory.records(file.path)}
        unnamed = tuple(
            name for name in names if not {model_id(name, each) for each in members} <= own.keys()
        )
        problems = () if unnamed else self.log.remembered(file)
        stamp = (
            None if problems and not looks_unchanged(file, inventory.stamp(file.path)) else self._stamp(file)
        )
        records = inventory.records(file.path)
        absent = absent_members(records)
        current = [r for r in records if stamp and r.stamp and r.stamp.digest == stamp.digest]
        unchanged = [r for r in current if r.id in own and (r.member or WHOLE) not in absent]
        if file.path in self._moved:
            self.moved += len(unchanged)
        if any(problem.member is None for problem in problems) or (problems and not stamp):
            self.log.tell(file.path, problems)
        elif not stamp or not current or (unnamed and not described_members(inventory, file.path)):
            return self._read(found, names)
        elif REST in absent:
            done = (r.member for r in current if r.member and r.member not in absent)
            prefixes = frozenset(
                each for member in done for each in accumulate(member.split("/"), "{}/{}".format)
            )
            self._read(found, names, stamp=stamp, done=prefixes)
        elif not self._plan_members(found, names, records, problems):
            return self._read(found, names)
        if unnamed and described_members(inventory, file.path):
            original = described_members(inventory, file.path)
            self.tasks.append(Task(self._job(found), (), unnamed, depth, stamp, original))
        if file.path not in self._moved:
            self.unchanged += sum(record.id not in self.retagged for record in unchanged)
        return None

    def _plan_members(
        self, found: Found, names: tuple[str, ...], records: list[Record], problems: tuple[Problem, ...]
    ) -> bool:
        """For an unchanged file, plan to read what the index lacks of it. False if that is all of it."""
        known = {problem.member for problem in problems}
        absent = [member or None for member in sorted(absent_members(records))]
        again = tuple(member for member in absent if member not in known)
        single = all(record.member is None for record in records)
        if (None in again and not single) or any(member and is_archive_name(member) for member in again):
            return False
        unmeasured = dict.fromkeys(record.member for record in records if not has_facts(record))
        measure = tuple(member for member in unmeasured if member not in known and member not in again)
        self.log.tell(found.file.path, problems)
        if measure:
            self._read(found, members=measure, facts_only=True)
        if again:
            self._read(found, names, members=again)
        if measure or again:
            self.remembered[found.file.path] = problems
        elif not problems:
            self.log.forget(found.file.path)
        return True

    def _label(self, path: str, depth: int | None, names: tuple[str, ...]) -> dict[str, Record]:
        """Set a file's depth and tags. Returns the models that the call is about, by id."""
        records, own = [], {}
        for record in self.inventory.records(path):
            record = record._replace(depth=depth)
            if not names or any(record.id == model_id(name, record.member) for name in names):
                own[record.id] = record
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
