"""Lower levels of detail without names: a coarser copy of the model in the same place, listed next to it."""

import numpy as np

from sbsr.subject.scene import Clutter, Doubles, Mask, Scene, Verdict

_DRIFT = 0.08
"""How far simplifying may move a side of the model's box, as a share of its size."""
_FINER = 1.4
"""The least ratio of faces to a unit of area. Each level usually has half the faces of the one before."""
_SAMPLES = 400
_MAX_TRIES = 3


def lower_levels(scene: Scene) -> Clutter | None:
    if len(scene.all) == 1:
        return None
    # Row i compares the shells up to i with those after it.
    sides = np.concatenate([-scene.lows, scene.highs], axis=1)
    before, after = np.maximum.accumulate(sides)[:-1], np.maximum.accumulate(sides[::-1])[-2::-1]
    cuts = np.flatnonzero(np.abs(before - after).max(1) < _DRIFT * scene.size)
    if not len(cuts):
        return None
    areas, faces = scene.areas.cumsum(), scene.face_counts.cumsum()
    area_shares, face_shares = areas[cuts] / areas[-1], faces[cuts] / faces[-1]
    contrasts = np.log(face_shares * (1 - area_shares) + 1e-12) - np.log(
        area_shares * (1 - face_shares) + 1e-12
    )
    usable = (np.abs(area_shares - 0.5) < 0.3) & (np.abs(contrasts) > np.log(_FINER))
    # The excess of faces over area peaks where the fine shells end.
    excess = np.abs(face_shares - area_shares) * usable
    for best in np.argsort(-excess)[: min(usable.sum(), _MAX_TRIES)]:
        coarse = (np.arange(len(scene.all)) > cuts[best]) == (contrasts[best] > 0)
        if _coincide(scene, coarse):
            return scene.clutter(coarse, Verdict.POSSIBLE)
    return None


def _coincide(scene: Scene, chosen: Mask) -> bool:
    """Whether nearly all of the chosen shells lie along the others, and the others along them."""
    first, second = (scene.sample(side, _SAMPLES).points - scene.lows[0] for side in (chosen, ~chosen))
    if np.abs(first.mean(0) - second.mean(0)).max() > 0.04 * scene.size:
        return False
    reach = 0.03 * scene.size + 0.6 * (scene.areas.sum() / 2 / _SAMPLES) ** 0.5
    return _share_near(first[::4], second, reach) > 0.9 and _share_near(second[::4], first, reach) > 0.85


def _share_near(points: Doubles, others: Doubles, reach: float) -> float:
    squares = ((others**2).sum(1) - 2 * points @ others.T).min(1) + (points**2).sum(1)
    return float((squares < reach**2).mean())
