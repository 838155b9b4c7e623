"""How the shape that a person draws differs from the model: wrong proportions, and a naive projection."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from sbsr.render.views import unit

Floats = NDArray[np.float32]
Generator = np.random.Generator
SLABS = 8
KNOTS = np.linspace(0, 1, SLABS + 1)


def reproportioned(points: Floats, strength: float, rng: Generator, detail: float = 0.0) -> Floats:
    """Stretch slabs along each axis, which keeps a box's edges straight. The result is centred.

    `detail`, from 0 to 1, enlarges the slabs with most points, as people enlarge what is intricate.
    """
    moved = np.empty(points.shape, np.float32)
    for axis, column in enumerate(points.T.copy()):
        low = column.min()
        span = column.max() - low + 1e-6
        places = (column - low) / span
        widths = np.exp(np.interp(KNOTS[1:], [0, 1 / 3, 2 / 3, 1], rng.normal(0, 0.22 * strength, 4)))
        crowding = np.bincount((places * (SLABS - 1e-3)).astype(np.intp), minlength=SLABS) / len(places)
        ends = np.concatenate([[0], ((1 - detail) * widths / widths.sum() + detail * crowding).cumsum()])
        moved[:, axis] = np.interp(places, KNOTS, (ends - 0.5) * span * np.exp(rng.normal(0, 0.1 * strength)))
    return moved


def bent(vertices: Floats, rng: Generator) -> Floats:
    """Centred vertices under a smooth displacement, which stands in for another pose."""
    vertices = _in_sphere(vertices)
    waves = np.sin(vertices @ rng.normal(0, 1.8, (3, 4)) + rng.uniform(0, 7, 4))
    return (vertices + waves @ rng.normal(0, 0.04, (4, 3))).astype(np.float32)


def near(camera: NDArray[np.float64], rng: Generator) -> NDArray[np.float64]:
    """A camera up to 23 degrees away, which is half the gap between indexed views.

    One that faces a side squarely mostly stays so, since people draw elevations true.
    """
    square_on = np.abs(camera[2]).max() > 0.99 and rng.random() < 0.6
    angle = rng.uniform(0, 0.05) if square_on else rng.uniform(0.05, 0.4)
    return Rotation.from_rotvec(unit(rng.normal(size=3) * (1, 1, 0.2)) * angle).as_matrix() @ camera


def remembered(vertices: Floats, camera: NDArray[np.float64], strength: float, rng: Generator) -> Floats:
    """Vertices in a camera's frame: misproportioned, and in orthographic, oblique or perspective view."""
    vertices = _in_sphere(reproportioned(vertices, strength, rng, rng.uniform(0, 0.25) * strength))
    seen = vertices @ camera.T.astype(np.float32)
    if rng.random() < 0.35:  # The side that faces the eye most is drawn true, as in a cabinet projection.
        flat = camera[:2, np.argsort(np.abs(camera[2]))[:2]]
        true = np.where(np.abs(flat) == np.abs(flat).max(axis=0), np.sign(flat), 0)
        if abs(np.linalg.det(true)) > 0.5:
            seen[:, :2] = seen[:, :2] @ (true @ np.linalg.inv(flat)).T
    elif rng.random() < 0.5:
        seen[:, :2] /= 1 - rng.uniform(0, 0.3) * seen[:, 2:]
    return _in_sphere(seen)


def _in_sphere(vertices: Floats) -> Floats:
    return vertices / np.sqrt(np.einsum("ij,ij->i", vertices, vertices).max())
