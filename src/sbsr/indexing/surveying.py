"""Looking at the disk: which files are there, which have gone, and which may only be unplugged."""

# Paths are strings here, as in records: pathlib is ten times slower.
# ruff: noqa: PTH100, PTH112, PTH113, PTH116, PTH118, PTH119, PTH120
import os
import stat
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import filterfalse
from typing import NamedTuple

from sbsr.indexing.fingerprints import Volumes, identity, is_gone
from sbsr.indexing.inventory import Inventory
from sbsr.indexing.roots import Roots, level, lineage
from sbsr.inputs.air import AIR_SUFFIXES, TABLE_SUFFIXES, is_point_table
from sbsr.inputs.meshes import MESH_SUFFIXES, UNREAD_SUFFIXES, FileEntry, Listing, is_model_name, walk
from sbsr.inputs.meshes.listing import file_entry
from sbsr.inputs.meshes.suffixes import last_suffix
from sbsr.store.relocation import is_under

SUFFIXES = MESH_SUFFIXES | AIR_SUFFIXES | UNREAD_SUFFIXES.keys()
UNPLUGGED = (
    "no models are left in this folder, as if its disk were not mounted, so the index keeps them;"
    " mount it, or drop them with `sbsr remove --missing`"
)
KEPT_VERDICTS = 65_536
"""A program that scans again and again then opens none of its spreadsheets twice."""


class Found(NamedTuple):
    file: FileEntry
    name: str
    """The id of a new model from it."""
    depth: int | None
    """None outside the roots."""
    given: bool = False
    """Whether it was named, and not just met in a folder."""


