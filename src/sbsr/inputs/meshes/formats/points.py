"""Formats that hold nothing but points."""

from sbsr.inputs.meshes.scenes import Cloud
from sbsr.inputs.meshes.sources import Source


def read(source: Source) -> Cloud:
    return Cloud()
