"""Print supports: pillars, trees and walls that rise from the bed or a raft and end at the model."""

import numpy as np

from sbsr._native import shells
from sbsr.subject.scene import Clutter, Doubles, Indices, Mask, Scene, components, frame_of, verdict_for
from sbsr.subject.struts import MIN_STRUTS, ROOT_LEVELS, Struts, strutted_ups

_VALLEY = 0.1
"""The sine of the least angle at which two solids meet after a boolean union."""
_MAX_ROUNDS = 24
"""Of growth from the bed. Each adds one more joint of a support."""


def supports(scene: Scene) -> Clutter | None:
    found = []
    for up in strutted_ups(scene):
        struts = Struts(scene, up)
        if not struts.roots.any():
            continue
        forests = _forests(scene, struts)
        faces = _loose(scene, struts, forests)[scene.labels]
        if forests.any():
            faces |= _fused(scene, struts, forests[scene.labels], faces)
        faces = _as_listed(scene, struts, faces)
        found.append((_doubts(scene, struts, faces), faces))
        if found[-1][0] < 1:
            break
    if not found:
        return None
    doubts, faces = min(found, key=lambda guess: guess[0])
    if doubts >= 3 + (scene.face_areas @ faces > 0.4 * scene.areas.sum()):
        return None
    return Clutter(faces, verdict_for(doubts))


def _forests(scene: Scene, struts: Struts) -> Mask:
    """The shells that stand on the bed with several struts, and so may hold the model too."""
    cuts, count = struts.cuts, len(scene.all)
    roots = np.bincount(
        cuts.shells,
        struts.thin & (cuts.levels >= struts.level) & (cuts.levels < struts.level + ROOT_LEVELS),
        count,
    )
    forests: Mask = (roots > 2.5 * ROOT_LEVELS) & (struts.bottoms < struts.floor)
    return forests


def _loose(scene: Scene, struts: Struts, forests: Mask) -> Mask:
    """The shells that are supports. A slicer makes each kind of piece with the same number of faces."""
    cuts, count = struts.cuts, len(scene.all)
    lengths = cuts.perimeters * (cuts.levels >= struts.level)
    cut, thin_cut = (np.bincount(cuts.shells, weights, count) for weights in (lengths, lengths * struts.thin))
    rods = scene.areas < 5 * struts.width * scene.diagonals
    thin = ((thin_cut > 0.75 * cut) | rods) & ~forests
    grounded = struts.bottoms < struts.floor + struts.step
    kinds = np.unique(scene.face_counts, return_inverse=True)[1]
    members = np.bincount(kinds, thin)
    chosen = thin & grounded & (thin_cut > 0.5 * cut) & ((members[kinds] >= 3) | struts.is_lifted)
    chosen |= struts.tops < struts.floor + struts.step * struts.is_lifted
    common = thin & (members[kinds] >= max(3, 0.1 * cuts.per_level(struts.roots).max()))

    # A piece rests on those that pass through the cell of its lowest point, or through one next to that.
    frame = frame_of(struts.up)
    local = scene.points @ frame.T
    owners = np.empty(len(local), np.int32)
    owners[scene.corners] = scene.labels[:, None]
    lowest = np.zeros(count, np.intp)
    low = np.flatnonzero(local[:, 2] <= struts.bottoms[owners] + 0.01 * struts.step)
    lowest[owners[low]] = low
    centres = np.c_[(cuts.lows + cuts.highs) / 2, cuts.heights[cuts.levels]][struts.thin]
    places, owners = np.r_[local, centres], np.r_[owners, cuts.shells[struts.thin]]
    cells = ((places - places.min(0)) / max(struts.width, scene.size / 96)).astype(np.int32) + 1
    shape = cells.max(0) + 2
    strides = np.array([shape[1] * shape[2], shape[2], 1])
    keys = cells @ strides
    around = keys[lowest, None] + (np.indices((3, 3, 3)).reshape(3, -1).T - 1) @ strides
    occupied = np.zeros(shape.prod(), bool)
    for _ in range(_MAX_ROUNDS):
        occupied[keys[chosen[owners]]] = True
        resting = common & occupied[around].any(1)
        accepted = np.bincount(kinds, resting | chosen) >= 0.4 * members
        fresh = resting & accepted[kinds] & ~chosen
        if not fresh.any():
            break
        chosen |= fresh
    # Others of a kind that is nearly all supports stand on the model itself.
    return chosen | (
        common & (np.bincount(kinds, chosen & thin) > 0.85 * members)[kinds] & (scene.face_counts > 12)
    )


