"""Bases, rafts, brims and small or tiled floors: a flat layer at the bottom, wider than what stands on it."""

from functools import cached_property

import numpy as np

from sbsr.subject.contours import Contours
from sbsr.subject.scene import PARALLEL, Clutter, Doubles, Mask, Scene, Verdict, frame_of

_THICKEST = 0.45
"""Of a base, as a share of its width."""
_PLINTH = 1.0
"""The same for a plain solid of its own."""
_THIN = 0.025
"""The most that a raft is thick, as a share of the scene's size."""
_BRIM = 0.01
"""The same for a brim, which is a layer or two of a print."""
_CONTACT = 0.0008
"""Heights this near, as a share of the scene's size, are one. It is less than a print's first layer."""
_MAX_PAIRS = 1_000_000


def bases(scene: Scene) -> Clutter | None:
    points, normals = scene.samples
    ups = np.concatenate([scene.verticals, -scene.verticals])
    lifts, facing = ups @ points.T, np.abs(ups @ normals.T)
    lifts -= lifts.min(1)[:, None]
    level, lowest = facing > PARALLEL, lifts < _CONTACT * scene.size
    # A base has a flat sole, if only a rim, and a top. Each is some hundredths of the surface.
    soles = (level & lowest).sum(1)
    tops = (
        (facing > 0.8) & ~lowest & (lifts < np.minimum(0.72 * lifts.max(1), _THICKEST * scene.size)[:, None])
    )
    found = [_mat(scene)]
    for end in np.flatnonzero((soles >= 0.01 * len(points)) & (tops.sum(1) >= np.maximum(0.2 * soles, 5))):
        found.append(
            _base(scene, ups[end], lifts[end], _top_heights(scene, lifts[end], tops[end], level[end]))
        )
    return max(filter(None, found), key=lambda base: base.verdict, default=None)


def _mat(scene: Scene) -> Clutter | None:
    """A sheet without thickness that the model stands on, too small to be a backdrop."""
    extents = scene.highs - scene.lows
    areas = scene.areas * (extents[:, 1:].min(1) < _CONTACT * scene.size)
    shell = int(areas.argmax())
    axis = int(extents[shell].argmin())
    if areas[shell] < 0.15 * scene.size**2 or scene.areas.sum() < 1.02 * areas[shell]:
        return None
    low, high = scene.box(~scene.only(shell))
    margins = np.delete(np.minimum(low - scene.lows[shell], scene.highs[shell] - high), axis)
    if low[axis] < scene.lows[shell, axis] - 0.03 * scene.size or margins.min() < -0.2 * scene.size:
        return None
    if margins.min() < 0.01 * scene.size:
        # The floor of a house meets its walls. A mat under an overhanging model is bare at its edges.
        points = scene.samples.points
        lifts = (points[:, axis] - scene.lows[shell, axis]) / scene.size
        feet = np.delete(points[(lifts > _CONTACT) & (lifts < 0.1)], axis, 1)
        if len(feet) and np.ptp(feet, axis=0).prod() > 0.4 * np.delete(extents[shell], axis).prod():
            return None
    stands = high[axis] - low[axis] > 0.1 * scene.size
    return scene.clutter(scene.only(shell), Verdict.LIKELY if stands else Verdict.POSSIBLE)


