"""Finding the files of a scan that are copies, so that each content is described once."""

import os
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress

from sbsr.indexing.fingerprints import companion_names, sample_digest, take_stamp
from sbsr.indexing.inventory import Inventory, absent_members, has_facts
from sbsr.indexing.surveying import Survey
from sbsr.indexing.tasks import Task
from sbsr.inputs.meshes import FileEntry
from sbsr.inputs.meshes.suffixes import format_suffix
from sbsr.store.stamps import Stamp


def content_key(path: str, stamp: Stamp) -> tuple[str, str]:
    """The same bytes may be read in another way under another suffix."""
    return stamp.digest, format_suffix(os.path.basename(path))  # noqa: PTH119


def described_members(inventory: Inventory, path: str) -> dict[str | None, str] | None:
    """An id for each member, if the index holds all that there is to know of the file."""
    records = inventory.records(path)
    if not records or absent_members(records) or not all(map(has_facts, records)):
        return None
    return {record.member: record.id for record in records}


def share_work(tasks: Sequence[Task], survey: Survey, inventory: Inventory) -> deque[Task]:
    """The tasks, with the copies marked. A file is hashed only if another may have the same content."""
    files = {
        number: file
        for number, task in enumerate(tasks)
        if isinstance(file := task.job.source, FileEntry)
        and file.size
        and not (task.is_copy or task.job.members or task.job.done)
    }
    sizes = Counter(file.size for file in files.values())
    indexed, indexed_sizes = {}, set()
    for path in inventory.with_size(sizes):
        survey.check()
        if members := described_members(inventory, path):
            indexed[content_key(path, inventory.stamp(path))] = members
            indexed_sizes.add(inventory.stamp(path).size)
    samples = {}
    for number, file in files.items():
        if sizes[file.size] > 1 and file.size not in indexed_sizes:
            survey.check()
            with suppress(OSError):
                samples[number] = file.size, sample_digest(file)
    alike, first, shared = Counter(samples.values()), dict[tuple[str, str], str](), list(tasks)
    for number, file in files.items():
        if file.size in indexed_sizes or (number in samples and alike[samples[number]] > 1):
            task = tasks[number]
            try:
                stamp = take_stamp(file, companion_names(file.path), task.job.volume, survey.check)
            except OSError:  # Its job will say what is wrong.
                continue
            key = content_key(file.path, stamp)
            if key in indexed:
                shared[number] = task._replace(stamp=stamp, original=indexed[key])
            elif first.setdefault(key, file.path) != file.path:
                shared[number] = task._replace(stamp=stamp, follows=first[key])
    return deque(shared)
