"""Sheets of cards: each query beside its hits, or the models of a library."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from sbsr.cores import usable_cores
from sbsr.errors import UsageError
from sbsr.gallery.labels import hit_name, places
from sbsr.gallery.portraits import Pictured, hit_picture, query_picture
from sbsr.search import Hit, Index, Model

COLUMNS = 5
MAX_ROWS, MAX_MODELS = 100, 1000
"""More would not fit in a picture that ordinary viewers open."""
CELL, CAPTION, GAP, MARGIN = 220, 58, 12, 14
PAGE, CARD, EDGE, ACCENT, INK, MUTED = "#f3f4f8", "#ffffff", "#dfe2ea", "#4353e0", "#1b2030", "#646b80"


def draw_sheet(index: Index, answers: Sequence[tuple[str, Pictured | None, Sequence[Hit]]]) -> Image.Image:
    """Lay out each caption and query beside its hits, with each hit turned towards the view that matched."""
    heights = [max(1, -(-len(hits) // COLUMNS)) for *_, hits in answers]
    if not 0 < sum(heights) <= MAX_ROWS:
        raise UsageError(
            f"a sheet holds 1 to {MAX_ROWS} rows of {COLUMNS} hits; ask for fewer hits or queries"
        )
    columns = 1 + min(COLUMNS, max(len(hits) for *_, hits in answers))
    sheet = Image.new("RGB", _corner(columns, sum(heights)), PAGE)
    top = 0
    for (caption, query, hits), height in zip(answers, heights, strict=True):
        asked = Image.new("RGBA", (1, 1)) if query is None else query_picture(query, index)
        sheet.paste(_card(asked, [caption, "query"], ACCENT), _corner(0, top))
        for place, card in enumerate(_cards(index, hits)):
            sheet.paste(card, _corner(1 + place % COLUMNS, top + place // COLUMNS))
        top += height
    return sheet


def draw_models(index: Index, models: Sequence[Model]) -> Image.Image:
    """A contact sheet, in reading order."""
    if not 0 < len(models) <= MAX_MODELS:
        raise UsageError(f"a sheet holds 1 to {MAX_MODELS:,} models; choose some with a filter")
    columns = min(len(models), max(COLUMNS + 1, math.ceil(len(models) ** 0.5)))
    sheet = Image.new("RGB", _corner(columns, -(-len(models) // columns)), PAGE)
    for place, card in enumerate(_cards(index, models)):
        sheet.paste(card, _corner(place % columns, place // columns))
    return sheet


def _cards(index: Index, models: Sequence[Model]) -> Iterator[Image.Image]:
    with ThreadPoolExecutor(min(4, usable_cores())) as pool:
        pictures = pool.map(partial(hit_picture, index), models)
        for rank, (model, place, picture) in enumerate(zip(models, places(models), pictures, strict=True), 1):
            triangles = f"{model.triangles:,} tri" if model.triangles else ""
            facts = [model.size_label, triangles, *model.tags]
            card = _card(picture, [hit_name(model), place, " \u00b7 ".join(filter(None, facts))], EDGE)
            notes = [f"+{len(model.copies)}" * bool(model.copies), "missing" * model.missing]
            pen = ImageDraw.Draw(card)
            pen.text((CELL - 9, 7), " ".join(filter(None, notes)), ACCENT, _font(12), "ra")
            if isinstance(model, Hit):
                weak = model.confidence is not None and model.confidence < 0.5
                pen.text((9, 7), f"#{rank}  {model.score:.2f}" + "  not close" * weak, MUTED, _font(11))
            yield card


def _corner(column: int, row: int) -> tuple[int, int]:
    return GAP + column * (CELL + GAP), GAP + row * (CELL + CAPTION + GAP)


def _card(picture: Image.Image, lines: Sequence[str], edge: str) -> Image.Image:
    """A picture over a title and some smaller lines."""
    card = Image.new("RGB", (CELL, CELL + CAPTION), PAGE)
    pen = ImageDraw.Draw(card)
    pen.rounded_rectangle((0, 0, card.width - 1, card.height - 1), 8, CARD, edge)
    fitted = ImageOps.contain(picture.convert("RGBA"), (CELL - 2 * MARGIN,) * 2, Image.Resampling.LANCZOS)
    card.paste(fitted, ((CELL - fitted.width) // 2, (CELL - fitted.height) // 2 + MARGIN // 2), fitted)
    for number, line in enumerate(filter(None, lines)):
        font, colour = (_font(11), MUTED) if number else (_font(14), INK)
        pen.text((MARGIN, CELL + 16 * number + 4 * bool(number)), _shortened(line, font), colour, font)
    return card


def _shortened(name: str, font: ImageFont.FreeTypeFont) -> str:
    """A name on one line, with as much of both its ends as fits."""
    shown = name = "".join(letter if letter.isprintable() else " " for letter in name)
    kept = min(len(name) // 2, 40)
    while font.getlength(shown) > CELL - 2 * MARGIN:
        shown = f"{name[:kept]}…{name[-kept:]}"
        kept -= 1
    return shown


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's DejaVu Sans, which has far more letters than Pillow's own font, without the import."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return ImageFont.truetype(Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", size)
