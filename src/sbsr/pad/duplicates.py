"""The library's duplicates. Finding them takes minutes in a large one, so it is done in the background."""

import math
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import replace

import numpy as np

from sbsr.gallery import upright_view
from sbsr.pad.entries import entries
from sbsr.pad.schema import Group, Groups, Member, Progress
from sbsr.render.views import View
from sbsr.search import Index
from sbsr.search.duplicates import Duplicate

PATIENCE = 0.3
"""Seconds that a request waits, so that a small library is answered at once."""
MEMBERS_SHOWN = 60

Found = list[tuple[Duplicate, ...]]


class Duplicates:
    """Keeps the groups of one commit, and answers with those while a later commit is being compared."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._lock = threading.Lock()
        self._found: Found = []
        self._commit: str | None = None
        self._running: Future[Found] | None = None
        self._progress = Progress()

    def groups(self, start: int, count: int) -> Groups:
        self._index.refresh()
        commit = self._index.info().commit
        with self._lock:
            if commit != self._commit and not self._running:
                self._commit, self._running, self._progress = commit, Future(), Progress()
                # An executor's thread would hold up Ctrl-C until it had finished.
                threading.Thread(target=self._find, args=[self._running], daemon=True).start()
            if self._running and wait([self._running], PATIENCE).done:
                finished, self._running = self._running, None
                if finished.exception():
                    self._commit = None
                self._found = finished.result()
            found, current = self._found, commit == self._commit and not self._running
        groups = [self._group(group) for group in found[start : start + count]]
        return Groups(
            groups=[group for group in groups if len(group.models) > 1],
            total=len(found),
            more=start + count < len(found),
            progress=None if current else self._progress,
        )

    def _find(self, future: Future[Found]) -> None:
        def note(done: int, total: int) -> None:
            self._progress = Progress(done=done, total=total)

        try:
            future.set_result(self._index.duplicates(progress=note))
        except Exception as error:  # The next request raises it.
            future.set_exception(error)

    def _group(self, group: Sequence[Duplicate]) -> Group:
        """Its members are all pictured from the same side. Some may have left the index since."""
        kinds = Counter(str(member.kind) for member in group[1:])
        ordered = sorted(group, key=lambda member: (kinds[str(member.kind)], str(member.kind)))
        present = [member for member in ordered[: 1 + MEMBERS_SHOWN] if member.id in self._index]
        if not present:
            return Group(models=[], kinds=kinds)
        # A member's rotation takes it to the first's coordinates, so its inverse takes a camera back.
        camera = upright_view(self._index, present[0]).camera() @ np.transpose(present[0].rotation)
        poses = [View.from_camera(camera @ np.array(member.rotation)) for member in present]
        sized = [replace(member, scale=_scale(member, group[0])) for member in present]
        members = [Member(**entry) for entry in entries(self._index, sized, poses)]
        return Group(models=members, kinds=kinds)


def _scale(member: Duplicate, first: Duplicate) -> float:
    """A revision has no one scale, but where its axes are the first's, their boxes can be compared."""
    square = np.abs(member.rotation).max(axis=1).min() > 0.999
    if member.kind == "revised" and square and member.size and first.size and member.unit == first.unit:
        return math.hypot(*member.size) / math.hypot(*first.size)
    return member.scale
