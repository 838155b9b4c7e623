"""From a file's whole surface to the few things that its model may be."""

from sbsr.inputs.meshes import Geometry


def subjects(geometry: Geometry) -> list[Geometry]:
    """One to three hypotheses of what the model is, the likeliest first. A clean model gives `[geometry]`."""
    return [geometry]
