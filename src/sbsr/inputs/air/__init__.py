"""3D sketches, drawn in the air: their files, and the tracking of the hand that draws them."""

from sbsr.inputs.air.files import AIR_SUFFIXES, holds_sketch
from sbsr.inputs.air.sketch import Sketch3D

__all__ = ["AIR_SUFFIXES", "Sketch3D", "holds_sketch"]
