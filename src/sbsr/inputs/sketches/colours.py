"""Any CSS colour as the plain RGBA that resvg reads, for a light page."""

import numpy as np
from numpy.typing import NDArray
from tinycss2 import color5
from tinycss2.ast import Node

XYZ_TO_RGB = np.array([[3.2410, -1.5374, -0.4986], [-0.9692, 1.8760, 0.0416], [0.0556, -0.2040, 1.0570]])
"""To linear sRGB, as IEC 61966-2-1 has it."""
_LIGHT_SYSTEM_COLOURS = {"canvas", "field", "buttonface", "window", "highlighttext", "accentcolortext"}
_KEYWORDS = {"none", "context-fill", "context-stroke", "inherit"}


def plain_colour(tokens: list[Node]) -> str:
    """A paint's value. One that cannot be worked out takes the text's colour, so that it is still drawn."""
    first = tokens[0]
    if first.type == "url" or getattr(first, "lower_name", "") == "url":
        target = first.value if first.type == "url" else "".join(t.value for t in first.arguments[:1])
        return f"url({target}) {plain_colour(tokens[1:]) if tokens[1:] else ''}".strip()
    if first.type == "ident" and first.lower_value in _KEYWORDS:
        return str(first.lower_value)
    if (rgba := _rgba(first)) is None:
        return "currentColor"
    return "#" + bytes(np.rint(255 * rgba.clip(0, 1)).astype(np.uint8)).hex()


def split_arguments(function: Node) -> list[list[Node]]:
    """The tokens between a function's commas, without white space."""
    arguments: list[list[Node]] = [[]]
    for token in function.arguments:
        if token == ",":
            arguments.append([])
        elif token.type not in ("whitespace", "comment"):
            arguments[-1].append(token)
    return arguments


def _rgba(token: Node) -> NDArray[np.float64] | None:
    if token.type == "ident" and token.lower_value in _LIGHT_SYSTEM_COLOURS:
        return np.ones(4)
    if token.type == "function":
        first, *rest = split_arguments(token)
        if not first:
            return None
        if token.lower_name == "color-mix":
            return _mixed(rest[-2:] if len(rest) > 1 else [first, *rest])
        if getattr(first[0], "value", "") == "from" and first[1:]:  # A relative colour: take its origin.
            return _rgba(first[1])
    colour = color5.parse_color(token)
    return np.array([*_rgb(colour), colour.alpha]) if isinstance(colour, color5.color4.Color) else None


def _rgb(colour: color5.Color) -> NDArray[np.float64]:
    """Near enough to tell ink from paper: every RGB space is read as sRGB, and every white as D65."""
    if colour.space in ("hsl", "hwb"):
        colour = colour.to("srgb")
    elif colour.space in ("lab", "lch", "oklab", "oklch"):
        colour = colour.to("xyz-d65" if colour.space.startswith("ok") else "xyz-d50")
    values = np.array([value or 0 for value in colour.coordinates], np.float64)
    if colour.space == "device-cmyk":
        return np.asarray((1 - values[:3]) * (1 - values[3]))
    if colour.space.startswith("xyz"):
        values = XYZ_TO_RGB @ (
            values * color5.D65 / (color5.D50 if colour.space == "xyz-d50" else color5.D65)
        )
    if colour.space.startswith("xyz") or colour.space == "srgb-linear":
        values = values.clip(0) ** (1 / 2.2)
    return np.resize(values, 3)


def _mixed(parts: list[list[Node]]) -> NDArray[np.float64] | None:
    """`color-mix` of two colours, each with an optional percentage, in sRGB."""
    colours = [_rgba(token) for part in parts for token in part if token.type != "percentage"]
    if len(parts) != 2 or len(colours) != 2:
        return None
    first, second = (next((t.value / 100 for t in part if t.type == "percentage"), None) for part in parts)
    share = first if first is not None else 1 - second if second is not None else 0.5
    rgba = np.array([(0, 0, 0, 1) if colour is None else colour for colour in colours])
    weights = rgba[:, 3] * (share, 1 - share)
    return np.append(weights @ rgba[:, :3] / max(weights.sum(), 1e-9), weights.sum())
