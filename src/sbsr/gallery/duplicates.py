"""The sheet of duplicates: each group side by side, turned alike and at one scale."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from os.path import commonprefix
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from sbsr.cores import usable_cores
from sbsr.errors import MeshError, UsageError
from sbsr.gallery.cards import ACCENT, CELL, EDGE, MARGIN, MUTED, PAGE, corner, draw_card, label_font
from sbsr.gallery.labels import hit_name, places
from sbsr.gallery.portraits import SIZE, upright_view
from sbsr.indexing import workers
from sbsr.render.views import View
from sbsr.search import Index

if TYPE_CHECKING:
    from sbsr.search.duplicates import Duplicate

MAX_GROUPS = 200
"""With a row for each, more would not fit in a picture that ordinary viewers open."""
COLUMNS = 8
_MIRROR = np.diag([-1.0, 1, 1])


class _Portrait(NamedTuple):
    picture: Image.Image
    span: float
    """The width or height that fills the picture, in the file's own numbers."""
    millimetres: float | None


def draw_duplicates(index: Index, groups: Sequence[Sequence[Duplicate]]) -> Image.Image:
    """Lay out groups from `Index.duplicates`. Small ones share a row, and a large one is cut short."""
    if not 0 < len(groups) <= MAX_GROUPS:
        raise UsageError(f"a sheet holds 1 to {MAX_GROUPS} groups; give it some of them")
    shown = [_varied(group) for group in groups]
    starts, column, row = [], 0, 0
    for members in shown:
        if column + len(members) > COLUMNS:
            column, row = 0, row + 1
        starts.append((column, row))
        column += len(members)
    columns = max(start + len(members) for (start, _), members in zip(starts, shown, strict=True))
    sheet = Image.new("RGB", corner(columns, row + 1), PAGE)
    with ThreadPoolExecutor(usable_cores()) as pool:
        strips = pool.map(partial(_strip, index), shown, map(len, groups))
        for (column, row), strip in zip(starts, strips, strict=True):
            sheet.paste(strip, corner(column, row))
    return sheet


def _varied(group: Sequence[Duplicate]) -> list[Duplicate]:
    """As many members as fit in a row, in their order, with one of each kind and scale before any repeat."""
    firsts = {group[place].kind_label: place for place in reversed(range(len(group)))}
    chosen = list(dict.fromkeys([*sorted(firsts.values()), *range(min(len(group), COLUMNS))]))[:COLUMNS]
    return [group[place] for place in sorted(chosen)]


def _strip(index: Index, members: list[Duplicate], count: int) -> Image.Image:
    """A group's cards, joined to one another."""
    pictures = _pictures(members, upright_view(index, members[0]))
    cards = []
    names, folders = _differences(list(map(hit_name, members)), 14), _differences(places(members), 11)
    for model, name, folder, picture in zip(members, names, folders, pictures, strict=True):
        card = draw_card(picture, [name, folder, model.size_label], EDGE)
        heading = model.kind_label or f"{count:,} models" + f", {len(members)} shown" * (count > len(members))
        ImageDraw.Draw(card).text((9, 7), heading, ACCENT if model.kind else MUTED, label_font(12))
        cards.append(card)
    strip = Image.new("RGB", (CELL * len(cards), cards[0].height))
    for place, card in enumerate(cards):
        strip.paste(card, (CELL * place, 0))
    ImageDraw.Draw(strip).rounded_rectangle((0, 0, strip.width - 1, strip.height - 1), 8, None, MUTED)
    return strip


def _differences(labels: list[str], font_size: int) -> list[str]:
    """Labels too long for a card lose some of what they all share, at their start and then their end."""
    if len(set(labels)) == 1:
        return labels
    start = len(commonprefix(labels))  # noqa: RUF071 - these are not paths
    end = len(commonprefix([label[start:][::-1] for label in labels]))  # noqa: RUF071
    # Four letters stay before the first difference, and four at the end for a suffix.
    cuts = [(head, 0) for head in range(max(start - 3, 1))]
    cuts += [(cuts[-1][0], tail) for tail in range(6, end + 1)]
    for head, tail in cuts:
        kept = [f"{label[head:-tail]}\u2026{label[-4:]}" if tail else label[head:] for label in labels]
        kept = ["\u2026" * bool(head) + label for label in kept]
        if max(map(label_font(font_size).getlength, kept)) <= CELL - 2 * MARGIN:
            break
    return kept


def _pictures(members: list[Duplicate], view: View) -> list[Image.Image]:
    """Each at the scale at which the largest fills its picture. One that can no longer be read is blank."""
    from sbsr.copies.comparison import size_ratio

    portraits = {}
    for place, model in enumerate(members):
        # A model of the other hand is seen from the mirrored side, so its picture is the first's, flipped.
        camera = (_MIRROR @ view.camera() @ _MIRROR if model.reflected else view.camera()) @ model.rotation
        with suppress(MeshError):
            portraits[place] = workers.call(_portray, model.path, model.member, View.from_camera(camera))
    basis = next(iter(portraits.values()), None)
    spans = {
        place: size_ratio(each.span / basis.span, basis.millimetres, each.millimetres)
        for place, each in portraits.items()
        if basis
    }
    pictures = [Image.new("RGBA", (SIZE, SIZE)) for _ in members]
    for place, span in spans.items():
        side = max(2, round(SIZE * span / max(spans.values())))
        shrunk = portraits[place].picture.resize((side, side), Image.Resampling.LANCZOS)
        pictures[place].paste(shrunk, ((SIZE - side) // 2,) * 2)
    return pictures


def _portray(path: Path, member: str | None, view: View) -> _Portrait:
    """The whole model, clutter and all, since that is what was compared. It runs in a worker."""
    from sbsr.inputs.meshes import read_geometry
    from sbsr.render.pictures import shaded

    geometry = read_geometry(path, member)
    span = max(np.ptp(geometry.vertices @ axis) for axis in view.camera()[:2])
    return _Portrait(shaded(geometry, view, SIZE), float(span), geometry.millimetres)
