"""One `add` or `sync`: survey the disk, follow moves, plan the work, and store its outcomes."""

from collections import defaultdict, deque
from contextlib import suppress
from typing import Any

from sbsr.errors import MeshError
from sbsr.indexing.inventory import Inventory
from sbsr.indexing.jobs import Job
from sbsr.indexing.moving import follow_moves
from sbsr.indexing.planning import Planner
from sbsr.indexing.problems import ProblemLog
from sbsr.indexing.report import Report
from sbsr.indexing.roots import Roots, lineage
from sbsr.indexing.sharing import share_work
from sbsr.indexing.sources import Request, in_memory
from sbsr.indexing.storing import Storer
from sbsr.indexing.surveying import UNPLUGGED, Survey
from sbsr.indexing.tasks import Control, Task, run_tasks
from sbsr.store.problems import Problem
from sbsr.store.writer import Writer


class _Cancelled(Exception):
    """Ends the walking and hashing, wherever they are."""


def update(writer: Writer[Any], request: Request, control: Control) -> Report:
    def check() -> None:
        if control.cancelled():
            raise _Cancelled

    log = ProblemLog(writer)
    reads_files = request.paths != [] or any(isinstance(each, str) for each in request.named.values())
    inventory = Inventory(writer.snapshot.segments if reads_files else [])
    inventory.unsettle(inventory.paths if request.tags is not None else writer.problems)
    survey = Survey(inventory, Roots(writer.roots, inventory), check)
    try:
        named = _look(survey, request, log)
        moved = set() if request.named else follow_moves(survey)
    except _Cancelled:
        return Report(cancelled=True)
    writer.roots = sorted(survey.roots.by_path.values())
    _note_absences(writer, survey, log)
    gone = (
        [record.id for path in survey.missing for record in inventory.records(path)] if request.prune else []
    )

    planner, tasks = Planner(survey, log, request.tags, moved), deque[Task]()
    with suppress(_Cancelled):  # The moves, tags and times that have been noted are kept.
        if request.named:
            _plan_named(planner, request, named)
        else:
            for found in survey.found.values():
                planner.plan(found)
        tasks = share_work(planner.tasks, survey, inventory)
    storer = Storer(writer, log, request.tags, planner.remembered, {task.follows for task in tasks})
    for record in inventory.amended.values():
        writer.amend(record)
    for id in gone:
        storer.delete(id)
    counts, retagged = {"moved": planner.moved, "unchanged": planner.unchanged}, planner.retagged
    del planner, survey, inventory  # They hold every path, and the work may take hours.

    if tasks and not request.one_commit:
        writer.commit()
    run_tasks(tasks, writer, control, storer.store, request.one_commit)
    if postponed := deque(storer.postponed):
        run_tasks(
            postponed, writer, control._replace(progress=lambda *_: None), storer.store, request.one_commit
        )
    return log.report(
        **counts,
        added=len(storer.added),
        updated=len(storer.updated | retagged),
        removed=storer.removed,
        cancelled=control.cancelled(),
    )


def _look(survey: Survey, request: Request, log: ProblemLog) -> dict[str, str]:
    """Returns the path of each file that the caller has given an id, if it is there."""
    if request.paths is None:
        survey.scan_remembered(request.exclude)
    else:
        survey.scan(request.paths, request.exclude)
    files = ((id, survey.look_at(path)) for id, path in request.named.items() if isinstance(path, str))
    named = {id: found.file.path for id, found in files if found}
    if not request.prune:
        for path in survey.deleted_by_name:
            log.tell(path, [Problem(None, "No such file or directory; a sync drops its models")])
    return named


def _note_absences(writer: Writer[Any], survey: Survey, log: ProblemLog) -> None:
    """Report the folders that could not be seen, and forget the problems of files that have gone."""
    for path, cause in (dict.fromkeys(survey.held.values(), UNPLUGGED) | survey.failures).items():
        log.tell(path, [Problem(None, cause)])
    seen = {*survey.walked, *survey.left}
    for path in [path for path in writer.problems if path not in survey.found]:
        if not seen.isdisjoint(lineage(path)) or path in survey.missing:
            log.forget(path)


def _plan_named(planner: Planner, request: Request, paths: dict[str, str]) -> None:
    """In the caller's order. A file that has several ids is read once."""
    names = defaultdict(list)
    for id, path in paths.items():
        names[path].append(id)
    for id, source in request.named.items():
        planner.survey.check()
        if id in paths and paths[id] in names:
            planner.plan(planner.survey.found[paths[id]], names.pop(paths[id]))
        elif not isinstance(source, str):
            try:
                planner.tasks.append(Task(Job(in_memory(source), id), names=(id,)))
            except MeshError as error:
                planner.log.tell(None, [Problem(id, str(error))])
