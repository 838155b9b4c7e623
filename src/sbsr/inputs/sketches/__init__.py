"""Reading 2D sketches from pictures, SVG and stroke lists, and cleaning them to dark ink on white."""

from sbsr.inputs.sketches.sketch import SKETCH_SUFFIXES, Sketch

__all__ = ["SKETCH_SUFFIXES", "Sketch"]
