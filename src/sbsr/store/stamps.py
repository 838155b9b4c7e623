"""What an index remembers of a file, to tell whether it has changed."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_128

type State = tuple[int, int, int, int]
"""A file's size, mtime_ns, ctime_ns and inode. The last two are 0 where they are not known."""
type Companion = tuple[str, int, int, int]
"""A name relative to a file's folder, then size, mtime_ns and ctime_ns."""

WHOLE = ""
"""In `Stamp.absent`, the file as a whole: all of it must be read again."""
REST = "/"
"""In `Stamp.absent`, the members of an archive that an interrupted scan did not reach."""


class Stamp(NamedTuple):
    """The state of a model's file when it was read."""

    size: int
    mtime_ns: int
    digest: str
    """Of the content of the file and its companions."""
    volume: str
    """The folder at which the file's disk was mounted, or "" if that is not known."""
    companions: tuple[Companion, ...] = ()
    """Other files that it needs, such as glTF buffers."""
    absent: tuple[str, ...] = ()
    """Members that are not in the index as the file has them. Any one of the file's models may list them."""
    ctime_ns: int = 0
    inode: int = 0

    @property
    def state(self) -> State:
        return self.size, self.mtime_ns, self.ctime_ns, self.inode

    @property
    def companion_names(self) -> tuple[str, ...]:
        return tuple(companion[0] for companion in self.companions)


def parse_stamp(
    size: int,
    mtime_ns: int,
    digest: str,
    volume: str,
    companions: list[list[Any]],
    absent: list[str],
    ctime_ns: int = 0,
    inode: int = 0,
) -> Stamp:
    others, members = parse_companions(companions), tuple(map(str, absent))
    return Stamp(
        int(size), int(mtime_ns), str(digest), str(volume), others, members, int(ctime_ns), int(inode)
    )


def parse_companions(items: list[list[Any]]) -> tuple[Companion, ...]:
    return tuple(_companion(*item) for item in items)


def _companion(name: str, size: int, mtime_ns: int, ctime_ns: int = 0) -> Companion:
    return str(name), int(size), int(mtime_ns), int(ctime_ns)


def digest_of(path: str, companions: Iterable[str], check: Callable[[], object] = lambda: None) -> str:
    """Hash a file and then its companions. `check` is called for each block, and may raise."""
    digest = xxh3_128()
    for each in [Path(path), *(Path(path).parent / name for name in companions)]:
        with each.open("rb") as stream:
            while block := stream.read(2**18):
                check()
                digest.update(block)
    return digest.hexdigest()
