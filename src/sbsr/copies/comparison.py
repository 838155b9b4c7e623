"""How one model is related to another, judged on their surfaces. Lengths are in radii."""

from typing import Literal, NamedTuple

import numpy as np

from sbsr._native import copies as kernels
from sbsr.copies.alignment import best_poses, is_reflection, polished, turn_of
from sbsr.copies.shape import Reals, Shape

Kind = Literal["same", "scaled", "mirrored", "revised"]

_TOLERANCE = 1e-4  # 0.003 mm on a 100 mm part: finer than it can be made, and coarser than float32
_MAX_TOLERANCE = 3e-3
_MAX_RESPLIT = 0.01  # the most that splitting bent quads otherwise may move a centroid or change a spread
_MAX_FACETING = 0.03  # the most that dividing curves otherwise may change a spread or the radius
_MAX_REVISION = 0.3  # the most that a revision may change a spread, as a share of it


class Relation(NamedTuple):
    kind: Kind
    scale: float
    """The second model's size over the first's, or 1 for a revision."""
    turn: Reals
    """The rotation or reflection that makes the second model lie as the first does."""


def compare(first: Shape, other: Shape, *, thorough: bool = True) -> Relation | None:
    """How `other` is related to `first`, if at all.

    Unless `thorough`, only surfaces that are equal to within rounding are found, which is far quicker.
    """
    tolerance = _tolerance(first, other)
    pose = _congruence(first, other, tolerance)
    if pose is not None:
        return _copy(first, other, pose, tolerance)
    if not thorough:
        return None
    ratio = _ratio(first, other)
    growth = abs(np.log((other.spreads * ratio + 0.01) / (first.spreads + 0.01))).max()
    poses = list(best_poses(first, other, ratio, tolerance)) if growth < _MAX_REVISION else []
    if _may_differ_by_facets(first, other, tolerance):
        same_size = abs(np.log(ratio)) < _MAX_FACETING
        starts = poses if poses and same_size else best_poses(first, other, 1, tolerance)
        for start in sorted(starts, key=lambda start: bool(is_reflection(start))):
            scaled = polished(first, other, start, tolerance, True)
            # Where few flat faces fix the scale, a coarser mesh is fitted as a smaller one.
            doubtful = same_size and abs(scaled[12] - ratio) > tolerance
            for pose in [polished(first, other, start, tolerance, False), scaled] if doubtful else [scaled]:
                if kernels.same_curves(first.facets, other.facets, pose, tolerance):
                    return _copy(first, other, pose, tolerance)
    if poses and _is_revision(first, other, poses[0], float(growth)):
        return Relation("revised", 1.0, turn_of(poses[0]))
    return None


def _tolerance(first: Shape, other: Shape) -> float:
    """How far apart two surfaces may lie and be the same."""
    # A plate's least spread is half its thickness, so thicknesses 1% apart are told apart, down to a foil.
    thin = max(0.005 * first.spreads[0], _TOLERANCE / 5)
    rounding = first.surface.rounding + other.surface.rounding
    if (abs(first.spreads - other.spreads) > np.maximum(0.01 * first.spreads, rounding / 2)).any():
        rounding = 0  # It cannot explain so much.
    # Three vertices fix a pose, and their rounding adds to that of the point being tested.
    return float(min(min(_TOLERANCE, thin) + 4 * rounding, _MAX_TOLERANCE))


def size_ratio(stored: float, first_unit: float | None, other_unit: float | None) -> float:
    """One model's size over the first's, from the ratio of their stored numbers and their units in mm.

    Numbers without a unit are read as millimetres or in the other file's unit, whichever is the nearer.
    """
    physical = stored * (other_unit or 1) / (first_unit or 1)
    if first_unit and other_unit:
        return physical
    return min(stored, physical, key=lambda reading: abs(np.log(reading)))


def _ratio(first: Shape, other: Shape) -> float:
    return size_ratio(other.radius / first.radius, first.millimetres, other.millimetres)


def _congruence(first: Shape, other: Shape, tolerance: float) -> Reals | None:
    """The pose in which the surfaces coincide: by a rotation if possible, so a symmetric part has no hand."""
    mismatch = max(*abs(first.spreads - other.spreads), abs(first.surface.area / other.surface.area - 1) / 2)
    if abs(first.spreads - other.spreads).max() < _MAX_RESPLIT:
        slack = 4 * tolerance + min(10 * mismatch, _MAX_RESPLIT)
        for mirrored in (False, True):
            pose = kernels.congruence(first.surface, other.surface, tolerance, slack, mirrored)
            if pose is not None:
                return pose
    return None


def _may_differ_by_facets(first: Shape, other: Shape, tolerance: float) -> bool:
    """Whether topology and proportions differ by no more than a coarser or finer mesh would explain."""
    gaps = abs(first.spreads - other.spreads)
    if gaps.max() > _MAX_FACETING or abs(first.euler - other.euler) > 0:
        return False
    finer, coarser = sorted([first.facets.most_sag, other.facets.most_sag])
    if not coarser:
        return False
    if first.triangles == other.triangles:  # The same facets, but for where each curve starts.
        same_area = abs(first.surface.area / other.surface.area - 1) <= 2 * tolerance
        return same_area and bool((gaps <= 0.001 * first.spreads + tolerance).all())
    # A stretch of 3% changes some spread by over 1.5%, and a 16-gon's are 1.3% less than its circle's.
    allowed = np.minimum(0.003 * first.spreads + coarser - finer, 0.015 * first.spreads)
    return bool((gaps <= allowed + tolerance).all())


def _is_revision(first: Shape, other: Shape, pose: Reals, growth: float) -> bool:
    """Whether the shapes are nearly the same all over, or are exactly the same over much of their detail."""
    there = kernels.distances(first.surface, other.samples, pose, 0.11, False)
    back = kernels.distances(other.surface, first.samples, pose, 0.11, True)

    def shared(gap: float) -> float:
        return float(min((there[::2] < gap).mean(), (back[::2] < gap).mean()))

    # 3% of a side is about 0.1, and meshes of one surface lie within 0.005. Real revisions keep half
    # of their area or more in place, and unrelated parts a third or less.
    if growth < 0.06 and (shared(0.1) > 0.95 or shared(0.005) > 0.8):
        return True
    # Boxes, plates and tubes of other sizes coincide over much of their area, but only in a few planes.
    common = other.samples[there < 0.005]
    planes = len(np.unique(np.round(abs((common[:, :3] * common[:, 3:6]).sum(1)) / 0.03)))
    return shared(0.005) > 0.47 and shared(0.05) > 0.75 and planes >= 12


def _copy(first: Shape, other: Shape, pose: Reals, tolerance: float) -> Relation:
    scale = _ratio(first, other) / float(pose[12])
    if abs(scale - 1) <= tolerance:
        scale = 1.0
    return Relation(
        "mirrored" if is_reflection(pose) else "same" if scale == 1 else "scaled", scale, turn_of(pose)
    )