def _fused(scene: Scene, struts: Struts, within: Mask, loose: Mask) -> Mask:
    """The faces `within` some shells that are supports. A union leaves valleys where its solids met."""
    cuts, areas, count = struts.cuts, scene.face_areas, len(scene.corners)
    heights = (scene.points @ struts.up)[scene.corners.T]
    bottoms, tops = heights.min(0), heights.max(0)
    crossings = np.bincount(cuts.crossed_faces, minlength=count)
    thin_crossings = np.bincount(cuts.crossed_faces, struts.thin[cuts.crossing_contours], count)
    raft = within & (tops < struts.floor)
    thin = thin_crossings > 0.5 * crossings
    first, second, valley = shells.adjacency(scene.points, scene.corners, _VALLEY).T

    # A wall or pillar that runs into the model shares its contours from there up, but stays plumb.
    x, y = (scene.points @ frame_of(struts.up)[:2].T).T[:, scene.corners.T]
    plumb = np.abs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) < 0.004 * areas
    joined = plumb[first] & plumb[second] & (valley == 0)
    sides = components(first[joined], second[joined], count)
    standing = np.bincount(sides, plumb & (bottoms < struts.floor)) > 0
    narrow = np.bincount(sides, thin_crossings) > 0.15 * np.bincount(sides, crossings)
    walls = within & (standing & (narrow | struts.is_lifted))[sides]

    smooth = (valley == 0) & (raft[first] == raft[second]) & (walls[first] == walls[second])
    patches = components(first[smooth], second[smooth], count)
    cut_area = np.bincount(patches, areas * (crossings > 0))
    shares = np.bincount(patches, areas * thin) / (cut_area + 1e-300)
    # Remeshing rounds the valleys off. Such a patch is split where it stops being thin.
    rooted = np.bincount(patches, thin & (bottoms < struts.floor + struts.step)) > 0
    blended = (rooted & (cut_area > 0.3 * cut_area.sum()))[patches]
    known = crossings > 0
    for _ in range(8 * blended.any()):
        for near, far in ((first, second), (second, first)):
            fresh = known[near] & ~known[far]
            thin[far[fresh]], known[far[fresh]] = thin[near[fresh]], True
    small = np.bincount(patches, areas) < 10 * struts.width**2
    thin = walls | within & np.where(
        blended,
        thin,
        (
            (shares > np.where(rooted & (cut_area < 0.05 * cut_area.sum()), 0.3, 0.6))
            | (small & (cut_area == 0))
        )[patches],
    )
    smooth &= thin[first] == thin[second]
    patches = components(first[smooth], second[smooth], count)

    chosen = _risen(struts, patches, (first, second), (bottoms, tops), thin | raft)
    pieces = components(*(side[~chosen[first] & ~chosen[second]] for side in (first, second)), count)
    kept = np.bincount(pieces, areas * ~chosen * ~loose)
    crumbs = kept < 0.02 * kept.sum()
    return chosen | (within & crumbs[pieces])


def _risen(
    struts: Struts,
    patches: Indices,
    links: tuple[Indices, Indices],
    spans: tuple[Doubles, Doubles],
    open_: Mask,
) -> Mask:
    """The faces of the `open_` patches that are reached from the bed, each by its lower end."""
    count = patches.max() + 1
    bottoms, tops = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(bottoms, patches, spans[0])
    np.maximum.at(tops, patches, spans[1])
    near, far = np.concatenate(links), np.concatenate(links[::-1])
    entries = bottoms + 0.3 * (tops - bottoms) + struts.width
    usable = (
        open_[far]
        & (patches[near] != patches[far])
        & (np.maximum(spans[0][near], spans[0][far]) < entries[patches[far]])
    )
    near, far = patches[near[usable]], patches[far[usable]]
    # Supports narrow as they rise, so what is wider than the tip under it is the model.
    cuts = struts.cuts
    crossed, thin = patches[cuts.crossed_faces], struts.thin[cuts.crossing_contours]
    inverses = np.bincount(crossed, thin / cuts.perimeters[cuts.crossing_contours], count)
    girths = np.bincount(crossed, thin, count) / (inverses + 1e-300)  # 0 for a patch between two cuts
    is_short = tops - bottoms < 1.5 * struts.width
    reached = (np.bincount(patches, open_) > 0) & (bottoms < struts.floor)
    limits = np.where(is_short | (girths == 0), 4 * struts.width, girths) * reached
    for _ in range(_MAX_ROUNDS):
        fresh = reached[near] & ~reached[far] & ((girths[far] < 1.25 * limits[near]) | is_short[far])
        if not fresh.any():
            break
        source, target = near[fresh], far[fresh]
        reached[target] = True
        np.maximum.at(limits, target, np.where(is_short[target], limits[source], girths[target]))
    faces: Mask = reached[patches]
    return faces


