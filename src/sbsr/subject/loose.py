"""Supports that are shells of their own. A slicer gives all pieces of a kind the same number of faces."""

import numpy as np

from sbsr.subject.scene import Mask, Scene, frame_of
from sbsr.subject.struts import MAX_JOINTS, ROOT_LEVELS, Struts

_CELLS = 96
"""The most cells along a side of the grid in which pieces are found to touch."""


def loose_supports(scene: Scene, struts: Struts, among: Mask) -> Mask:
    """Which of some shells are supports or rafts. They are gathered from the bed upwards."""
    cuts, count = struts.cuts, len(scene.all)
    lengths = cuts.perimeters * (cuts.levels >= struts.level)
    cut, thin_cut = (np.bincount(cuts.shells, weights, count) for weights in (lengths, lengths * struts.thin))
    rods = scene.areas < 5 * struts.width * scene.diagonals  # Level braces and short tips miss the cuts.
    thin = ((thin_cut > 0.75 * cut) | rods) & among
    kinds = np.unique(scene.face_counts, return_inverse=True)[1]
    members = np.bincount(kinds, thin)
    grounded = thin & (struts.bottoms < struts.ground) & (thin_cut > 0.5 * cut)
    rafts = struts.tops < (struts.ground if struts.is_lifted else struts.floor)
    # A model on the bed has thin legs too, but they are seldom plumb and just as wide as its supports.
    typical = struts.roots & (np.abs(cuts.widths / struts.width - 1) < 0.25) & (cuts.slopes < 0.25)
    is_typical = np.bincount(cuts.shells, typical, count) >= ROOT_LEVELS / 2
    chosen: Mask = rafts | (grounded & ((members[kinds] >= 3) | struts.is_lifted | is_typical))
    repeated = thin & (members[kinds] >= max(3, 0.1 * cuts.per_level(struts.roots).max()))

    contacts = _Contacts(scene, struts)
    for _ in range(MAX_JOINTS):
        resting = repeated & contacts.resting_on(chosen)
        # Tips touch a few of a model's spokes or leaves, but most pieces of a support's kind rest on others.
        fresh = resting & ~chosen & (np.bincount(kinds, resting | chosen) >= 0.4 * members)[kinds]
        if not fresh.any():
            break
        chosen |= fresh
    # The others of a kind that is nearly all supports stand on the model itself. Boxes are too common to say.
    is_support = np.bincount(kinds, chosen & thin) > 0.85 * members
    chosen |= repeated & is_support[kinds] & (scene.face_counts > 12)
    return chosen


class _Contacts:
    """The cells of a grid that each shell's vertices and thin contours lie in."""

    def __init__(self, scene: Scene, struts: Struts) -> None:
        cuts, points = struts.cuts, scene.points @ frame_of(struts.up).T
        owners = np.empty(len(points), np.int32)
        owners[scene.corners] = scene.labels[:, None]
        low = np.flatnonzero(points[:, 2] <= struts.bottoms[owners] + 0.01 * struts.step)
        lowest = np.zeros(len(scene.all), np.intp)
        lowest[owners[low]] = low
        places = np.r_[points, cuts.centres[struts.thin]]
        self.owners = np.r_[owners, cuts.shells[struts.thin]]
        cells = ((places - places.min(0)) / max(struts.width, scene.size / _CELLS)).astype(np.int32) + 1
        shape = cells.max(0) + 2
        strides = np.array([shape[1] * shape[2], shape[2], 1])
        self.cells, self.cell_count = cells @ strides, shape.prod()
        self.feet = self.cells[lowest, None] + (np.indices((3, 3, 3)).reshape(3, -1).T - 1) @ strides

    def resting_on(self, chosen: Mask) -> Mask:
        """The shells whose lowest points are in or beside a cell of the chosen ones."""
        occupied = np.zeros(self.cell_count, bool)
        occupied[self.cells[chosen[self.owners]]] = True
        resting: Mask = occupied[self.feet].max(1)
        return resting
