"""Archives and compressed files. Members are read in place, and never unpacked to their own paths."""

from collections.abc import Iterator
from contextlib import contextmanager

from sbsr.inputs.meshes.archives.compressed import decompressed, is_compressed
from sbsr.inputs.meshes.archives.members import Archive, Member
from sbsr.inputs.meshes.archives.sequential import SequentialArchive
from sbsr.inputs.meshes.archives.zip import Zip, open_zip
from sbsr.inputs.meshes.sources import Source

__all__ = ["Archive", "Member", "Zip", "decompressed", "is_compressed", "open_archive", "open_zip"]


@contextmanager
def open_archive(source: Source) -> Iterator[Archive]:
    """Open it as what it is: archives are often renamed from one kind to another."""
    with source.seekable() as stream:
        head = stream.read(4)
        # A zip may start with anything, since its directory is at the end.
        if head == b"PK\3\4" or (
            source.suffix == ".zip" and head not in SequentialArchive.KINDS and not is_compressed(head)
        ):
            yield Zip(source, stream)
        else:
            with SequentialArchive(source, head) as archive:
                yield archive
