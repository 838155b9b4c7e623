"""A model's copy key: invariants of exact integrals over its surface."""

import numpy as np
from numpy.typing import NDArray

from sbsr.copies.layout import KEY_LENGTH
from sbsr.inputs.meshes.geometry import Geometry

__all__ = ["KEY_LENGTH", "copy_key"]

_BATCH = 1 << 14
# Dunavant's six-point rule, which is exact for polynomials of degree four on a triangle.
_NODES = np.concatenate([a + (1 - 3 * a) * np.eye(3) for a in (0.445948490915965, 0.091576213509771)])
_WEIGHTS = np.repeat([0.223381589678011, 0.109951743655322], 3)


def copy_key(geometry: Geometry) -> NDArray[np.float32]:
    """`KEY_LENGTH` numbers that do not depend on triangulation, winding, position or rotation."""
    batches = [geometry.faces[start : start + _BATCH] for start in range(0, len(geometry.faces), _BATCH)]
    area, centre = 0.0, np.zeros(3)
    for faces in batches:
        corners = geometry.vertices[faces].astype(np.float64)
        areas, _ = _areas_and_normals(corners)
        area += areas.sum()
        centre += areas @ corners.mean(1)
    centre /= area
    sums = [_integrals(geometry.vertices[faces] - centre) for faces in batches]
    xx, xxx, rrxx, nn, ddnn, dn, d, twist, swirl = (sum(parts) / area for parts in zip(*sums, strict=True))
    radius = np.sqrt(np.trace(xx))
    xx, xxx, rrxx, ddnn = xx / radius**2, xxx / radius**3, rrxx / radius**4 / 2, ddnn / radius**2
    dn, d, twist, swirl = dn / radius, d / radius, twist / radius, swirl / radius**3
    skew = np.einsum("iij->j", xxx)
    spectra = np.linalg.eigvalsh([xx, nn, rrxx, ddnn])
    vectors = [skew, dn, skew + dn, xx @ skew, nn @ skew, xx @ dn, np.einsum("ijk,jk", xxx, nn)]
    rounding = abs(geometry.vertices).max() * 2**-23 / radius + 2e-6
    key = [
        [radius, geometry.millimetres or 0, rounding],
        np.sqrt(spectra[0].clip(0)),
        spectra[1:].ravel(),
        np.linalg.norm(vectors, axis=1),
        [np.log(area / radius**2) / 2, d, np.linalg.norm(xxx), np.vdot(xx, nn), np.vdot(xx, ddnn)],
        np.einsum("aij,bij->ab", [twist, swirl], [xx, nn, xx @ xx, rrxx]).ravel(),
    ]
    return np.concatenate(key).astype(np.float32)


def _areas_and_normals(corners: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    lengths = np.linalg.norm(normals, axis=1)
    return lengths / 2, normals / np.maximum(lengths, 1e-300)[:, None]


def _integrals(corners: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    areas, n = _areas_and_normals(corners)
    x = (_NODES @ corners).reshape(-1, 3)
    wx = x * np.outer(areas, _WEIGHTS).reshape(-1, 1)
    d = (n * corners[:, 0]).sum(1)
    wn = n * areas[:, None]
    return [
        wx.T @ x,
        (wx.T @ (x[:, :, None] * x[:, None]).reshape(-1, 9)).reshape(3, 3, 3),
        (wx.T * (x * x).sum(1)) @ x,
        wn.T @ n,
        (wn.T * d**2) @ n,
        d @ wn,
        areas @ abs(d),
        wn.T @ np.cross(corners.mean(1), n),
        wx.T @ np.cross(x, (n * d[:, None]).repeat(6, 0)),
    ]
