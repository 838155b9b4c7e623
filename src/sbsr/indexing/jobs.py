"""What a scan asks of the workers, and what it gets back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sbsr.indexing.analysis import Analysis, Shape
from sbsr.indexing.zips import zip_parts
from sbsr.inputs.meshes import FileEntry, SkippedError
from sbsr.inputs.meshes.suffixes import is_archive_name
from sbsr.store.stamps import Stamp

type Result = Analysis | SkippedError | str
"""A model's analysis, or why there is none. A `Transient` cause may pass; any other is the file's own."""


class Job(NamedTuple):
    source: FileEntry | Shape | bytes
    name: str
    """The id, or the start of the ids, of its new models. Its suffix may tell the format of bytes."""
    volume: str = ""
    members: tuple[str | None, ...] = ()
    """If not empty, the file is unchanged and only these members are wanted."""
    part: dict[str, int] | None = None
    """The only files of an archive to read, with their sizes. The empty part takes the archive's stamp."""
    continued: bool = False
    """Whether another part of the same archive follows."""
    done: frozenset[str] = frozenset()
    """Files of an archive that its parts leave out, since an interrupted scan has stored them."""
    facts_only: bool = False

    @property
    def size(self) -> int:
        """Of the largest file that it reads."""
        if self.part:
            return max(self.part.values())
        if isinstance(self.source, FileEntry):
            return self.source.size
        return len(self.source) if isinstance(self.source, bytes) else 0

    @property
    def archive(self) -> FileEntry | None:
        file = self.source
        return file if isinstance(file, FileEntry) and is_archive_name(file.path) else None

    @property
    def names(self) -> list[str | None]:
        """The members or the files that it is limited to."""
        return [*self.members, *(self.part or ())]

    def only(self, names: list[str | None]) -> Job:
        """The same job for some of its `names`."""
        if self.part:
            return self._replace(part={name: self.part[name] for name in names if name})
        return self._replace(members=tuple(names))

    def parts(self) -> list[Job]:
        """Jobs that can run side by side, and together do this one. Listing a solid archive is slow."""
        if self.members or not self.archive or not (runs := zip_parts(Path(self.archive.path))):
            return [self]
        left = ({name: size for name, size in run.items() if name not in self.done} for run in runs)
        parts = [{}, *filter(None, left)]
        return [self._replace(part=part, continued=part is not parts[-1], done=frozenset()) for part in parts]


@dataclass
class Outcome:
    stamp: Stamp | None = None
    results: dict[str | None, Result] = field(default_factory=dict)
    """By member. A failure under None is the whole file's, which may then have members that were not met."""
