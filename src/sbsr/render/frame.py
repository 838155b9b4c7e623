"""A model's own axes, however it is turned in its file."""

import numpy as np
from numpy.typing import NDArray

from sbsr.render.views import cameras

Samples = NDArray[np.float32]
Frame = NDArray[np.float64]
VOXELS = 28
FILE_BONUS = 0.2
"""How much better than the file's axes others must fit. Most models are saved square to their axes."""


def find_frame(points: Samples, normals: Samples) -> Frame:
    """A rotation whose rows are the model's axes, in no particular order, from samples of its surface.

    The candidates are the file's axes, the principal axes, and those squared to the normals or to a large
    flat side. The one wins in which the model is most symmetric, most flat-sided and smallest.
    """
    centred = np.ascontiguousarray((points - points.mean(axis=0)).T)
    normals = np.ascontiguousarray(normals.T)
    principal = np.linalg.eigh((centred @ centred.T).astype(np.float64))[1].T
    principal[2] = np.cross(principal[0], principal[1])
    starts = [(principal, [0, 1, 2] * 3), (principal, []), *((principal, [axis]) for axis in range(3))]
    starts += [(frame, [2]) for frame in _flat_sides(normals)]
    frames = np.array([np.eye(3), *(_squared(frame, normals, pivots) for frame, pivots in starts)])
    fits = _fits(frames.astype(np.float32), centred, normals)
    fits[0] += FILE_BONUS
    frame: Frame = frames[fits.argmax()]
    return frame


def _flat_sides(normals: Samples) -> list[Frame]:
    """Frames whose last axes are the two commonest normals."""
    some = normals[:, ::16]
    alike = np.abs(some.T @ some) > 0.999
    first = alike.sum(axis=1).argmax()
    second = (alike.sum(axis=1) * ~alike[first]).argmax()
    sides = [side for side in some.T[[first, second]].astype(np.float64) if side.any()]
    return [cameras(side, np.eye(3)[np.abs(side).argmin()]) for side in sides]


def _squared(frame: Frame, normals: Samples, pivots: list[int]) -> Frame:
    """Turn about each pivot axis in turn, to maximise the sum of (normal . axis)^4."""
    frame = frame.copy()
    for pivot in pivots:
        pair = [(pivot + 1) % 3, (pivot + 2) % 3]
        x, y = frame[pair].astype(np.float32) @ normals
        cos2, sin2 = x * x - y * y, 2 * x * y
        angle = np.arctan2(2 * (cos2 @ sin2), cos2 @ cos2 - sin2 @ sin2).astype(np.float64) / 4
        frame[pair] = (
            np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) @ frame[pair]
        )
    return frame


def _fits(frames: Samples, centred: Samples, normals: Samples) -> NDArray[np.float64]:
    fits = []
    for frame in frames:
        local = frame @ centred
        half = np.abs(local).max(axis=1, keepdims=True)
        cells = ((local / (half + 0.25 * half.max() + 1e-9) + 1) * (VOXELS / 2)).astype(np.int32)
        filled = np.zeros((VOXELS,) * 3, bool)
        filled[cells[0], cells[1], cells[2]] = True
        symmetry = max(
            np.count_nonzero(filled & np.flip(filled, axis)) for axis in range(3)
        ) / np.count_nonzero(filled)
        flatness = np.count_nonzero(np.abs(frame @ normals) > 0.997) / normals.shape[1]
        size = np.ptp(local, axis=1)
        fits.append(symmetry + flatness - 0.4 * np.log(size + 0.05 * size.max() + 1e-9).sum())
    return np.array(fits)
