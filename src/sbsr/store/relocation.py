"""Where the models are after an index has been moved or copied, with them or without them."""

import os
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

WITNESSES = 256
"""How many files of a branch are looked for in the new place before it counts as left behind."""


def is_under(path: str, folder: str) -> bool:
    """Whether the absolute, normalised `path` is `folder` or lies in it."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


class Relocation:
    """Maps the paths recorded while the index was at `old` to those that hold now that it is at `new`.

    A branch is a folder that leaves the way from the root to the index, such as `../models`, or the
    loose files of a folder on that way. It has moved with the index if one of its files is found at the
    same relative place. Deciding by branch lets a file that was deleted meanwhile follow its neighbours.
    """

    def __init__(self, old: str, new: str, recorded: Callable[[], Iterable[str]]) -> None:
        self._old, self._new, self._recorded = old, new, recorded
        self._branches: dict[str, str] = {}
        self._moved: dict[str, bool] = {}

    def __call__(self, path: str) -> str:
        if self._old == self._new:
            return path
        branch = self._branch(path)
        if branch not in self._moved:
            files = (file for file in self._recorded() if self._branch(file) == branch)
            self._moved[branch] = Path(path).drive == Path(self._old).drive and any(
                os.path.lexists(self._carried(file)) for file in islice(files, WITNESSES)
            )
        return self._carried(path) if self._moved[branch] else path

    def _branch(self, path: str) -> str:
        folder = os.path.dirname(path)  # noqa: PTH120 - pathlib is ten times slower
        if folder not in self._branches:
            outside = [step for step in Path(path).parents if not is_under(self._old, str(step))]
            self._branches[folder] = str(outside[-1]) if outside else folder
        return self._branches[folder]

    def _carried(self, path: str) -> str:
        return os.path.normpath(Path(self._new, os.path.relpath(path, self._old)))
