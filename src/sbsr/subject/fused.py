"""Supports that are one surface with their model. A boolean union leaves a valley wherever two solids met."""

import numpy as np

from sbsr._native import shells
from sbsr.subject.scene import Doubles, Indices, Mask, Scene, components, frame_of
from sbsr.subject.struts import MAX_JOINTS, Struts

_VALLEY = 0.1
"""The sine of the least angle between two solids. Smooth surfaces bend less from one face to the next."""
_PLUMB = 0.002
"""The sine of the most that a wall leans, which allows for coordinates in single precision."""
_JOINT = 15
"""The most area that a joint between struts has, in squared widths of a strut."""


def fused_supports(scene: Scene, struts: Struts, within: Mask) -> Mask:
    """Which of the faces `within` some shells are supports."""
    surface = _Surface(scene, struts)
    raft, walls = within & (surface.tops < struts.floor), within & surface.walls()
    # A patch is bounded by valleys, so it is what shows of one solid.
    patches = surface.patches(raft * 2 + walls)
    thin = walls | (within & surface.thin_faces(patches))
    found = surface.risen(surface.patches(raft * 4 + walls * 2 + thin), thin | raft)
    return found | (within & surface.leftovers(found))


class _Surface:
    """A scene's faces with their neighbours, and with what the cuts say of each."""

    def __init__(self, scene: Scene, struts: Struts) -> None:
        self.struts, self.areas, self.count = struts, scene.face_areas, len(scene.corners)
        self.first, self.second, valleys = shells.adjacency(scene.points, scene.corners, _VALLEY).T
        self.smooth = valleys == 0
        x, y, z = (column[scene.corners.T] for column in frame_of(struts.up) @ scene.points.T)
        self.bottoms, self.tops = z.min(0), z.max(0)
        shadows = np.abs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) / 2
        self.plumb = shadows < _PLUMB * self.areas
        cuts = struts.cuts
        self.crossings = np.bincount(cuts.crossed_faces, minlength=self.count)
        self.thin_crossings = np.bincount(cuts.crossed_faces, struts.thin[cuts.crossing_contours], self.count)

    def _joined(self, links: Mask) -> Indices:
        return components(self.first[links], self.second[links], self.count)

    def patches(self, kinds: Indices | Mask) -> Indices:
        """Numbers the connected faces of one kind that no valley parts."""
        return self._joined(self.smooth & (kinds[self.first] == kinds[self.second]))

    def walls(self) -> Mask:
        """The plumb sides that stand on the bed. One that runs into the model shares its contours there."""
        sides = self.patches(self.plumb)
        standing = np.bincount(sides, self.plumb & (self.bottoms < self.struts.ground)) > 0
        thin = np.bincount(sides, self.thin_crossings) > 0.15 * np.bincount(sides, self.crossings)
        # A model that is lifted or tilted has no such side of its own, and so nothing plumb elsewhere.
        areas = np.bincount(sides, self.areas * self.plumb)
        is_tilted = areas @ ~standing < 0.1 * (self.areas @ ~self.plumb) and areas @ (
            standing & ~thin
        ) < areas @ (standing & thin)
        faces: Mask = (standing & (thin | self.struts.is_lifted | is_tilted))[sides]
        return faces

    def thin_faces(self, patches: Indices) -> Mask:
        """The faces of the patches that are mostly thin, or are too small to have been cut."""
        struts, is_cut = self.struts, self.crossings > 0
        thin = self.thin_crossings > 0.5 * self.crossings
        cut_areas = np.bincount(patches, self.areas * is_cut)
        shares = cut_areas / cut_areas.sum()
        rooted = np.bincount(patches, thin & (self.bottoms < struts.ground)) > 0
        mostly = (
            np.bincount(patches, self.areas * thin) > np.where(rooted & (shares < 0.05), 0.3, 0.6) * cut_areas
        )
        uncut = (cut_areas == 0) & (np.bincount(patches, self.areas) < _JOINT * struts.width**2)
        # Remeshing rounds the valleys off. A patch that reaches from the bed to the model goes face by face.
        blended = (rooted & (shares > 0.3))[patches]
        for _ in range(8 if blended.any() else 0):
            for near, far in ((self.first, self.second), (self.second, self.first)):
                fresh = is_cut[near] & ~is_cut[far]
                thin[far[fresh]], is_cut[far[fresh]] = thin[near[fresh]], True
        return np.where(blended, thin, (mostly | uncut)[patches])

    def risen(self, patches: Indices, candidates: Mask) -> Mask:
        """The candidates whose patches are reached from the bed, each by its lower end from one as wide."""
        struts, count = self.struts, int(patches.max()) + 1
        bottoms, tops = np.full(count, np.inf), np.full(count, -np.inf)
        np.minimum.at(bottoms, patches, self.bottoms)
        np.maximum.at(tops, patches, self.tops)
        borders = patches[self.first] != patches[self.second]
        near, far = (
            np.r_[self.first[borders], self.second[borders]],
            np.r_[self.second[borders], self.first[borders]],
        )
        lower_ends = bottoms + 0.3 * (tops - bottoms) + struts.width
        usable = candidates[far] & (
            np.maximum(self.bottoms[near], self.bottoms[far]) < lower_ends[patches[far]]
        )
        near, far = patches[near[usable]], patches[far[usable]]

        girths, roundness = self._sections(patches, count)
        is_joint = (tops - bottoms < 1.5 * struts.width) & (
            np.bincount(patches, self.areas) < _JOINT * struts.width**2
        )
        is_rod = (roundness > 0.55) | (girths == 0)  # A blade or a wing is as thin, but flat.
        reached = (np.bincount(patches, candidates) > 0) & (bottoms < struts.ground)
        limits = np.where(is_joint | (girths == 0), 4 * struts.width, girths) * reached
        for _ in range(MAX_JOINTS):
            fresh = (
                reached[near]
                & ~reached[far]
                & (((girths[far] < 1.25 * limits[near]) & is_rod[far]) | is_joint[far])
            )
            if not fresh.any():
                break
            source, target = near[fresh], far[fresh]
            reached[target] = True
            np.maximum.at(limits, target, np.where(is_joint[target], limits[source], girths[target]))
        faces: Mask = reached[patches]
        return faces

    def _sections(self, patches: Indices, count: int) -> tuple[Doubles, Doubles]:
        """The mean length and isoperimetric quotient of each patch's thin contours, or 0 if it has none.

        Each is weighted by the inverse of its length, so that the long contours at forks count for little.
        """
        cuts = self.struts.cuts
        weights = (self.struts.thin / cuts.perimeters)[cuts.crossing_contours]
        crossed = patches[cuts.crossed_faces]
        totals = np.bincount(crossed, weights, count) + 1e-300
        girths, roundness = (
            np.bincount(crossed, weights * values[cuts.crossing_contours], count) / totals
            for values in (cuts.perimeters, np.pi * cuts.widths / cuts.perimeters)
        )
        return girths, roundness

    def leftovers(self, found: Mask) -> Mask:
        """The small pieces that removing the supports cuts loose: joints, feet and the tops of walls."""
        pieces = self._joined(~found[self.first] & ~found[self.second])
        areas = np.bincount(pieces, self.areas * ~found)
        grounded = np.bincount(pieces, self.bottoms < self.struts.ground) > 0
        plumb = np.bincount(pieces, self.areas * self.plumb) > 0.6 * areas
        faces: Mask = (
            (areas < 0.02 * areas.sum()) & (grounded | plumb | (areas < _JOINT * self.struts.width**2))
        )[pieces]
        return faces