def _as_listed(scene: Scene, struts: Struts, faces: Mask) -> Mask:
    """Slicers write the model and its supports one after the other. Where that nearly holds, it decides."""
    areas, count = scene.face_areas, len(scene.all)
    removed = np.bincount(scene.labels, areas * faces, count)
    kept = scene.areas - removed
    # Shells are numbered by their first vertices, which need not be the order of their faces.
    last_faces = np.zeros(count, np.intp)
    last_faces[scene.labels] = np.arange(len(faces))
    order = last_faces.argsort()
    found = removed > kept
    if found.all() or not found.any():
        return faces
    weights = np.sqrt(scene.areas)
    leads = np.cumsum(np.where(found, weights / (weights @ found), -weights / (weights @ ~found or 1))[order])
    best = np.abs(leads).argmax()
    listed = np.empty(count, bool)
    listed[order] = (np.arange(count) <= best) == (leads[best] > 0)
    rooted = found & (struts.bottoms < struts.floor + struts.step)
    if (
        abs(leads[best]) < 0.5
        or (rooted & ~listed).sum() > 0.05 * rooted.sum()
        or kept @ listed > 0.5 * kept.sum()
    ):
        return faces
    if (removed * ~listed)[rooted].sum() > 0.2 * removed.sum() or (kept * listed).max() > 0.1 * kept.sum():
        return faces
    return listed[scene.labels]


def _doubts(scene: Scene, struts: Struts, faces: Mask) -> float:
    """How many things say that these faces are the model's own columns, slats or spokes."""
    cuts, areas = struts.cuts, scene.face_areas
    share = areas @ faces / areas.sum()
    removed = np.zeros(len(cuts.levels), bool)
    removed[cuts.crossing_contours[faces[cuts.crossed_faces]]] = True
    columns = removed & struts.thin & (cuts.levels >= struts.level)
    counts = cuts.per_level(columns)
    most = counts.max()
    if most < MIN_STRUTS or not 0.04 < share < 0.995:
        return np.inf
    used = np.zeros(len(scene.points), bool)
    used[scene.corners[~faces]] = True
    model = scene.points[used] @ frame_of(struts.up).T
    low, high = model.min(0), model.max(0)
    size = (high - low).max()
    centres = (cuts.lows + cuts.highs)[columns] / 2
    beneath = ((centres > low[:2] - 0.1 * size) & (centres < high[:2] + 0.1 * size)).all(1).mean()
    headroom = (high[2] - cuts.heights[cuts.levels[columns].max()]) / size
    if beneath < 0.7 or headroom < -0.25 or size < 0.5 * scene.size:
        return np.inf
    lift = (low[2] - struts.bottoms.min()) / size
    widths, plumb = cuts.widths[columns], np.mean(cuts.slopes[columns] < 0.08)
    has_tips = np.mean(widths < 0.7 * np.median(widths)) > 0.03 and lift > 0.05 and most >= 20
    # Supports end at every height, and the columns of a building at one.
    ending_together = (counts[:-3] - counts[3:]).max() / most
    narrow, wide = np.abs(np.linalg.eigvalsh(np.cov(centres.T)))
    doubts = [
        most < 10,
        most < 20,
        share < 0.15,
        share < 0.08,
        ending_together > 0.4 and not has_tips,
        ending_together > 0.6,
        (counts >= most / 4).sum() * struts.step < 0.11 * size,
        narrow < 0.006 * wide,
        2 * (plumb < 0.1),
        plumb < 0.9 and not has_tips,
        beneath < 0.9 or headroom < -0.02,
        _is_mirrored(np.c_[centres - (low + high)[:2] / 2, cuts.heights[cuts.levels[columns]]] / size),
        not scene.is_usual(struts.up),
    ]
    return sum(map(int, doubts)) + 1 / most


def _is_mirrored(places: Doubles) -> bool:
    """Whether most points have a mirror image in x = 0 or y = 0, as a designer would place them."""
    cells = np.rint(places * 200).astype(np.int64)
    keys = [cells * signs @ [1 << 40, 1 << 20, 1] for signs in ([1, 1, 1], [-1, 1, 1], [1, -1, 1])]
    return any(np.isin(mirrored, keys[0]).mean() > 0.6 for mirrored in keys[1:])
