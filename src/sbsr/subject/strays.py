"""Strays: specks and forgotten objects far from the model."""

import numpy as np

from sbsr.subject.scene import Clutter, Mask, Scene, Verdict, lengths

_SPECK_GAP = 0.25
"""The gap, in diagonals of the model, that sets a speck apart. Loose parts of clean models come nearer."""
_SPECK_SHARE = 0.004
"""Of the model's area."""
_OBJECT_GAP = 0.8
"""The same for anything larger. Parts laid out side by side are nearer than this."""
_MAX_ROUNDS = 32


def core(scene: Scene, among: Mask) -> Mask:
    """The shells that are not far from the most detailed one, or from others that are not."""
    seed = (scene.details * among).argmax()
    low, high, area = scene.lows[seed], scene.highs[seed], scene.areas[seed]
    near = among
    for _ in range(_MAX_ROUNDS):
        gaps = lengths(np.maximum(np.maximum(scene.lows - high, low - scene.highs), 0))
        reach = np.where(scene.areas < _SPECK_SHARE * area, _SPECK_GAP, _OBJECT_GAP) * lengths(high - low)
        near = among & (gaps <= reach)
        if (near == among).all():
            break
        grown = scene.box(near)
        if (grown[0] == low).all() and (grown[1] == high).all():
            return near
        (low, high), area = grown, scene.areas @ near
    return among


def strays(scene: Scene) -> Clutter | None:
    if len(scene.all) == 1 or (near := core(scene, scene.all)).all():
        return None
    share = min(scene.details @ ~near / scene.details.sum(), scene.areas @ ~near / scene.areas.sum())
    if share < 0.2:
        return scene.clutter(~near, Verdict.SURE)
    # Objects of like weight: all are the model, unless each would be a dot in a picture of them all.
    low, high = scene.box(near)
    if (high - low).max() < scene.size / 8 and share < 0.7:
        return scene.clutter(~near, Verdict.LIKELY)
    return scene.clutter(~near, Verdict.POSSIBLE) if share < 0.4 else None
