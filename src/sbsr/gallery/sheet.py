"""The result sheet: each query beside its hits."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from sbsr.cores import usable_cores
from sbsr.errors import UsageError
from sbsr.gallery.portraits import Pictured, hit_name, hit_picture, query_picture
from sbsr.search import Hit, Index

COLUMNS = 5
MAX_ROWS = 100
CELL, CAPTION, GAP, MARGIN = 220, 46, 12, 14
PAGE, CARD, EDGE, ACCENT, INK, MUTED = "#f3f4f8", "#ffffff", "#dfe2ea", "#4353e0", "#1b2030", "#646b80"


def draw_sheet(index: Index, answers: Sequence[tuple[str, Pictured | None, Sequence[Hit]]]) -> Image.Image:
    """Lay out each caption and query beside its hits, with each hit in the view that matched."""
    heights = [max(1, -(-len(hits) // COLUMNS)) for *_, hits in answers]
    if not 0 < sum(heights) <= MAX_ROWS:
        raise UsageError(
            f"a sheet holds 1 to {MAX_ROWS} rows of {COLUMNS} hits; ask for fewer hits or queries"
        )
    columns = 1 + min(COLUMNS, max(len(hits) for *_, hits in answers))
    sheet = Image.new("RGB", _corner(columns, sum(heights)), PAGE)
    top = 0
    with ThreadPoolExecutor(min(4, usable_cores())) as pool:
        for (caption, query, hits), height in zip(answers, heights, strict=True):
            pictures = pool.map(partial(hit_picture, index), hits)
            asked = Image.new("RGBA", (1, 1)) if query is None else query_picture(query)
            sheet.paste(_card(asked, caption, "query", ACCENT), _corner(0, top))
            for place, (hit, picture) in enumerate(zip(hits, pictures, strict=True)):
                card = _card(picture, hit_name(hit), f"#{place + 1}   {hit.score:.3f}", EDGE)
                sheet.paste(card, _corner(1 + place % COLUMNS, top + place // COLUMNS))
            top += height
    return sheet


def _corner(column: int, row: int) -> tuple[int, int]:
    return GAP + column * (CELL + GAP), GAP + row * (CELL + CAPTION + GAP)


def _card(picture: Image.Image, name: str, detail: str, edge: str) -> Image.Image:
    card = Image.new("RGB", (CELL, CELL + CAPTION), PAGE)
    pen = ImageDraw.Draw(card)
    pen.rounded_rectangle((0, 0, card.width - 1, card.height - 1), 8, CARD, edge)
    fitted = ImageOps.contain(picture.convert("RGBA"), (CELL - 2 * MARGIN,) * 2, Image.Resampling.LANCZOS)
    card.paste(fitted, ((CELL - fitted.width) // 2, (CELL - fitted.height) // 2), fitted)
    pen.text((MARGIN, CELL), _shortened(name, _font(14)), INK, _font(14))
    pen.text((MARGIN, CELL + 20), detail, MUTED, _font(12))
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
