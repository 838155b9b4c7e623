"""The thumbnail of a model whose method has no view of its own to offer."""

from sbsr.inputs.air import Sketch3D
from sbsr.inputs.meshes import Geometry
from sbsr.render.depth import depth_maps
from sbsr.render.pictures import thumbnail
from sbsr.render.portraits import three_quarters
from sbsr.render.surface import Surface, prepare
from sbsr.render.wireframe import sketch_thumbnail


def model_thumbnail(model: Geometry | Sketch3D, surface: Surface | None = None) -> bytes:
    """From three quarters. `surface` saves preparing the model again."""
    if isinstance(model, Sketch3D):
        return sketch_thumbnail(model)
    (view,) = depth_maps(surface or prepare(model), three_quarters(model.up).camera()[None])
    return thumbnail(view)
