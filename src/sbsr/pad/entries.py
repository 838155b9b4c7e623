"""A model as the API describes it."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any
from urllib.parse import urlencode

from sbsr.gallery import hit_name, natural_view, upright_view
from sbsr.pad.captions import captions
from sbsr.pad.content import version
from sbsr.render.views import View
from sbsr.search import Index, Model, UnknownId


def entries(index: Index, models: Sequence[Model], poses: Sequence[View] = ()) -> list[dict[str, Any]]:
    """The fields of each model's `Entry`, with all of the model's own. One just removed is left out."""
    described = []
    for model, caption, pose in zip_longest(models, captions(models), poses):
        with suppress(UnknownId):
            described.append(vars(model) | caption._asdict() | _entry(index, model, pose))
    return described


def _entry(index: Index, model: Model, pose: View | None) -> dict[str, Any]:
    which = urlencode({"id": model.id}, errors="surrogatepass")
    stamp = version(index, model.id)
    picture = thumbnail = f"api/thumbnail?{which}&v={stamp}"
    upright = upright_view(index, model)
    pose = pose or natural_view(index, model)
    if model.path:
        view = ",".join(f"{value:.3f}" for value in (*pose.direction, *pose.up))
        picture = f"api/picture?{which}&view={view}&v={stamp}"
    return {
        "name": hit_name(model),
        "path": str(model.path) if model.path else None,
        "missing": model.missing,
        "copies": [copy.id for copy in model.copies],
        "upright": upright,
        "pose": pose,
        "thumbnail": thumbnail,
        "picture": picture,
        **{route: f"api/{route}?{which}" if model.path else None for route in ("mesh", "file", "download")},
    }