class Survey:
    def __init__(self, inventory: Inventory, roots: Roots, check: Callable[[], object]) -> None:
        """`check` is called often, and may raise."""
        self.inventory, self.roots, self.check = inventory, roots, check
        self.volumes = Volumes()
        self.settled: set[str] = set()
        """Indexed files that need no work."""
        self.found: dict[str, Found] = {}
        """All other files that are there."""
        self.missing: dict[str, None] = {}
        """Indexed files that have been deleted, moved or excluded."""
        self.held: dict[str, str] = {}
        """Indexed files that may only be out of reach, each with the folder that is to blame."""
        self.failures: dict[str, str] = {}
        self.walked: list[str] = []
        """The folders that were listed and are not just empty mount points."""
        self.left: list[str] = []
        """The roots that have turned out to be renamed."""
        self.deleted_by_name: list[str] = []
        """Those of `missing` that were given by name."""
        self.folders: dict[int, str] = {}
        """By inode, every folder that was listed."""
        self._scopes: dict[str, None] = {}  # The folders whose indexed files must be accounted for.
        self._hidden: set[str] = set()
        self._spellings: dict[str, str] = {}

    def scan(self, paths: Sequence[str], exclude: Sequence[str]) -> None:
        folders = {path: self.roots.remember(path, exclude) for path in paths if os.path.isdir(path)}
        for path in paths:
            self.check()
            if path in folders:
                self._walk(folders[path])
            elif self._is_known_folder(root := self.roots.spelling(path)) and not os.path.isfile(path):
                self._walk(root)
            else:
                self.look_at(path)
        self._account()

    def scan_remembered(self, exclude: Sequence[str]) -> None:
        """Every root, and every indexed file that lies in none."""
        paths = []
        for root in list(self.roots.by_path.values()):
            links = [link for link in root.links if os.path.isdir(link)]
            is_inner = self.roots.outermost(os.path.dirname(root.path)) not in (None, root.path)
            paths += links or [root.path] * (not is_inner or os.path.isdir(root.path))
        self.scan(paths, exclude)
        loose = sorted(self._unaccounted())
        for path in loose:
            self._look_for(path)
        known, gone = (Counter(map(os.path.dirname, each)) for each in (loose, self.missing))
        for path in filter(self.missing.__contains__, loose):
            folder = os.path.dirname(path)
            self._hold_if_unplugged(path, emptied=1 < known[folder] == gone[folder])

    def look_at(self, given: str) -> Found | None:
        """A file that was given by name."""
        self.check()
        path = self._file_spelling(given)
        listing = walk(path, ())
        if listing.files:
            name = os.path.basename(given)
            self.found.setdefault(path, Found(listing.files[0], name, self.roots.depth(path), given=True))
            self.found[path] = self.found[path]._replace(given=True)
            self.settled.discard(path)
            return self.found[path]
        if path in self.inventory and is_gone(path):
            self.missing[path] = None
            self._hold_if_unplugged(path)
            self.deleted_by_name += [path] * (path in self.missing)
        else:
            self._note_unreadable(listing, path)
        return None

    def account_for(self, path: str, folder: str) -> None:
        """Find out what became of an indexed file that the walk of a folder did not meet."""
        self.check()
        if self.roots.excludes(path):
            self.missing[path] = None
        elif hidden := next(filter(self._hidden.__contains__, lineage(path)), None):
            self.held[path] = hidden
        else:
            self._look_for(path)
            volume = self.inventory.stamp(path).volume
            if path in self.missing and is_under(volume, folder) and self._is_unplugged(volume):
                del self.missing[path]
                self.held[path] = volume

    def _walk(self, root: str) -> None:
        if root in self._scopes:
            return
        self._scopes[root] = None
        listing = walk(root, SUFFIXES, self.roots.exclusions.rule_in, self.check)
        self._note_unreadable(listing, root)
        if not self._is_mounted(root, listing):
            self._hidden.add(root)
            return
        self.walked.append(root)
        self.folders |= listing.folders
        self.roots.note_inode(root, next(iter(listing.folders)))
        inventory, slashes = self.inventory, level(self.roots.outermost(root) or root)
        for file in listing.files:
            if inventory.settled.get(file) == slashes and file.path not in self.found:
                self.settled.add(file.path)
                continue
            self.check()
            name = file.path[len(root) :].lstrip(os.sep).replace(os.sep, "/")
            if file.path not in inventory:
                if not is_model_name(os.path.basename(name)) and last_suffix(name) not in AIR_SUFFIXES:
                    continue  # Such as syslog.gz.
                file = file._replace(path=self._respelled(file.path, root))
            inside = is_under(file.path, root)
            depth = file.path.count(os.sep) - slashes if inside else self.roots.depth(file.path)
            if file.path not in self.settled:
                self.found.setdefault(file.path, Found(file, name, depth))

    def _is_mounted(self, root: str, listing: Listing) -> bool:
        """Whether a folder shows more than a mount point does without its disk."""
        if not listing.folders or any(item.path == root for item in listing.unreadable):
            return False
        if listing.discarded or any(f.path in self.inventory or is_model_name(f.path) for f in listing.files):
            return True
        indexed = self.inventory.under(root) or [
            path
            for old, new in self.roots.repointed.items()
            if new == root
            for path in self.inventory.under(old)
        ]
        only_tables = all(last_suffix(path) in TABLE_SUFFIXES for path in indexed)
        sketches = (file for file in listing.files if last_suffix(file.path) in AIR_SUFFIXES)
        return not indexed or any(
            last_suffix(file.path) not in TABLE_SUFFIXES or (only_tables and may_hold_model(file))
            for file in sketches
        )

    def _note_unreadable(self, listing: Listing, root: str) -> None:
        for path, cause, absent in ((item.path, item.cause, item.absent) for item in listing.unreadable):
            self._hidden.add(path)
            # A broken link that never led to a model is none of the index's business.
            if not absent or path == root or is_model_name(path) or self.inventory.under(path):
                self.failures[path] = f"{cause}; check that it exists and can be read"

    def _account(self) -> None:
        left = set(self._unaccounted())
        for scope in [*self._scopes, *self.roots.repointed] if left else ():
            for path in filter(left.__contains__, self.inventory.under(scope)):
                left.remove(path)
                if scope in self.roots.repointed and not self.roots.outermost(path):
                    self.missing[path] = None
                else:
                    self.account_for(path, scope)

    def _unaccounted(self) -> list[str]:
        if len(self.settled) == len(self.inventory.paths):
            return []
        others = filterfalse(self.settled.__contains__, self.inventory.paths)
        return [
            path for path in others if not (path in self.found or path in self.missing or path in self.held)
        ]

    def _look_for(self, path: str) -> None:
        """A walk passes over unusual names, so look before calling a file gone."""
        self.check()
        try:
            status = os.stat(path)
        except FileNotFoundError, NotADirectoryError:
            self.missing[path] = None
        except OSError as error:
            self.held[path] = path
            self.failures[path] = f"{error.strerror}; check that it can be read"
        else:
            file = file_entry(path, status)
            # One that a walk met under a new name has moved, even if a link, or a disk that ignores case,
            # keeps its old name alive.
            if not stat.S_ISREG(status.st_mode) or (file.inode and file.state in self._new_states):
                self.missing[path] = None
            elif file in self.inventory.settled:
                self.settled.add(path)
            else:
                self.found[path] = Found(file, os.path.basename(path), self.roots.depth(path))

    def _hold_if_unplugged(self, path: str, emptied: bool = False) -> None:
        """For a missing file that no walk has vouched for."""
        folder, volume = os.path.dirname(path), self.inventory.stamp(path).volume
        absent = [each for each in lineage(folder) if not os.path.isdir(each)]
        if absent or emptied or not self.volumes.is_mounted(volume):
            del self.missing[path]
            self.held[path] = absent[-1] if absent else folder

    def _is_unplugged(self, volume: str) -> bool:
        return not self.volumes.is_mounted(volume) and volume not in self._occupied

    @cached_property
    def _occupied(self) -> set[str]:
        folders = set(map(os.path.dirname, [*self.settled, *self.found]))
        return {each for folder in folders for each in lineage(folder)}

    @cached_property
    def _new_states(self) -> set[tuple[int, ...]]:
        return {found.file.state for path, found in self.found.items() if path not in self.inventory}

    def _is_known_folder(self, path: str) -> bool:
        return path in self.roots.by_path or (not os.path.isfile(path) and bool(self.inventory.under(path)))

    def _file_spelling(self, given: str) -> str:
        plain = os.path.abspath(given)
        if plain in self.inventory:
            return plain
        folder, name = os.path.split(given)  # A link to a file keeps its own name.
        path = os.path.normpath(os.path.join(self.roots.spelling(folder or os.curdir), name))
        path = path if path in self.inventory else self._respelled(path, None)
        other = path if path in self.inventory else self._by_folded_path.get(_folded(path), path)
        return other if other == path or identity(path) in {identity(other)} - {None} else path

    @cached_property
    def _by_folded_path(self) -> dict[str, str]:
        return {_folded(path): path for path in self.inventory.paths}

    def _respelled(self, path: str, root: str | None) -> str:
        """A new file's path, or the one that it has by way of another root or link."""
        folder, name = os.path.split(path)
        if folder not in self._spellings:
            known = folder
            if folder not in self._indexed_folders and (key := identity(folder)):
                known = self._by_identity.setdefault(key, folder)
            if root and (is_under(known, root) or any(is_under(known, old) for old in self.roots.repointed)):
                known = folder  # The walk has not met it by that name, so it has been renamed.
            elif root:
                self._scopes.setdefault(known)
            self._spellings[folder] = known
        return os.path.join(self._spellings[folder], name)

    @cached_property
    def _indexed_folders(self) -> dict[str, None]:
        return dict.fromkeys(path.rpartition(os.sep)[0] for path in self.inventory.paths)

    @cached_property
    def _by_identity(self) -> dict[tuple[int, int], str]:
        return {key: folder for folder in self._indexed_folders if (key := identity(folder))}


@lru_cache(maxsize=KEPT_VERDICTS)
def may_hold_model(file: FileEntry) -> bool:
    """False for a table that holds no points, such as a price list."""
    return last_suffix(file.path) not in TABLE_SUFFIXES or is_point_table(file.path)


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
