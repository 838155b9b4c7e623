"""3D sketches, drawn in the air: their files, and the tracking of the hand that draws them."""

from sbsr.inputs.air.detection import AIR_SUFFIXES, holds_sketch
from sbsr.inputs.air.point_tables import is_point_table
from sbsr.inputs.air.sketch import Sketch3D
from sbsr.inputs.tables import TABLE_SUFFIXES

__all__ = ["AIR_SUFFIXES", "TABLE_SUFFIXES", "Sketch3D", "holds_sketch", "is_point_table"]
