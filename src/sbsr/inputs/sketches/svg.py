"""Rendering SVG, without letting it name a file or an address."""

from __future__ import annotations

import base64
import re
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import numpy as np
import resvg_py

from sbsr.errors import SketchError
from sbsr.inputs.sketches.css import apply_styles
from sbsr.inputs.sketches.hairlines import non_scaling_widths
from sbsr.inputs.sketches.pictures import open_picture
from sbsr.inputs.sketches.planes import bounds

if TYPE_CHECKING:
    from PIL.Image import Image

SIDE = 512
MAX_DEPTH = 100  # resvg recurses, and a thread's stack may be small
EMBEDDED = re.compile(r"data:image/(?:png|jpe?g|gif|webp);base64,([A-Za-z0-9+/=\s]*)")
CURE = "export it again as plain SVG or as PNG"


def render_svg(data: bytes) -> Image:
    """The page as an RGBA image, or a closer view of it if the drawing is small."""
    try:
        root = ElementTree.fromstring(data.lstrip())
        _confine(root, MAX_DEPTH)
        apply_styles(root)
        widths = non_scaling_widths(root, SIDE)
        page = _render(_text(root, widths, zoom=1))
    except (ElementTree.ParseError, LookupError, RecursionError, ValueError) as error:
        raise SketchError(f"not a valid SVG ({error}); {CURE}") from error

    pixels = np.asarray(page).view(np.uint32)[..., 0]
    drawn = pixels != pixels[:3, :3][-1, -1]  # the background, a little inside the corner
    drawn[[0, -1]] = drawn[:, [0, -1]] = False  # a background may cover these only in part
    if not drawn.any():
        return page
    rows, columns = bounds(drawn, margin=4)
    width, height = columns.stop - columns.start, rows.stop - rows.start
    if max(width, height) > SIDE // 2:
        return page
    text = _text(root, widths, zoom=SIDE / max(width, height))
    return _render(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{columns.start} {rows.start} {width} {height}">'
        f'<image width="{page.width}" height="{page.height}" '
        f'href="data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}"/></svg>'
    )


def _confine(element: ElementTree.Element, depth: int) -> None:
    """Drop every link but those to elements of this document and to embedded pictures."""
    if depth == 0:
        raise SketchError(f"the SVG nests over {MAX_DEPTH} elements deep; {CURE}")
    loads_files = element.tag.endswith(("image", "feImage"))  # these take even "#name" for a path
    for key, link in element.items():
        if key.endswith("href"):
            if embedded := EMBEDDED.fullmatch(link):
                open_picture(base64.b64decode(embedded[1]))  # refuses one past the size limit
            elif loads_files or not link.startswith("#"):
                del element.attrib[key]
    if element.tag.rpartition("}")[2] == "filter":  # blurs and shadows add no lines, and can take minutes
        element[:] = [ElementTree.Element(element.tag.removesuffix("filter") + "feOffset")]
    for child in element:
        _confine(child, depth - 1)


def _text(root: ElementTree.Element, widths: list[tuple[ElementTree.Element, float]], zoom: float) -> str:
    """The document, with the strokes that do not scale at their width under that magnification."""
    for element, width in widths:
        element.attrib |= {"stroke-width": f"{width / zoom:g}", "stroke-dasharray": "none"}
    return ElementTree.tostring(root, encoding="unicode")


def _render(text: str) -> Image:
    return open_picture(resvg_py.svg_to_bytes(text, width=SIDE, height=SIDE, dpi=96, skip_system_fonts=True))
