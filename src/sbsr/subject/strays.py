"""Strays: specks and forgotten objects far from the model, and vertices that were flung away from it."""

import numpy as np

from sbsr.subject.scene import Clutter, Mask, Scene, Verdict, lengths

_SPECK_GAP = 0.25
"""The gap, in diagonals of the model, that sets a speck apart. Loose parts of clean models come nearer."""
_SPECK_SHARE = 0.004
"""The most that a speck has of the model's area."""
_OBJECT_GAP = 0.8
"""The gap for anything larger. Parts that are laid out side by side are nearer than this."""
_MAX_ROUNDS = 32
_SPIKE = 15
"""How many times a spike is as long as the model. A plain blade is under ten times its detailed hilt."""


def core(scene: Scene, among: Mask) -> Mask:
    """The cluster of shells that is the model. A stray may be finer than any one shell of that."""
    clusters = [_cluster(scene, among, int((scene.details * among).argmax()))]
    rest = scene.details * (among & ~clusters[0])
    if rest.sum() < 0.3 * (scene.details @ clusters[0]):
        return clusters[0]
    clusters.append(_cluster(scene, among, int(rest.argmax())))
    return max(clusters, key=lambda near: scene.details @ near * np.ptp(scene.box(near), axis=0).max() ** 0.5)


def _cluster(scene: Scene, among: Mask, seed: int) -> Mask:
    """The shells that are not far from one, or from others that are not."""
    low, high, area = scene.lows[seed], scene.highs[seed], scene.areas[seed]
    for _ in range(_MAX_ROUNDS):
        gaps = lengths(np.maximum(np.maximum(scene.lows - high, low - scene.highs), 0))
        reach = np.where(scene.areas < _SPECK_SHARE * area, _SPECK_GAP, _OBJECT_GAP) * lengths(high - low)
        near = among & (gaps <= reach)
        if (near == among).all():
            break
        # Dust would otherwise lead outwards from speck to speck.
        if scene.areas @ near < (1 + _SPECK_SHARE) * area:
            return near
        (low, high), area = scene.box(near), scene.areas @ near
    return among


def strays(scene: Scene) -> Clutter | None:
    if len(scene.all) == 1 or (near := core(scene, scene.all)).all():
        return _spikes(scene)
    share = min(scene.details @ ~near / scene.details.sum(), scene.areas @ ~near / scene.areas.sum())
    if share < 0.2:
        return scene.clutter(~near, Verdict.SURE)
    # Objects of like weight are all the model, unless each would be a dot in a picture of them all.
    low, high = scene.box(near)
    are_plain = scene.face_counts @ ~near < 0.05 * scene.face_counts.sum()
    if are_plain or ((high - low).max() < scene.size / 8 and share < 0.7):
        return scene.clutter(~near, Verdict.LIKELY)
    return scene.clutter(~near, Verdict.POSSIBLE) if share < 0.4 else None


def _spikes(scene: Scene) -> Clutter | None:
    """The faces of a few far vertices, such as the corners of a floor that is welded to the model."""
    some = np.sort(scene.points[:: len(scene.points) // 200 + 1], axis=0)
    few = len(some) // 40
    low, high = some[few], some[-1 - few]
    size = (high - low).max()
    if not few or _SPIKE * size > scene.size:
        return None
    near = ((scene.points > low - 2 * size) & (scene.points < high + 2 * size)).all(1)
    return Clutter(~scene.faces_among(near), Verdict.LIKELY) if near.mean() > 0.98 else None
