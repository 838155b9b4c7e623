"""`vector-effect: non-scaling-stroke`, which resvg ignores: such a width is in pixels, not in user units."""

import math
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

THINNEST, THICKEST = 1, 4
"""In pixels of the rendering. The size at which the author saw the page is not known."""
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


def non_scaling_widths(root: Element, side: int) -> list[tuple[Element, float]]:
    """The elements with such a stroke, and its width in their own units on a page of `side` pixels."""
    if not any(map(_is_non_scaling, root.iter())):
        return []
    page = _numbers(root, "viewBox")[2:] or _pixels(root) or [side]
    by_id = {f"#{element.get('id')}": element for element in root.iter()}
    used: set[Element] = set()

    def walk(element: Element, scale: float, width: float) -> Iterator[tuple[Element, float]]:
        scale *= _own_scale(element, is_root=element is root)
        width = next(iter(_numbers(element, "stroke-width")), width)
        if _is_non_scaling(element) and width > 0 and scale > 0:
            yield element, min(max(width, THINNEST), THICKEST) / scale
        for child in element:
            if child not in used:
                yield from walk(child, scale, width)
        for key, link in element.items():
            if key.endswith("href") and link in by_id and by_id[link] not in used:
                used.add(target := by_id[link])  # It takes the scale of its first use.
                yield from walk(target, scale * _fit(target, _pixels(element)), width)

    return list(dict(walk(root, side / (max(page) or side), 1)).items())


def _is_non_scaling(element: Element) -> bool:
    return "non-scaling-stroke" in element.get("vector-effect", "")


def _own_scale(element: Element, is_root: bool) -> float:
    """The square root of the change in area under an element's transform and view box."""
    scale = 1.0 if is_root else _fit(element, _pixels(element))
    for name, arguments in re.findall(r"(scale|matrix)\s*\(([^)]*)", element.get("transform", "")):
        match name, list(map(float, _NUMBER.findall(arguments))):
            case "matrix", [a, b, c, d, _, _]:
                scale *= math.sqrt(abs(a * d - b * c))
            case "scale", [_, *_] as factors:
                scale *= math.sqrt(abs(factors[0] * factors[-1]))
    return scale


def _fit(element: Element, size: list[float]) -> float:
    box = _numbers(element, "viewBox")[2:]
    return min((length / extent for length, extent in zip(size, box, strict=False) if extent > 0), default=1)


def _pixels(element: Element) -> list[float]:
    """The width and height, unless they are shares of something else."""
    names = [name for name in ("width", "height") if "%" not in element.get(name, "")]
    return [number for name in names for number in _numbers(element, name)[:1]]


def _numbers(element: Element, name: str) -> list[float]:
    return list(map(float, _NUMBER.findall(element.get(name, ""))))
