"""The one file that says which other files make up an index. Replacing it is what commits."""

import json
import os
import re
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sbsr.errors import StoreError
from sbsr.store import migration
from sbsr.store.arrays import FileRef, checksum, damaged, parsing
from sbsr.store.disks import sync_file, sync_folder

FORMAT_VERSION = 5
MANIFEST = "manifest"
SHADOW = "manifest.shadow"
"""The manifest of a rebuild that is under way. It becomes the manifest when the rebuild ends."""
DRAFT = "manifest.draft"
DATA_FILE = r"[0-9a-f]{16}\.(assets|segment|records|problems)"


class SegmentRef(NamedTuple):
    data: FileRef
    records: FileRef


class Root(NamedTuple):
    """A folder that has been scanned."""

    path: str
    exclude: tuple[str, ...] = ()
    """Patterns in the syntax of gitignore, relative to it."""
    links: tuple[str, ...] = ()
    """The other paths by which it was given."""
    inode: int = 0
    """To know it again after a rename."""


@dataclass(frozen=True)
class Manifest:
    method: str
    recipe: dict[str, Any]
    assets: FileRef
    home: str
    """Where the index was when its records' paths were written."""
    revisions: dict[str, int]
    """Of the code that described the oldest of its models, to tell when a rebuild would search better."""
    segments: tuple[SegmentRef, ...] = ()
    version: int = FORMAT_VERSION
    """The format that it was read in."""
    roots: tuple[Root, ...] = ()
    problems: FileRef | None = None

    @property
    def files(self) -> list[FileRef]:
        return [*filter(None, [self.assets, self.problems]), *(ref for pair in self.segments for ref in pair)]


def new_file(folder: Path, kind: str) -> Path:
    """A name that has never been used, so that a reader cannot take one file for another."""
    return folder / f"{os.urandom(8).hex()}.{kind}"


def read_manifest(folder: Path, name: str = MANIFEST) -> bytes:
    try:
        return (folder / name).read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError) as error:
        cause = "this is not an sbsr index" if folder.exists() else "there is no such index"
        raise StoreError(f"{folder}: {cause}; make one with `sbsr index` or Index.create") from error
    except OSError as error:
        raise StoreError(f"{folder}: {error.strerror}; check that the index can be read") from error


def parse_manifest(folder: Path, content: bytes) -> Manifest:
    path = folder / MANIFEST
    title = re.match(rb"sbsr-index (\d{1,9})\b(.*)\n", content)
    if not title:
        raise StoreError(f"{folder}: this is not an sbsr index, or its manifest is damaged; check the path")
    if (version := int(title[1])) > FORMAT_VERSION:
        raise StoreError(
            f"{folder}: the index has format {version}, newer than the {FORMAT_VERSION} that this sbsr reads;"
            " upgrade sbsr"
        )
    body = content[title.end() :]
    if not version or title[0] != _title(version, body):
        raise damaged(path, "it fails its checksum")
    with parsing(path):
        fields = json.loads(body)
        revisions = fields["revisions"] if version > 1 else migration.REVISIONS
        return Manifest(
            str(fields["method"]),
            dict(fields["recipe"]),
            _file_ref(*fields["assets"]),
            str(fields["home"]),
            {str(part): int(number) for part, number in revisions.items()},
            tuple(SegmentRef(_file_ref(*data), _file_ref(*records)) for data, records in fields["segments"]),
            version,
            tuple(_root(*root) for root in fields.get("roots", ())),
            _file_ref(*fields["problems"]) if fields.get("problems") else None,
        )


def write_manifest(folder: Path, manifest: Manifest, name: str = MANIFEST) -> None:
    """Swap in a new manifest, so that after a crash or a power cut the old or the new one is whole."""
    fields = asdict(manifest)
    version = fields.pop("version")
    body = json.dumps(fields).encode() + b"\n"
    with (folder / DRAFT).open("wb") as file:
        file.write(_title(version, body) + body)
        file.flush()
        sync_file(file.fileno())
    sync_folder(folder)  # The names of new data files must last before the manifest that uses them.
    rename_manifest(folder, DRAFT, name)


def rename_manifest(folder: Path, old: str, new: str) -> None:
    _replace(folder / old, folder / new)
    sync_folder(folder)


def _title(version: int, body: bytes) -> bytes:
    return f"sbsr-index {version} {checksum(body)}\n".encode()


def _file_ref(name: str, size: int, header_size: int, header_checksum: str) -> FileRef:
    if not re.fullmatch(DATA_FILE, name):
        raise ValueError(f"{name!r} is not a file of an index")
    if (type(size), type(header_size), type(header_checksum)) != (int, int, str):
        raise TypeError(f"{name} has no valid sizes and checksum")
    return FileRef(name, size, header_size, header_checksum)


def _root(path: str, exclude: list[str], links: list[str], inode: int) -> Root:
    return Root(str(path), tuple(map(str, exclude)), tuple(map(str, links)), int(inode))


def _replace(new: Path, old: Path) -> Path:
    for pause in (0.001, 0.01, 0.1, 1):
        with suppress(PermissionError):  # Windows refuses while a reader or a virus scanner has it open.
            return new.replace(old)
        time.sleep(pause)
    return new.replace(old)
