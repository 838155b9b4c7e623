"""Viewpoints: where a model is seen from, and which way is up in the picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class View:
    """An orthographic view, as unit vectors in the model's own coordinates."""

    direction: tuple[float, float, float]
    """From the model towards the eye."""
    up: tuple[float, float, float]

    @classmethod
    def from_camera(cls, camera: NDArray[np.floating]) -> View:
        _, up, direction = camera.tolist()
        return cls(tuple(direction), tuple(up))

    def camera(self) -> Floats:
        return cameras(self.direction, self.up)


def unit(vectors: ArrayLike) -> Floats:
    vectors = np.asarray(vectors, np.float64)
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def cameras(directions: ArrayLike, ups: ArrayLike) -> Floats:
    """Rotations (..., 3, 3) whose rows point right, up and towards the eye."""
    back = unit(directions)
    right = unit(np.cross(np.asarray(ups), back))
    return np.stack([right, np.cross(back, right), back], axis=-2)


def orbit(azimuth: ArrayLike, elevation: ArrayLike) -> Floats:
    """Upright cameras for a Y-up model. In degrees: azimuth 0 looks at +Z, and 90 at +X."""
    a, e = np.broadcast_arrays(np.radians(azimuth), np.radians(elevation))
    back = np.stack([np.sin(a) * np.cos(e), np.sin(e), np.cos(a) * np.cos(e)], axis=-1)
    up = np.stack([-np.sin(a) * np.sin(e), np.cos(e), -np.cos(a) * np.sin(e)], axis=-1)
    return cameras(back, up)


def uniform_directions(count: int, seed: int = 0) -> Floats:
    """Evenly spread unit vectors, by Lloyd relaxation of random seeds over a dense sphere of points."""
    steps = np.arange(20_000) + 0.5
    height, angle = 1 - 2 * steps / len(steps), steps * np.pi * (3 - 5**0.5)
    radius = np.sqrt(1 - height**2)
    sphere = np.stack([radius * np.cos(angle), height, radius * np.sin(angle)], axis=1)
    seeds = sphere[np.random.default_rng(seed).choice(len(sphere), count, replace=False)]
    for _ in range(100):
        cell = (sphere @ seeds.T).argmax(axis=1)
        seeds = unit(np.stack([np.bincount(cell, axis, count) for axis in sphere.T], axis=1) + 1e-6 * seeds)
    return seeds


def uniform_cameras(count: int, seed: int = 0) -> Floats:
    """Cameras from evenly spread directions, each with a random up vector."""
    return cameras(uniform_directions(count, seed), np.random.default_rng([seed, 1]).normal(size=(count, 3)))
