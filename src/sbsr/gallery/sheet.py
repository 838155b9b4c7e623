"""Sheets of cards: each query beside its hits, or the models of a library."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from PIL import Image, ImageDraw

from sbsr.cores import usable_cores
from sbsr.errors import UsageError
from sbsr.gallery.cards import ACCENT, CELL, EDGE, MUTED, PAGE, corner, draw_card, label_font
from sbsr.gallery.labels import hit_name, places
from sbsr.gallery.portraits import Pictured, hit_picture, query_picture
from sbsr.search import Hit, Index, Model

COLUMNS = 5
MAX_ROWS, MAX_MODELS = 100, 1000
"""More would not fit in a picture that ordinary viewers open."""


def draw_sheet(index: Index, answers: Sequence[tuple[str, Pictured | None, Sequence[Hit]]]) -> Image.Image:
    """Lay out each caption and query beside its hits, with each hit turned towards the view that matched."""
    heights = [max(1, -(-len(hits) // COLUMNS)) for *_, hits in answers]
    if not 0 < sum(heights) <= MAX_ROWS:
        raise UsageError(
            f"a sheet holds 1 to {MAX_ROWS} rows of {COLUMNS} hits; ask for fewer hits or queries"
        )
    columns = 1 + min(COLUMNS, max(len(hits) for *_, hits in answers))
    sheet = Image.new("RGB", corner(columns, sum(heights)), PAGE)
    top = 0
    for (caption, query, hits), height in zip(answers, heights, strict=True):
        asked = Image.new("RGBA", (1, 1)) if query is None else query_picture(query, index)
        sheet.paste(draw_card(asked, [caption, "query"], ACCENT), corner(0, top))
        for place, card in enumerate(_cards(index, hits)):
            sheet.paste(card, corner(1 + place % COLUMNS, top + place // COLUMNS))
        top += height
    return sheet


def draw_models(index: Index, models: Sequence[Model]) -> Image.Image:
    """A contact sheet, in reading order."""
    if not 0 < len(models) <= MAX_MODELS:
        raise UsageError(f"a sheet holds 1 to {MAX_MODELS:,} models; choose some with a filter")
    columns = min(len(models), max(COLUMNS + 1, math.ceil(len(models) ** 0.5)))
    sheet = Image.new("RGB", corner(columns, -(-len(models) // columns)), PAGE)
    for place, card in enumerate(_cards(index, models)):
        sheet.paste(card, corner(place % columns, place // columns))
    return sheet


def _cards(index: Index, models: Sequence[Model]) -> Iterator[Image.Image]:
    with ThreadPoolExecutor(min(4, usable_cores())) as pool:
        pictures = pool.map(partial(hit_picture, index), models)
        for rank, (model, place, picture) in enumerate(zip(models, places(models), pictures, strict=True), 1):
            triangles = f"{model.triangles:,} tri" if model.triangles else ""
            facts = [model.size_label, triangles, *model.tags]
            card = draw_card(picture, [hit_name(model), place, " \u00b7 ".join(filter(None, facts))], EDGE)
            notes = [f"+{len(model.copies)}" * bool(model.copies), "missing" * model.missing]
            pen = ImageDraw.Draw(card)
            pen.text((CELL - 9, 7), " ".join(filter(None, notes)), ACCENT, label_font(12), "ra")
            if isinstance(model, Hit):
                weak = model.confidence is not None and model.confidence < 0.5
                pen.text((9, 7), f"#{rank}  {model.score:.2f}" + "  not close" * weak, MUTED, label_font(11))
            yield card
