"""Bases, rafts, brims and small or tiled floors: a flat layer at the bottom, wider than what stands on it."""

import numpy as np

from sbsr.subject.contours import Contours
from sbsr.subject.scene import PARALLEL, Clutter, Doubles, Mask, Scene, Verdict, frame_of

_THICKEST = 0.45
"""Of a base, as a share of its width."""
_BRIM = 0.025
"""The most that a brim or raft is thick, as a share of the file's size."""
_CONTACT = 0.0008
"""Heights this near, as a share of the file's size, are one. It is less than a print's first layer."""


def bases(scene: Scene) -> Clutter | None:
    points, normals = scene.samples
    verticals = scene.verticals
    heights, facing = verticals @ points.T, np.abs(verticals @ normals.T)
    ups, facing = np.concatenate([verticals, -verticals]), np.concatenate([facing, facing])
    lifts = np.concatenate([heights, -heights])
    lifts -= lifts.min(1)[:, None]
    level, lowest = facing > PARALLEL, lifts < _CONTACT * scene.size
    # A base has a flat sole, if only a rim, and a top. Each is some hundredths of the surface.
    soles = (level & lowest).sum(1)
    tops = (
        (facing > 0.8) & ~lowest & (lifts < np.minimum(0.7 * lifts.max(1), _THICKEST * scene.size)[:, None])
    )
    found = [_mat(scene)]
    for end in np.flatnonzero((soles >= 0.01 * len(points)) & (tops.sum(1) >= np.maximum(0.3 * soles, 5))):
        found.append(_base(scene, ups[end], lifts[end], tops[end], level[end]))
    return max(filter(None, found), key=lambda base: base.verdict, default=None)


def _mat(scene: Scene) -> Clutter | None:
    """A sheet without thickness that the model stands on, too small to be a backdrop."""
    shell = int(scene.areas.argmax())
    extents = scene.highs[shell] - scene.lows[shell]
    axis = int(extents.argmin())
    if extents[axis] > _CONTACT * scene.size or not axis or scene.areas.sum() < 1.1 * scene.areas[shell]:
        return None
    low, high = scene.box(~scene.only(shell))
    margins = np.delete(np.minimum(low - scene.lows[shell], scene.highs[shell] - high), axis)
    if low[axis] < scene.lows[shell, axis] - 0.03 * scene.size or margins.min() < 0.01 * scene.size:
        return None
    return scene.clutter(
        scene.only(shell), Verdict.LIKELY if high[axis] - low[axis] > 0.1 * scene.size else Verdict.POSSIBLE
    )


