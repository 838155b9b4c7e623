"""The poses in which one shape lies best on another that is like it but not equal.

A pose is 13 numbers: the rows of a rotation or reflection, a shift and a scale.
"""

from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

from sbsr._native import copies as kernels
from sbsr.copies.shape import Reals, Shape

_SIGNED_PERMUTATIONS = np.array(
    [np.diag(signs)[list(order)] for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]
)
_SPINS = 24  # Steps of 15 degrees leave every angle within ICP's reach.
_DEGENERATE = 0.02  # Principal spreads as close as this do not fix their axes.
_REACH = 0.2  # how far a revision may shift the centroid, and so how far ICP looks
_REFLECTION_COST = 0.1  # Added to a misfit, so that chance does not call a symmetric part mirrored.
# Successive halving: (poses kept of each hand, samples, ICP steps) for each stage. The first matters only for
# symmetric shapes, which have hundreds of starts.
_STAGES = [(256, 24, 0), (16, 32, 1), (5, 48, 3), (2, 128, 3)]


def best_poses(fixed: Shape, moving: Shape, scale: float, floor: float) -> Reals:
    """A few poses of each hand at that scale, the best first. Gaps under `floor` count as none."""
    turns = _turns(fixed, moving)
    poses = np.column_stack([turns.reshape(-1, 9), np.tile([0, 0, 0, scale], (len(turns), 1))])
    for kept, count, steps in _STAGES:
        if not steps and len(poses) <= 2 * _STAGES[1][0]:
            continue
        mirrored = is_reflection(poses)
        poses = poses[np.where(mirrored, mirrored.cumsum(), (~mirrored).cumsum()) <= kept]
        poses, misfits = kernels.refine(
            fixed.surface, moving.samples[:count], poses, steps, _REACH, floor, False
        )
        poses = poses[np.argsort(misfits + _REFLECTION_COST * is_reflection(poses), kind="stable")]
        poses = poses[_distinct(poses[:, :9], 0.05)]
    return poses


def polished(fixed: Shape, moving: Shape, pose: Reals, floor: float, scaling: bool) -> Reals:
    """The pose fitted as closely as it can be, with its scale too if `scaling`."""
    poses, _ = kernels.refine(fixed.surface, moving.samples[:384], pose, 8, _REACH / 4, floor / 4, scaling)
    return poses.ravel()


def turn_of(pose: Reals) -> Reals:
    return pose[:9].reshape(3, 3)


def is_reflection(poses: Reals) -> NDArray[np.bool_]:
    """For one pose or for each row."""
    return np.asarray(np.linalg.det(poses[..., :9].reshape(*poses.shape[:-1], 3, 3)) < 0)


def _turns(fixed: Shape, moving: Shape) -> Reals:
    """Rotations and reflections to start from, the likeliest first.

    They match the frames of the largest flat faces, which a revision seldom moves, and the principal axes.
    """
    pairs = [(ours, theirs) for ours in _flat_frames(fixed)[:1] for theirs in _flat_frames(moving)]
    pairs += [(fixed.axes, theirs) for theirs in _principal_frames(moving)]
    turns = np.concatenate([ours @ _SIGNED_PERMUTATIONS @ theirs.T for ours, theirs in pairs])
    errors = np.linalg.norm(turns @ moving.covariance @ turns.mT - fixed.covariance, axis=(1, 2))
    turns = turns[errors < 2 * errors.min() + 0.03][:512]
    return np.compress(_distinct(turns.reshape(-1, 9), 0.15), turns, 0)


def _flat_frames(shape: Shape) -> list[Reals]:
    """Frames, as columns, of the main normal and each of the next few that cross it."""
    normals = shape.main_normals
    sides = np.cross(normals[0], normals)
    lengths = np.linalg.norm(sides, axis=1, keepdims=True)
    sides = (sides / lengths.clip(0.5))[lengths[:, 0] > 0.5][:4]
    return list(np.stack(np.broadcast_arrays(normals[0], sides, np.cross(normals[0], sides)), -1))


def _principal_frames(shape: Shape) -> list[Reals]:
    """The principal axes, in steps about one of them if the other two are degenerate."""
    gaps = np.diff(shape.spreads)
    if gaps.min() > _DEGENERATE:
        return [shape.axes]
    x, y, z = np.roll(shape.axes, -gaps.argmin(), 1).T
    angles = np.arange(_SPINS // 4) * 2 * np.pi / _SPINS  # The permutations supply the quarter turns.
    return [
        np.column_stack([x * np.cos(a) + y * np.sin(a), y * np.cos(a) - x * np.sin(a), z]) for a in angles
    ]


def _distinct(turns: Reals, angle: float) -> NDArray[np.bool_]:
    """Which of these flattened matrices are not within about that angle of an earlier one."""
    return np.asarray((turns @ turns.T > 3 - angle**2).argmax(1) == np.arange(len(turns)))
