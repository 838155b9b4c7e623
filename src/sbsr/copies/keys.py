"""A model's copy key: invariants of exact integrals over its surface, and a summary of its mesh."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from sbsr._native import copies as kernels
from sbsr.copies.layout import EULER, KEY_LENGTH, SHAPE, VERTICES
from sbsr.inputs.meshes.geometry import Geometry

__all__ = ["KEY_LENGTH", "copy_key"]

_MAX_WELDED = 150_000  # triangles: above nearly any CAD part. Welding a scan would double its key's time.
_CREASE = 0.69  # radians: coarser than any exporter divides a curve, and no angle that designers favour


def copy_key(geometry: Geometry) -> NDArray[np.float32]:
    """The `KEY_LENGTH` numbers that `layout` describes."""
    radius, rounding, sums = kernels.integrals(geometry.vertices, geometry.faces)
    key = np.full(KEY_LENGTH, np.nan, np.float32)
    key[: SHAPE.start] = radius, geometry.millimetres or 0, rounding, len(geometry.faces)
    key[SHAPE.start : VERTICES.start] = _surface_invariants(sums)
    if len(geometry.faces) <= _MAX_WELDED:
        with suppress(ValueError):  # Welding leaves nothing of specks that lie far apart.
            surface = kernels.Surface(geometry.vertices, geometry.faces)
            key[VERTICES] = _vertex_invariants(surface.points())
            key[EULER:] = surface.topology(_CREASE)
    return key


def _surface_invariants(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    """SHAPE and HAND, from the fields of the kernel's `Integrals`.

    They are eigenvalues, norms and contractions. Unlike moments along principal axes, these stay continuous
    where axes are degenerate, and they move in proportion to a small change even in a symmetric part.
    """
    area = sums[-2]
    means = sums / area
    tensors, dn, distance = means[:81].reshape(9, 3, 3), means[81:84], means[-1]
    tensors[2] /= 2  # This brings the fourth moments to the range of the others.
    xx, nn, rrxx, ddnn = tensors[:4]
    xxx = tensors[6:]
    spectra = np.linalg.eigvalsh(tensors[:4])
    skew = xxx.trace()
    vectors = np.array([skew, dn, skew + dn, xx @ skew, nn @ skew, xx @ dn, xxx.reshape(3, 9) @ nn.ravel()])
    parts = [
        np.sqrt(abs(spectra[0])),
        [np.log(area) / 2, distance, np.sqrt(np.vdot(xxx, xxx)), np.vdot(xx, nn), np.vdot(xx, ddnn)],
        spectra[1:].ravel(),
        np.sqrt((vectors * vectors).sum(1)),
        (tensors[4:6].reshape(2, 9) @ np.array([xx, nn, xx @ xx, rrxx]).reshape(4, 9).T).ravel(),
    ]
    return np.concatenate(parts)


def _vertex_invariants(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The principal spreads and two higher moments, about the points' own mean and in their own radius."""
    weights = np.full(len(points), 1 / len(points))
    points = points - weights @ points
    squares = (points * points) @ np.ones(3)
    variance = weights @ squares
    spreads = np.sqrt(abs(np.linalg.eigvalsh(points.T @ points / (len(points) * variance))))
    skew = np.linalg.norm((weights * squares) @ points) / variance**1.5
    return np.array([*spreads, skew, np.log(weights @ squares**2 / variance**2) / 4])