def _base(scene: Scene, up: Doubles, lifts: Doubles, tops: Mask, level: Mask) -> Clutter | None:
    """The arguments after `up` describe the scene's samples."""
    contact, usual = _CONTACT * scene.size, scene.is_usual(up)
    flats = np.sort(lifts[tops & level])
    # The lowest two heights that several samples share, for a base may be stepped.
    shared = flats[3:][flats[3:] - flats[:-3] < contact].tolist()
    spans = [(top, top) for i, top in enumerate(shared) if not i or top - shared[i - 1] > contact][:2]
    if not spans and usual:  # A sculpted top.
        rough = np.sort(lifts[tops])
        rough = rough[rough < 2 * rough[len(rough) // 8]]
        spans = [(0.7 * rough[0], rough[-1])]
    frame, upright = frame_of(up), up[1:].min() > -PARALLEL
    places = scene.samples.points @ frame[:2].T
    for under, over in reversed(spans):
        above = lifts > over + contact
        upper, lower = places[above], places[~above]
        if len(upper) < 2:
            continue
        low, high = lower.min(0), lower.max(0)
        width = (high - low).max()
        margin = float(np.minimum(upper.min(0) - low, high - upper.max(0)).min() / width)
        if width < max(over / (_THICKEST if under == over else 0.2), 0.2 * scene.size) or margin < (
            -0.6 if usual and under == over else 0.01 if upright else 0.06
        ):
            continue
        layer = _Layer(scene, frame, float(scene.samples.points[lifts.argmin()] @ up), under, over)
        if verdict := layer.verdict(margin, float(lifts.max())):
            return Clutter(layer.faces(), verdict)
    return None


class _Layer:
    """What lies between a sole at the height `bottom`, and a top from `under` to `over` higher than that."""

    def __init__(self, scene: Scene, frame: Doubles, bottom: float, under: float, over: float) -> None:
        self.scene, self.up, self.thickness = scene, frame[2], over
        self.top = bottom + over + _CONTACT * scene.size
        # A model may hover over its base, or touch it only at a point.
        self.cuts = Contours(scene, frame, np.array([bottom + 0.6 * under, self.top + 0.002 * scene.size]))
        self.boxes = self.cuts.extents[:, 0] * self.cuts.extents[:, 1]
        self.within = self.cuts.levels == 0

    def verdict(self, margin: float, height: float) -> Verdict | None:
        """`margin` is how far the layer reaches beyond all that is above it, as a share of its width."""
        scene, cuts = self.scene, self.cuts
        footprint, standing = cuts.per_level(self.boxes).tolist()
        thin, usual = self.thickness < _BRIM * scene.size, scene.is_usual(self.up)
        if standing >= (0.9 if thin else 0.8) * footprint:
            return None
        widest = (self.boxes * self.within).argmax()
        extents = cuts.extents[widest]
        if (
            margin > 0.2
            and self.thickness < 0.04 * scene.size
            and height > 3 * self.thickness
            and self._is_tiled()
        ):
            return Verdict.LIKELY
        if (
            self.thickness < 0.4 * _BRIM * scene.size
            and self.up[2] > PARALLEL
            and cuts.closed[self.within].all()
            and standing < 0.6 * footprint
        ):
            return Verdict.LIKELY
        fill = abs(cuts.areas[widest]) / self.boxes[widest]
        convex = cuts.closed[widest] and fill > 0.48 and cuts.perimeters[widest] < 2.02 * extents.sum()
        aspect = extents.max() / extents.min()
        if not convex or self.boxes[widest] < 0.5 * footprint or aspect > (8 if thin else 2.2):
            return None
        footprint = self.boxes[widest]  # Not counting the inside of a hollow one.
        if standing >= (0.9 if thin else 0.8) * footprint:
            return None
        separate = self._shell_tops()[cuts.shells[widest]] < self.top
        square = fill > 0.95
        if not separate:
            holed = (
                self.within & (cuts.areas * cuts.areas[widest] < 0) & (self.boxes < 0.3 * footprint)
            ).any()
            if holed or (square and margin < 0.01) or (standing > 0.7 * footprint and not thin):
                return None
        if self._is_foot(widest, standing / footprint):
            return Verdict.POSSIBLE if usual else None
        upright = usual or self.up[1:].min() > -PARALLEL  # Upside down, it is the top of a table.
        if square:
            likely = separate and usual and margin > 0.05
        else:
            likely = upright and aspect < (1.6 if separate else 1.2) and margin > -0.2
        return Verdict.LIKELY if likely and height > 2 * self.thickness else Verdict.POSSIBLE

    def _is_tiled(self) -> bool:
        cuts, within = self.cuts, self.within
        spread = (cuts.highs[within].max(0) - cuts.lows[within].min(0)).prod()
        return bool(within.sum() >= 9 and np.abs(cuts.areas[within].sum()) > 0.8 * spread)

    def _is_foot(self, widest: np.intp, share: float) -> bool:
        """Whether a single stem rises from its middle, as from the foot of a lamp or a glass."""
        cuts, stems = self.cuts, ~self.within
        offsets = (cuts.lows + cuts.highs)[stems] - (cuts.lows + cuts.highs)[widest]
        return bool(
            len(offsets) and share < 0.25 and np.abs(offsets).max() < 0.05 * cuts.extents[widest].max()
        )

    def _shell_tops(self) -> Doubles:
        return self.scene.spans(self.up)[1]

    def faces(self) -> Mask:
        scene, cuts = self.scene, self.cuts
        pieces = np.zeros_like(scene.all)
        pieces[cuts.shells[self.within]] = True
        tops = self._shell_tops()
        if tops[cuts.shells[(self.boxes * self.within).argmax()]] < self.top:
            return (pieces & (tops < self.top))[scene.labels]
        return scene.faces_among(scene.points @ self.up < self.top)