def _top_heights(scene: Scene, lifts: Doubles, tops: Mask, level: Mask) -> list[tuple[float, float]]:
    """The least and greatest height of the lowest few flat steps, or else of one sculpted top."""
    contact = _CONTACT * scene.size
    flats = np.sort(lifts[tops & level])
    shared = flats[3:][flats[3:] - flats[:-3] < contact].tolist()
    if shared:
        return [(top, top) for i, top in enumerate(shared) if not i or top - shared[i - 1] > contact][:4]
    rough = np.sort(lifts[tops])
    rough = rough[rough < 2 * rough[len(rough) // 8]]
    return [(0.7 * rough[0], rough[-1])]


def _base(scene: Scene, up: Doubles, lifts: Doubles, tops: list[tuple[float, float]]) -> Clutter | None:
    """`lifts` are the heights of the scene's samples over the lowest of them."""
    (points, normals), frame, usual = scene.samples, frame_of(up), scene.is_usual(up)
    places, bottom = frame[:2] @ points.T, float(points[lifts.argmin()] @ up)
    best: tuple[_Layer, Verdict] | None = None
    previous = 0.0
    for step, (under, over) in enumerate(tops):
        # Steps that are overlapping solids have flats within them.
        if step >= 2 and not best and (len(scene.all) == 1 or over > 0.15 * scene.size):
            break
        within, previous = under - 0.4 * (under - previous), over
        above = lifts > over + _CONTACT * scene.size
        upper, lower = places[:, above], places[:, ~above]
        if upper.shape[1] < 2:
            break
        low, high = lower.min(1), lower.max(1)
        width = (high - low).max()
        if width < max(over / (0.2 if under != over else _PLINTH if usual else _THICKEST), 0.15 * scene.size):
            break
        margin = float(np.minimum(upper.min(1) - low, high - upper.max(1)).min() / width)
        if under != over:
            least = 0.01 if usual else np.inf
        elif usual:
            least = -2.5 if over < _THIN * scene.size else -1.0
        else:  # Every box has six flat sides, so only one with a curved rim may be overhung.
            least = 0.04 if (np.abs(normals[~above]).max(1) > PARALLEL).mean() > 0.97 else -0.25
        if margin < (max(least, -0.2) if step >= 2 else least):
            continue
        layer = _Layer(scene, frame, bottom + within, bottom + over, over)
        if (verdict := layer.verdict(margin, float(lifts.max()))) and (not best or layer.is_step_on(best[0])):
            best = layer, max(verdict, best[1] if best else verdict)
    return Clutter(best[0].faces(), best[1]) if best else None


class _Layer:
    """The bottom of a scene up to the height `top`, judged by one cut `within` it and one just above."""

    def __init__(self, scene: Scene, frame: Doubles, within: float, top: float, thickness: float) -> None:
        self.scene, self.up, self.thickness = scene, frame[2], thickness
        self.top = top + _CONTACT * scene.size
        self.cuts = Contours(scene, frame, np.array([within, self.top + 0.002 * scene.size]))
        self.boxes = self.cuts.extents[:, 0] * self.cuts.extents[:, 1]
        self.within = self.cuts.levels == 0

    @cached_property
    def outline(self) -> int:
        """The widest contour within it."""
        return int((self.boxes * self.within).argmax())

    @cached_property
    def beneath(self) -> Mask:
        """The shells that lie wholly within it."""
        return self.scene.spans(self.up)[1] < self.top

    @property
    def is_separate(self) -> bool:
        return bool(self.beneath[self.cuts.shells[self.outline]])

    @property
    def roundness(self) -> float:
        """The isoperimetric quotient of the outline: 1 for a circle, 0.91 a hexagon and 0.79 a square."""
        return float(np.pi * self.cuts.widths[self.outline] / self.cuts.perimeters[self.outline])

    def is_step_on(self, lower: _Layer) -> bool:
        alike = abs(self.roundness - lower.roundness) < 0.02
        return alike and self.boxes[self.outline] > 0.5 * lower.boxes[lower.outline]

    def verdict(self, margin: float, height: float) -> Verdict | None:
        """`margin` is how far the layer reaches beyond all that is above it, as a share of its width."""
        scene, cuts, within = self.scene, self.cuts, self.within
        footprint, standing = self._footprint(within), self._footprint(~within)
        thin = self.thickness < _THIN * scene.size
        if standing >= (0.9 if thin else 0.8) * footprint:
            return None
        if margin > 0.2 and self.thickness < 0.04 * scene.size and height > 2 * self.thickness:
            return Verdict.LIKELY if self._is_tiled() else self._as_base(margin, height, standing / footprint)
        # A brim has the outline of whatever touches the bed, and slicers have z up.
        is_brim = self.thickness < _BRIM * scene.size and self.up[2] > PARALLEL and cuts.closed[within].all()
        if is_brim and standing < 0.6 * footprint and abs(margin) > 0.02:
            is_panel = scene.areas.sum() < 3 * abs(cuts.areas @ within)  # It would be most of the part.
            return Verdict.POSSIBLE if is_panel else Verdict.LIKELY
        return self._as_base(margin, height, standing / footprint)

    def _as_base(self, margin: float, height: float, covered: float) -> Verdict | None:
        """`covered` is the share of its top that the model stands on."""
        scene, cuts, outline = self.scene, self.cuts, self.outline
        extents, box = cuts.extents[outline], self.boxes[outline]
        thin, usual = self.thickness < _THIN * scene.size, scene.is_usual(self.up)
        is_convex = abs(cuts.areas[outline]) > 0.48 * box and cuts.perimeters[outline] < 2.02 * extents.sum()
        is_whole = cuts.closed[outline] and box > 0.5 * self._footprint(self.within)
        if not is_convex or not is_whole or extents.max() > (8 if thin else 2.2) * extents.min():
            return None
        is_round = self.roundness > 0.85
        if self.thickness > _THICKEST * extents.max() and not (self.is_separate and covered < 0.4):
            return None
        if not self.is_separate:
            # A flange has screw holes, and the wall of a bracket rises from the edge of its plate.
            holes = self.within & (cuts.areas * cuts.areas[outline] < 0) & (self.boxes < 0.3 * box)
            if holes.any() or (not is_round and margin < 0.01) or (covered > 0.7 and not thin):
                return None
        least_margin = 0.04 if self.up[1:].min() > -PARALLEL else 0.15  # Table tops overhang their frames.
        if not usual and margin < least_margin and not (is_round and self.is_separate):
            return None
        if covered < 0.25 and self._has_one_stem():
            return Verdict.POSSIBLE if usual else None
        if is_round:
            # Upside down, it is the top of a table.
            likely = (usual or self.up[1:].min() > -PARALLEL) and margin > (
                -0.3 if self.is_separate else -0.1
            )
        elif self.is_separate:
            likely = usual and margin > (-0.3 if thin and covered < 0.25 else 0.05)
        else:
            likely = usual and thin and margin > 0.3
        own_area = 2 * abs(cuts.areas[outline]) + self.thickness * cuts.perimeters[outline]
        # A part of the design is thick, or just as wide as the rest, or has no more than a handle on it.
        doubts = [
            not likely,
            self.thickness > 0.3 * extents.max() or height < 1.5 * self.thickness,
            covered > (0.2 if abs(margin) < 0.025 else 0.6),
            abs(margin) < 0.06 and self._has_twin(),
            scene.areas.sum() < 1.15 * own_area and len(scene.corners) < 1000,
        ]
        return Verdict.POSSIBLE if any(doubts) else Verdict.LIKELY

    def _footprint(self, contours: Mask) -> float:
        """The area that some contours' boxes cover, roughly. Those inside others add little."""
        if not contours.any():
            return 0.0
        x, y = self.cuts.highs[contours].max(0) - self.cuts.lows[contours].min(0)
        return float(min(self.boxes @ contours, x * y))

    def _is_tiled(self) -> bool:
        cuts, within = self.cuts, self.within
        spread = (cuts.highs[within].max(0) - cuts.lows[within].min(0)).prod()
        return bool(within.sum() >= 4 and abs(cuts.areas @ within) > 0.45 * spread)

    def _has_one_stem(self) -> bool:
        """Whether all that rises from it does so from its middle, as from the foot of a lamp or a glass."""
        middles = self.cuts.lows + self.cuts.highs
        offsets = np.abs(middles[~self.within] - middles[self.outline])
        return bool(len(offsets) and offsets.max() < 0.05 * self.cuts.spans[self.outline])

    def _has_twin(self) -> bool:
        """Whether there is as much of a flat end at the top, as on an hourglass or a reel."""
        heights = self.scene.samples.points @ self.up
        sole, top = (
            np.sum(np.abs(heights - end) < _CONTACT * self.scene.size)
            for end in (heights.min(), heights.max())
        )
        return bool(0.6 * sole < top < 1.6 * sole)

    def _scenery(self) -> Mask:
        """Stones and tufts: low shells on it that are far smaller than it, and touch nothing taller."""
        scene, width = self.scene, self.cuts.spans[self.outline]
        low: Mask = (scene.spans(self.up)[1] < self.top + 0.07 * width) & (scene.diagonals < 0.2 * width)
        tall = ~low & ~self.beneath
        if scene.areas @ low > 0.3 * (scene.areas @ tall) or low.sum() * tall.sum() > _MAX_PAIRS:
            return self.beneath
        lows, highs = scene.lows[low, None] - 0.01 * width, scene.highs[low, None] + 0.01 * width
        low[low] = ~((lows < scene.highs[tall]) & (highs > scene.lows[tall])).all(2).any(1)
        return low

    def faces(self) -> Mask:
        if self.is_separate:
            return (self.beneath | self._scenery())[self.scene.labels]
        return self.scene.faces_among(self.scene.points @ self.up < self.top)
