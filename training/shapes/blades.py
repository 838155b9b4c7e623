"""Thin things (leaves, fins, feathers, spines) and ways to spread many of them."""

import numpy as np
from numpy.typing import ArrayLike

from sbsr.shapes.families import Dice
from sbsr.shapes.solids import Axis, Floats, Solid, extrude, loft, path, spline


def noise(d: Dice, *shape: int) -> Floats:
    """Normally distributed numbers."""
    return np.random.default_rng(d.count(0, 2**31)).normal(size=shape)


def unit(vectors: ArrayLike) -> Floats:
    directions: Floats = np.asarray(vectors, float) / np.linalg.norm(
        np.asarray(vectors), axis=-1, keepdims=True
    )
    return directions


def blade(length: float, width: float, droop: float = 0, widest: float = 0.45, steps: int = 8) -> Solid:
    """A leaf that leaves the origin along Z, face up, and curls down through `droop` degrees."""
    t = np.linspace(0, 1, steps + 1)
    half = (0.02 + 0.48 * np.abs(np.sin(np.pi * t ** (np.log(0.5) / np.log(widest)))) ** 0.8) * width
    angles = np.radians(droop) * t
    y, z = (
        np.cumsum(step) - step[0]
        for step in (-np.sin(angles) * length / steps, np.cos(angles) * length / steps)
    )
    return loft(
        path(half[:, None] * [1, 0, -1, 0], y[:, None] + half[:, None] * [0.2, 0.02, 0.2, -0.06], z[:, None])
    )


def scrap(length: float, width: float) -> Solid:
    """The cheapest leaf: a flat diamond along Z."""
    corners = path([0, width / 2, 0, -width / 2], 0, [0, 0.4 * length, length, 0.4 * length])
    return Solid(corners, np.array([[0, 2, 1], [0, 3, 2]]))


def spike(length: float, radius: float) -> Solid:
    """A three-sided point along Z."""
    corners = path([radius, -radius, 0, 0], [-radius / 2, -radius / 2, radius, 0], [0, 0, 0, length])
    return Solid(corners, np.array([[0, 2, 3], [2, 1, 3], [1, 0, 3], [0, 1, 2]]))


def fin(outline: ArrayLike, thickness: float, axis: Axis = "x", rounded: bool = True) -> Solid:
    """A plate over an outline, whose coordinates are as for `extrude`."""
    return extrude(spline(outline, 3, closed=True) if rounded else outline, thickness, axis)


def scatter(
    solid: Solid, places: ArrayLike, aims: ArrayLike, sizes: ArrayLike = 1, ups: ArrayLike = (0.001, 1, 0.002)
) -> Solid:
    """Copies at these places, each turned so that its Z follows an aim and its Y leans towards an up."""
    at, forward = np.broadcast_arrays(np.atleast_2d(np.asarray(places, float)), unit(aims))
    across = unit(np.cross(np.asarray(ups, float), forward))
    frames = np.stack([across, np.cross(forward, across), forward], axis=1) * np.reshape(sizes, (-1, 1, 1))
    faces = solid.faces + len(solid.vertices) * np.arange(len(at))[:, None, None]
    return Solid((solid.vertices @ frames + at[:, None]).reshape(-1, 3), faces.reshape(-1, 3))


def spiral(count: int, low: float = -90, high: float = 90) -> Floats:
    """Directions spread evenly between two elevations, at the golden angle by which plants grow."""
    first, last = np.sin(np.radians([low, high]))
    y, around = np.linspace(first, last, count) * 0.999, 2.39996 * np.arange(count)
    return path(np.sqrt(1 - y * y) * np.cos(around), y, np.sqrt(1 - y * y) * np.sin(around))


def rumpled(d: Dice, solid: Solid, depth: float, wavelength: float) -> Solid:
    """A solid pushed about by a few random waves."""
    waves = np.sin(solid.vertices @ noise(d, 3, 6) * 4 / wavelength + 3 * noise(d, 6))
    return Solid(solid.vertices + waves @ noise(d, 6, 3) * depth / 2, solid.faces)
