"""The folders that an index remembers. Each has one path, however it is reached."""

# Paths are strings here, as in records: pathlib is ten times slower.
# ruff: noqa: PTH100, PTH109, PTH117, PTH118, PTH120
import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from sbsr.indexing.exclusions import Exclusions
from sbsr.indexing.fingerprints import identity
from sbsr.indexing.inventory import Inventory
from sbsr.store.manifest import Root
from sbsr.store.relocation import is_under


def lineage(path: str) -> Iterator[str]:
    """The path, and then each folder above it."""
    yield path
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


class Roots:
    def __init__(self, roots: Iterable[Root], inventory: Inventory) -> None:
        self.by_path = {root.path: root for root in roots}
        self.repointed: dict[str, str] = {}
        """Each root that was only ever given by a link, with the folder to which that link now leads."""
        self.exclusions = Exclusions(self.by_path)
        self._inventory = inventory
        self._by_link = {link: root.path for root in self.by_path.values() for link in root.links}
        self._above = {folder for path in self.by_path for folder in lineage(os.path.dirname(path))}

    def outermost(self, path: str) -> str | None:
        """The root that names a path: the highest at or above it."""
        return next((each for each in reversed([*lineage(path)]) if each in self.by_path), None)

    def excludes(self, path: str) -> bool:
        return self.outermost(path) is not None and self.exclusions.excludes(path)

    def depth(self, path: str) -> int | None:
        root = self.outermost(os.path.dirname(path))
        return None if root is None else path.count(os.sep) - level(root)

    def spelling(self, given: str) -> str:
        """The path under which the index knows a folder, and otherwise its real path."""
        plain, real = os.path.abspath(given), os.path.realpath(given)
        if real in self.by_path:
            return real
        if plain != real == os.path.realpath(plain) and (
            plain in self.by_path or self._inventory.under(plain)
        ):
            return plain
        for folder in lineage(real):  # Another case or Unicode form, or a second mount of a disk.
            if root := self._by_identity.get(identity(folder)):
                return os.path.normpath(os.path.join(root, os.path.relpath(real, folder)))
        return real

    def remember(self, given: str, exclude: Sequence[str] = ()) -> str:
        """Returns the spelling of the folder, which exists."""
        path, plain = self.spelling(given), os.path.abspath(given)
        root = self.by_path.get(path, Root(path))
        if (other := self.by_path.get(self._by_link.get(plain, path))) and other.path != path:
            root = root._replace(exclude=_merged(other.exclude, root.exclude))
            self.by_path[other.path] = other._replace(
                links=tuple(each for each in other.links if each != plain)
            )
            if other.links == (plain,):
                del self.by_path[other.path]
                self.repointed[other.path] = path
        link = plain if os.path.realpath(plain) == os.path.realpath(path) else path
        if link not in root.links:
            root = root._replace(links=(*root.links, link))
        self._put(root._replace(exclude=_merged(root.exclude, [_anchored(each, path) for each in exclude])))
        return path

    def note_inode(self, path: str, inode: int) -> None:
        if path in self.by_path:
            self.by_path[path] = self.by_path[path]._replace(inode=inode)

    def rename(self, old: str, new: str) -> None:
        """The roots at and under `old` are now at `new`, with their exclusions."""
        for path in [path for path in self.by_path if is_under(path, old)]:
            was, moved_to = self.by_path.pop(path), new + path[len(old) :]
            root = self.by_path.get(moved_to, Root(moved_to, links=(moved_to,), inode=was.inode))
            self._put(root._replace(exclude=_merged(was.exclude, root.exclude)))

    def _put(self, root: Root) -> None:
        """Of roots that lie in others, keep those that say something of their own."""
        if self.by_path.pop(root.path, None) != root and root.path in self._above:
            for inner in [each for each in self.by_path.values() if is_under(each.path, root.path)]:
                if _is_plain(inner):
                    del self.by_path[inner.path]
        if not _is_plain(root) or Exclusions(self.by_path).excludes(root.path, is_folder=True):
            self.by_path[root.path] = root
            self._above.update(lineage(os.path.dirname(root.path)))
        self.exclusions = Exclusions(self.by_path)

    @cached_property
    def _by_identity(self) -> dict[tuple[int, int] | None, str]:
        return {key: path for path in self.by_path if (key := identity(path))}


def level(root: str) -> int:
    return root.rstrip(os.sep).count(os.sep)


def _is_plain(root: Root) -> bool:
    return not root.exclude and root.links == (root.path,)


def _merged(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    """Both, in order. A pattern's negation takes it back."""
    patterns = list(old)
    for pattern in new:
        opposite = pattern[1:] if pattern.startswith("!") else f"!{pattern}"
        taken_back = pattern.startswith("!") and opposite in patterns
        patterns = [each for each in patterns if each not in (pattern, opposite)] + [pattern] * (
            not taken_back
        )
    return tuple(patterns)


def _anchored(pattern: str, root: str) -> str:
    """A path into the root as a shell completes it, such as `models/old`, means that very path."""
    sign, path = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    real, top = os.path.realpath(path), os.path.realpath(root)
    is_path = os.path.isabs(path) or path.startswith(f".{os.sep}") or not is_under(os.getcwd(), top)
    if is_path and os.path.lexists(path) and real != top and is_under(real, top):
        return sign + "/" + glob.escape(os.path.relpath(real, top).replace(os.sep, "/"))
    return pattern
