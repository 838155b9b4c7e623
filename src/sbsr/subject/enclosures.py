"""Convex shells that fit around the rest: unnamed collision meshes, and boxes with their contents."""

from itertools import compress

import numpy as np

from sbsr.subject.backdrops import outermost
from sbsr.subject.scene import Clutter, Doubles, Mask, Samples, Scene, Verdict

_MAX_PIECES = 8
"""Of a collision mesh made of several convex pieces."""
_SAMPLES = 128


def enclosures(scene: Scene) -> Clutter | None:
    if len(scene.all) == 1:
        return None
    pieces = _outer(_convex_pieces(scene), 0.005 * scene.size)
    chosen = np.zeros_like(scene.all)
    for count, shell in enumerate(pieces, 1):
        chosen[shell] = True
        if verdict := _verdict(scene, chosen, list(pieces.values())[:count]):
            return scene.clutter(chosen, verdict)
    return None


def _convex_pieces(scene: Scene) -> dict[int, Samples]:
    """The closed convex ones among the shells with the largest boxes, with normals that point outwards."""
    x, y, z = (scene.highs - scene.lows).T
    volumes = x * y * z
    # A convex solid has no more area than its box. Collision meshes are coarse, unless they are one hull.
    solid = (scene.areas < 2.002 * (x * y + y * z + z * x)) & (volumes > 0.03 * volumes.max())
    solid &= (scene.face_counts <= 1000) | (volumes > 0.8 * scene.extents.prod())
    largest = np.argsort(-volumes * solid)[: min(solid.sum(), _MAX_PIECES)]
    if (
        not len(largest)
        or (scene.highs[largest].max(0) - scene.lows[largest].min(0) < scene.extents - 0.1 * scene.size).any()
    ):
        return {}
    pieces: dict[int, Samples] = {}
    misses = 0
    for shell in largest.tolist():
        if not scene.areas[shell] or misses > len(pieces) + 2:
            break
        misses += 1
        points, normals = samples = scene.sample(scene.only(shell), _SAMPLES // 2)
        if outermost(samples, points, 0.002 * scene.diagonals[shell]).all():
            normals *= np.sign(((points - points.mean(0)) * normals).sum(1))[:, None]
            if (normals.mean(0) ** 2).sum() < 0.05:
                pieces[shell], misses = samples, misses - 1
    return pieces


def _outer(pieces: dict[int, Samples], tolerance: float) -> dict[int, Samples]:
    """Those that are not within the others, as a model's own convex parts are."""
    if len(pieces) < 2:
        return pieces
    points = np.concatenate([piece.points[::4] for piece in pieces.values()])
    within = np.array([_depths(piece, points) > -tolerance for piece in pieces.values()])
    within = within.reshape(len(pieces), len(pieces), -1)
    kept = np.ones(len(pieces), bool)
    for index in reversed(range(len(pieces))):
        kept[index] = False
        kept[index] = not within[kept, index].any(0).all()
    return dict(compress(pieces.items(), kept))


def _depths(piece: Samples, points: Doubles) -> Doubles:
    """How far each point is inside a convex piece."""
    offsets = np.einsum("ij,ij->i", piece.points, piece.normals)
    depths: Doubles = (offsets - points @ piece.normals.T).min(1)
    return depths


def _verdict(scene: Scene, chosen: Mask, pieces: list[Samples]) -> Verdict | None:
    if scene.areas @ ~chosen < 0.02 * (scene.areas @ chosen) or scene.face_counts @ ~chosen < 24:
        return None
    (low, high), (inner_low, inner_high) = scene.box(chosen), scene.box(~chosen)
    size = float((high - low).max())
    slack = np.r_[inner_low - low, high - inner_high] / size
    if slack.min() < -0.1 or slack.max() > (0.3 if len(pieces) == 1 else 0.06):
        return None
    points = scene.sample(~chosen, _SAMPLES).points
    depths = np.max([_depths(piece, points) for piece in pieces], axis=0) / size
    # Windows, labels and trim lie on a body. Contents lie within it.
    # A model that is nearly convex lies on its hull too, but all over it.
    wrapped = (depths > -0.002).mean() > 0.98 and scene.areas @ ~chosen > 0.6 * (scene.areas @ chosen)
    inside = (depths > -0.01).mean()  # A simplified hull cuts corners.
    if inside < (0.7 if len(pieces) == 1 else 0.9) or ((depths > 0.005).mean() < 0.3 and not wrapped):
        return None
    return Verdict.LIKELY if slack.max() < 0.06 and inside > 0.9 else Verdict.POSSIBLE
