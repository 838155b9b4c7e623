"""What an index knows of a model whatever its method: the optional columns of its record."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sbsr.copies.layout import KEY_LENGTH
from sbsr.store.codec import Arrays

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry

SHAPES = {"size": (3,), "in_millimetres": (), "triangles": (), "up": (3,), "copy_key": (KEY_LENGTH,)}
"""Of each column's value. A model whose facts have been taken has at least the first three."""


def facts_of(model: Geometry | Sketch3D, subject: Geometry | Sketch3D) -> Arrays:
    """The size is that of the model's likeliest `subject`. All else is of the model as its file has it."""
    from sbsr.copies.keys import copy_key
    from sbsr.inputs.meshes import Geometry

    points = subject.vertices if isinstance(subject, Geometry) else subject.points
    unit = model.millimetres if isinstance(model, Geometry) else None
    # NumPy reduces a column at a time several times faster than all three together.
    extents = [(float(axis.max()) - float(axis.min())) * (unit or 1) for axis in points.T]
    facts = {
        # Six digits drop float32's rounding, so that a 20 mm cube passes a filter that ends at 20.
        "size": np.array([float(f"{extent:.6g}") for extent in extents]),
        "in_millimetres": np.array(unit is not None),
        "triangles": np.array(0, np.int64),
    }
    if isinstance(model, Geometry):
        facts["triangles"] = np.array(0 if model.reconstructed else len(model.faces), np.int64)
        facts["copy_key"] = copy_key(model)
        if model.up:
            facts["up"] = np.array(model.up, np.float32)
    return facts
