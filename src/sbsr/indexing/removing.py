"""Dropping models at the caller's word."""

import os
from collections import defaultdict
from collections.abc import Collection
from itertools import compress
from typing import Any

from sbsr.indexing.inventory import absent_members
from sbsr.store.records import Record
from sbsr.store.relocation import is_under
from sbsr.store.stamps import WHOLE
from sbsr.store.writer import Writer


def remove(writer: Writer[Any], ids: Collection[str]) -> None:
    """Delete models. Another model of the same file notes it, so that a later scan restores them."""
    removed = defaultdict(list)
    for record in filter(None, map(writer.record, ids)):
        removed[record.path].append(record)
        writer.delete(record.id)
    removed.pop(None, None)
    others: defaultdict[str | None, list[Record]] = defaultdict(list)
    for records in (segment.records for segment in writer.snapshot.segments if removed):
        if not removed.keys().isdisjoint(paths := records.column("path")):
            for id in compress(records.column("id"), map(removed.__contains__, paths)):
                if (other := writer.record(id)) and other.path in removed:
                    others[other.path].append(other)
    for path, left in others.items():
        lost = {record.member or WHOLE for record in removed[path]} - {each.member or WHOLE for each in left}
        absent = tuple(sorted(lost | absent_members([left[0], *removed[path]])))
        if left[0].stamp and absent != left[0].stamp.absent:
            writer.amend(left[0]._replace(stamp=left[0].stamp._replace(absent=absent)))


def forget_roots(
    writer: Writer[Any], paths: Collection[str], folders: Collection[str], missing: bool
) -> None:
    """Forget the roots that hold none of `paths`, and lie in one of the `folders` or are `missing`."""
    spellings = [spell(folder) for folder in folders for spell in (os.path.abspath, os.path.realpath)]
    for root in list(writer.roots):
        given = any(is_under(path, folder) for path in (root.path, *root.links) for folder in spellings)
        gone = not os.path.isdir(root.path)  # noqa: PTH112
        dropped = (gone if missing else given) and (given or not folders)
        if dropped and not any(is_under(path, root.path) for path in paths):
            writer.roots.remove(root)
            for path in [path for path in writer.problems if is_under(path, root.path)]:
                del writer.problems[path]
