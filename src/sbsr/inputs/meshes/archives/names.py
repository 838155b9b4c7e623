"""File names from archives that do not say how they are encoded."""

from collections.abc import Iterable
from contextlib import suppress

LEGACY_ENCODINGS = ("cp437", "gb18030", "cp932", "big5hkscs", "cp949", "cp866", "cp850")
"""The code pages that Windows zips names in. The first is the one that the zip format lays down.

Central Europe's 852 is left out, since short French names would be taken for it.
"""
_SAMPLE_BYTES = 1 << 14


def legacy_encoding(names: Iterable[bytes]) -> str:
    """The likeliest encoding of those among an archive's names that are not UTF-8."""
    sample = bytearray()
    for name in names:
        if len(sample) < _SAMPLE_BYTES and not name.isascii() and decode(name, "utf-8") is None:
            sample += name + b"\n"
    if not sample:
        return LEGACY_ENCODINGS[0]
    import chardet

    found = chardet.detect(
        bytes(sample),
        include_encodings=LEGACY_ENCODINGS,
        no_match_encoding="cp437",
        empty_input_encoding="cp437",
    )
    return found["encoding"] or LEGACY_ENCODINGS[0]


def decode(name: bytes, *encodings: str) -> str | None:
    """In the first encoding that fits."""
    for encoding in encodings:
        with suppress(UnicodeError):
            return name.decode(encoding)
    return None
