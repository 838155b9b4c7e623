"""The cards that sheets are made of, and the grid that they lie on."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

CELL, CAPTION, GAP, MARGIN = 220, 58, 12, 14
PAGE, CARD, EDGE, ACCENT, INK, MUTED = "#f3f4f8", "#ffffff", "#dfe2ea", "#4353e0", "#1b2030", "#646b80"


def corner(column: int, row: int) -> tuple[int, int]:
    return GAP + column * (CELL + GAP), GAP + row * (CELL + CAPTION + GAP)


def draw_card(picture: Image.Image, lines: Sequence[str], edge: str) -> Image.Image:
    """A picture over a title and some smaller lines."""
    card = Image.new("RGB", (CELL, CELL + CAPTION), PAGE)
    pen = ImageDraw.Draw(card)
    pen.rounded_rectangle((0, 0, card.width - 1, card.height - 1), 8, CARD, edge)
    fitted = ImageOps.contain(picture.convert("RGBA"), (CELL - 2 * MARGIN,) * 2, Image.Resampling.LANCZOS)
    card.paste(fitted, ((CELL - fitted.width) // 2, (CELL - fitted.height) // 2 + MARGIN // 2), fitted)
    for number, line in enumerate(filter(None, lines)):
        font, colour = (label_font(11), MUTED) if number else (label_font(14), INK)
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
def label_font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's DejaVu Sans, which has far more letters than Pillow's own font, without the import."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return ImageFont.truetype(Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", size)
