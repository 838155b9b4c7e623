"""How much a mesh file may ask for. Each limit is checked before the memory is spent."""

from sbsr.errors import MeshError

MAX_FILE_BYTES = 4 << 30  # For one mesh, on disk or unpacked. An archive on disk may be any size.
MAX_TRIANGLES = 50_000_000
MAX_PLACEMENTS = 1_000_000  # Copies of parts in one scene.
MAX_OBJECTS = 1_000  # A file with more separate objects than this is one model.

# Text meshes deflate to between a third and a thirtieth; a run of one byte, to a thousandth.
MAX_EXPANSION = 200
ANY_EXPANSION_BYTES = 64 << 20  # Up to this size the ratio is not checked.
MAX_ARCHIVE_DEPTH = 3


def check_size(*, triangles: int = 0, vertices: int = 0) -> None:
    """Refuse a model with too many triangles, or with more vertices than that many could use."""
    for count, limit, things in (
        (triangles, MAX_TRIANGLES, "triangles"),
        (vertices, 3 * MAX_TRIANGLES, "vertices"),
    ):
        if count > limit:
            raise MeshError(f"has {count:,} {things}, over the limit of {limit:,}; decimate it")


def check_placements(count: int) -> None:
    if count > MAX_PLACEMENTS:
        raise MeshError(f"places {count:,} parts, over the limit of {MAX_PLACEMENTS:,}; export fewer")


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise MeshError(
            f"is {size / 2**30:.1f} GiB, over the limit of {MAX_FILE_BYTES >> 30} GiB; "
            "decimate it or save it in a binary format"
        )


def check_repeats(placements: int, size: int) -> None:
    """Refuse a text scene by what it would come to with each repeated part written out."""
    check_placements(placements)
    if size > MAX_FILE_BYTES:
        raise MeshError(f"repeats its parts past the limit of {MAX_FILE_BYTES >> 30} GiB; export fewer")
