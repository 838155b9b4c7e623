"""Backdrops: floors, terrain, walls, cycloramas, rooms and domes. They are plain and large."""

import numpy as np

from sbsr.subject.scene import (
    PARALLEL,
    Clutter,
    Doubles,
    Mask,
    Samples,
    Scene,
    frame_of,
    lengths,
    verdict_for,
)
from sbsr.subject.strays import core

_MAX_SHELLS = 12
"""A room's six sides and a few more. A floor of many tiles is found as a base."""
_LARGER = 1.25
"""The least ratio of a backdrop's diagonal to the model's. A floor smaller than that is found as a base."""
_LEAST_AREA = 0.2
"""As a share of the squared diagonal. A square has 0.5, and one that is four times as long 0.24."""
_SAMPLES = 128


def backdrops(scene: Scene) -> Clutter | None:
    """The fewest of the largest shells that are all backdrops of what is left."""
    order = np.argsort(-scene.diagonals)[: _MAX_SHELLS + 1]
    diagonals = scene.diagonals[order]
    shapes: list[Backdrop] = []
    for count in (np.flatnonzero(diagonals[:-1] > _LARGER * diagonals[1:]) + 1).tolist():
        # Most models have a largest part, and most are told from a backdrop by their boxes alone.
        largest, following = order[:count], order[count:]
        if (scene.areas[largest] < _LEAST_AREA * diagonals[:count] ** 2).any():
            return None
        main = following[scene.details[following] >= 0.3 * scene.details[following].max()]
        if diagonals[count - 1] < _LARGER * lengths(scene.highs[main].max(0) - scene.lows[main].min(0)):
            continue
        for shell in largest[len(shapes) :].tolist():
            shapes.append(Backdrop(scene, shell))
            if not shapes[-1].is_plain:
                return None
        rest = scene.all.copy()
        rest[largest] = False
        if scene.face_counts @ rest < 12 or not scene.areas @ rest:
            return None
        model = Model(scene, rest)
        if diagonals[count - 1] < _LARGER * model.diagonal or not len(model.points):
            continue
        # A wall is in more doubt than the floor that it stands on, and goes with that.
        doubts = [shape.doubts(model) for shape in shapes]
        if min(doubts) < 4 and max(doubts) < 8:
            return scene.clutter(~rest, verdict_for(min(doubts)))
    return None


class Model:
    """What would be left."""

    def __init__(self, scene: Scene, rest: Mask) -> None:
        chosen = core(scene, rest)
        self.points = scene.sample(chosen, _SAMPLES).points
        self.low, self.high = scene.box(chosen)
        self.centre, self.diagonal = (self.low + self.high) / 2, float(lengths(self.high - self.low))
        self.face_count = float(scene.face_counts @ chosen)
        self.is_scattered = scene.is_scattered(chosen) or scene.details @ chosen < 0.5 * (
            scene.details @ rest
        )


