"""IGES, tessellated as STEP is."""

import re

from sbsr.inputs.meshes.formats.step import tessellate
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.scenes import Scene
from sbsr.inputs.meshes.sources import Source

_TERMINATE_SECTION = re.compile(rb"S[ \d]{7}G[ \d]{7}D[ \d]{7}P[ \d]{7}.{40}T")


def read(source: Source) -> Scene:
    data = source.read()
    if not _TERMINATE_SECTION.search(data[-4096:]):
        raise damaged("is cut short, or is not an IGES file")
    return tessellate(data, "IGES", source)
