"""A model as the API describes it."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any
from urllib.parse import urlencode

from sbsr.gallery import hit_name
from sbsr.pad.captions import captions
from sbsr.pad.content import version
from sbsr.render.views import View
from sbsr.search import Hit, Index, Model, UnknownId


def entries(index: Index, models: Sequence[Model], poses: Sequence[View] = ()) -> list[dict[str, Any]]:
    """The fields of each model's `Entry`, with all of the model's own. One just removed is left out."""
    described = []
    for model, caption, pose in zip_longest(models, captions(models), poses):
        with suppress(UnknownId):
            described.append(vars(model) | caption._asdict() | _entry(index, model, pose))
    return described


def _entry(index: Index, model: Model, pose: View | None) -> dict[str, Any]:
    """Its addresses only name a view. Working out 25 upright views here would take longer than the search."""
    which = urlencode({"id": model.id}, errors="surrogatepass")
    stamp = version(index, model.id)
    thumbnail = f"api/thumbnail?{which}&v={stamp}"
    posed = which
    if view := pose or (isinstance(model, Hit) and model.view):
        numbers = ",".join(f"{value:.3f}" for value in (*view.direction, *view.up))
        posed = f"{which}&view={numbers}{'' if pose else '&natural=true'}"
    return {
        "name": hit_name(model),
        "path": str(model.path) if model.path else None,
        "missing": model.missing,
        "copies": [copy.id for copy in model.copies],
        "thumbnail": thumbnail,
        "picture": f"api/picture?{posed}&v={stamp}" if model.path else thumbnail,
        "views": f"api/views?{posed}",
        **{route: f"api/{route}?{which}" if model.path else None for route in ("mesh", "file", "download")},
    }