class Backdrop:
    """A shell that may be one: flat like a floor or a wall, or hollow like a dome or a cyclorama."""

    def __init__(self, scene: Scene, shell: int) -> None:
        self.scene, self.shell = scene, shell
        self.samples = points, normals = scene.sample(scene.only(shell), _SAMPLES // 2)
        self.width = (scene.areas[shell] / 2) ** 0.5
        strengths, directions = np.linalg.eigh(normals.T @ normals)
        self.normal: Doubles = directions[:, 2]
        self.heights = points @ self.normal
        self.is_flat = strengths[2] > 0.7 * len(points) and np.ptp(self.heights) < 0.6 * self.width
        self.is_convex = not self.is_flat and outermost(self.samples, points, 0.01 * self.width).mean() > 0.95
        # Thick walls are not convex, but have few faces.
        self.is_plain = self.is_flat or self.is_convex or scene.face_counts[shell] <= 60

    def doubts(self, model: Model) -> float:
        """How many things say that it belongs to the model. Infinite if it is no backdrop at all."""
        return self._as_ground(model) if self.is_flat else self._as_surround(model)

    def _as_ground(self, model: Model) -> float:
        scene, (points, normals) = self.scene, self.samples
        frame = frame_of(self.normal)
        corners = scene.points[scene.corners[scene.labels == self.shell]].reshape(-1, 3) - model.centre
        local = corners @ frame.T
        under = _heights_at_origin(local)
        if not len(under):
            return np.inf
        sign = 1 if under.mean() < 0 else -1
        up, thickness = sign * self.normal, np.ptp(under)
        heights = (model.points - model.centre) @ up - (sign * under).max()
        is_sunk = heights.mean() <= 0 or (heights < -0.1 * model.diagonal).mean() > 0.1
        narrow, wide = np.sqrt(12 * np.abs(np.linalg.eigvalsh(np.cov(frame[:2] @ points.T))))
        breadth = narrow / model.diagonal
        facing = np.abs(normals @ up)
        is_planar = ((facing > PARALLEL) | (facing < 0.02)).mean() > 0.95
        thickness = np.ptp(local[:, 2]) if is_planar else thickness  # A tile may have no underside.
        is_sheet = thickness < 0.002 * self.width and facing.min() > 0.3
        is_terrain = not is_planar and scene.face_counts[self.shell] >= 100 and facing.min() > 0.3
        if is_sunk and not (is_sheet and breadth > 1):  # Water, or ground through a model at the origin.
            return np.inf
        up = np.abs(up) if is_sunk else up
        upright = up[1:].max() > 0.95 or scene.is_usual(up)
        inverted = up[1:].min() < -0.95
        # Each is seldom true of a floor, and often of a door, a table top or a tile with its fittings.
        doubts = [
            not upright,
            is_sunk,
            inverted and not is_sheet,
            not (is_planar or is_terrain),
            not is_planar and breadth < 2,
            not is_sheet and breadth < 1.5,
            not is_sheet and heights.max() < 2 * thickness,
            2 * (breadth < 0.6) + (breadth < 0.9),
            (wide > 1.8 * narrow) * (1 if is_sheet else 2),
            np.abs(frame[:2] @ (points.mean(0) - model.centre)).max() > 0.33 * narrow,
            model.face_count < max(48, scene.face_counts[self.shell] * (not is_sheet)),
            2 * model.is_scattered,
        ]
        return sum(map(int, doubts)) - int(breadth > 4 and is_sheet and (is_planar or is_terrain))

    def _as_surround(self, model: Model) -> float:
        scene, (points, normals) = self.scene, self.samples
        low, high, slack = scene.lows[self.shell], scene.highs[self.shell], 0.05 * model.diagonal
        if (np.minimum(model.low - low, high - model.high) < -4 * slack).any() or model.face_count < 12:
            return np.inf
        if outermost(self.samples, model.points, 2 * slack).mean() < 0.9:
            return np.inf
        # Inside a hollow, the model is on the same side of each face as the rest of the shell is.
        own, other = (((centre - points) * normals).sum(1) for centre in (points.mean(0), model.centre))
        if (own * other > 0).mean() < (0.95 if self.is_convex else 0.7):
            return np.inf
        # A model keeps clear of most of its surroundings. Fittings lie along their body.
        near = (lengths(points - model.centre) < 0.5 * model.diagonal).mean()
        is_within = (model.low >= low).all() and (model.high <= high).all()
        if (near > 0.25 and not is_within) or (model.is_scattered and not self.is_convex):
            return np.inf
        ratio = scene.diagonals[self.shell] / model.diagonal
        is_solid = (other > 0).mean() < 0.9 and lengths(normals.mean(0)) < 0.25  # A dome faces inwards.
        in_middle = (np.abs(low + high - 2 * model.centre) < 0.4 * (high - low)).sum() >= 2 and (
            high - model.centre > 0.2 * (high - low)
        ).all()
        doubts = [
            not self.is_convex,
            is_solid and ratio < 5,
            is_solid and not in_middle,
            ratio < 2.2 or near > 0.25,
            model.face_count < 48,
            model.is_scattered,
        ]
        return sum(map(int, doubts)) + int(model.is_scattered)


def outermost(faces: Samples, points: Doubles, tolerance: float) -> Mask:
    """Whether all the points are on one side of each sampled face."""
    depths = (points - faces.points[0]) @ faces.normals.T
    depths -= np.einsum("ij,ij->i", faces.points - faces.points[0], faces.normals)
    one_sided: Mask = (depths.min(0) > -tolerance) | (depths.max(0) < tolerance)
    return one_sided


def _heights_at_origin(corners: Doubles) -> Doubles:
    """Where the z axis meets some triangles, whose corners are in consecutive rows."""
    x, y, z = corners.reshape(-1, 3, 3).T
    weights = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
    totals = weights.sum(0)
    hit = (weights * totals >= -1e-9 * totals**2).all(0) & (totals != 0)
    heights: Doubles = (weights * z).sum(0)[hit] / totals[hit]
    return heights
