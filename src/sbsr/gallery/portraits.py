"""The picture of one query or model."""

import os
from pathlib import Path

from PIL import Image

from sbsr.errors import UsageError
from sbsr.indexing import workers
from sbsr.inputs.air import Sketch3D
from sbsr.inputs.sketches import Sketch
from sbsr.inputs.sketches.photograph import Photo
from sbsr.render.portraits import three_quarters, upright_towards
from sbsr.render.views import View
from sbsr.render.wireframe import wireframe
from sbsr.search import Hit, Index, Model
from sbsr.search.pictures import draw_file, fresh_picture
from sbsr.search.queries import read_query

type Pictured = str | os.PathLike[str] | Sketch | Sketch3D | Photo

SIZE = 320


def upright_view(index: Index, model: Model) -> View:
    return three_quarters(index.up(model))


def natural_view(index: Index, model: Model) -> View:
    """Upright and from above, and for a hit turned towards the view that matched."""
    if isinstance(model, Hit) and model.view:
        return upright_towards(model.view, index.up(model))
    return upright_view(index, model)


def hit_picture(index: Index, model: Model) -> Image.Image:
    return index.picture(model.id, SIZE, natural_view(index, model))


def turned_picture(model: Model, view: View) -> Image.Image | None:
    """A fresh RGBA picture of a model, if one can be made."""
    return fresh_picture(model, view, SIZE)


def query_picture(query: Pictured, index: Index | None = None) -> Image.Image:
    """A 2D sketch as it was cleaned, a photo, or a 3D sketch or a mesh upright as the `index` sees it."""
    if isinstance(query, str | os.PathLike):
        query = read_query(Path(query))
    if isinstance(query, Sketch | Photo):
        return query.to_image()
    view = three_quarters(None if index is None else index.up(query))
    if isinstance(query, Sketch3D):
        return wireframe(query, view.camera()).to_image()
    return workers.call(draw_file, Path(query), None, view, SIZE)


def save_picture(picture: Image.Image, path: str | os.PathLike[str]) -> None:
    """Write a picture in the format that the suffix names. A failure leaves the disk as it was."""
    path = Path(path)
    kind = Image.registered_extensions().get(path.suffix.lower())
    if kind not in Image.SAVE:
        raise UsageError(f"{path}: not a format for a picture; end the name in .png, .jpg or .webp")
    if kind == "JPEG" and picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(4).hex()}{path.suffix}")
    try:
        picture.save(draft, kind)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error
    finally:
        draft.unlink(missing_ok=True)
