"""Print supports: pillars, trees and walls that rise from the bed or a raft and end at the model."""

import numpy as np

from sbsr.subject.fused import fused_supports
from sbsr.subject.loose import loose_supports
from sbsr.subject.scene import PARALLEL, Clutter, Doubles, Mask, Scene, frame_of, verdict_for
from sbsr.subject.struts import MIN_STRUTS, ROOT_LEVELS, Struts, strutted_ups

_MAX_PIECE = 2000
"""The most faces of one pillar or branch."""


def supports(scene: Scene) -> Clutter | None:
    found = []
    for up in strutted_ups(scene):
        struts = Struts(scene, up)
        if not struts.roots.any():
            continue
        forests = _forests(scene, struts)
        faces = loose_supports(scene, struts, ~forests)[scene.labels]
        if forests.any():
            faces |= fused_supports(scene, struts, forests[scene.labels])
        faces = _as_listed(scene, struts, faces)
        found.append((_doubts(scene, struts, faces), faces, up))
        if found[-1][0] < 1:
            break
    if not found:
        return None
    doubts, faces, up = min(found, key=lambda guess: guess[0])
    # Much that is left in would hide the model, so then a poorer guess is worth a description.
    if doubts >= 3 + (scene.face_areas @ faces > (0.2 if up[2] > PARALLEL else 0.4) * scene.areas.sum()):
        return None
    return Clutter(faces, verdict_for(doubts))


def _forests(scene: Scene, struts: Struts) -> Mask:
    """The shells that stand on struts and are no single piece of a support, and so may hold the model too."""
    cuts, count = struts.cuts, len(scene.all)
    low = struts.thin & (cuts.levels >= struts.level) & (cuts.levels < struts.level + ROOT_LEVELS)
    roots, lengths = (np.bincount(cuts.shells, weights, count) for weights in (low, low * cuts.perimeters))
    grounded = (struts.bottoms < struts.ground) & (roots > 0)
    _, kinds, members = np.unique(scene.face_counts, return_inverse=True, return_counts=True)
    unique = grounded & ((members[kinds] < 3) | (scene.face_counts > _MAX_PIECE))
    # Among pieces that are all alike, a shell unlike them is the model on its own thin legs.
    unique &= lengths @ unique > 0.3 * lengths.sum()
    forests: Mask = unique | (grounded & (roots > 2.5 * ROOT_LEVELS))
    return forests


def _as_listed(scene: Scene, struts: Struts, faces: Mask) -> Mask:
    """Slicers write the model and its supports one after the other. Where that nearly holds, it decides."""
    count = len(scene.all)
    removed = np.bincount(scene.labels, scene.face_areas * faces, count)
    kept = scene.areas - removed
    found = removed > kept
    if found.all() or not found.any():
        return faces
    last_faces = np.zeros(count, np.intp)
    last_faces[scene.labels] = np.arange(len(faces))
    order, weights = last_faces.argsort(), np.sqrt(scene.areas)
    # The share of the supports up to each shell, less the share of the model: 1 or -1 at a clean break.
    leads = np.cumsum(np.where(found, weights / (weights @ found), -weights / (weights @ ~found or 1))[order])
    best = np.abs(leads).argmax()
    listed = np.empty(count, bool)
    listed[order] = (np.arange(count) <= best) == (leads[best] > 0)
    rooted = found & (struts.bottoms < struts.ground)
    missed = rooted & ~listed
    keeps_roots = missed.sum() > 0.05 * rooted.sum() or removed @ missed > 0.2 * removed.sum()
    loses_model = kept @ listed > 0.5 * kept.sum() or (kept * listed).max() > 0.1 * kept.sum()
    if abs(leads[best]) < 0.5 or keeps_roots or loses_model:
        return faces
    return np.where(missed[scene.labels], faces, listed[scene.labels])


def _doubts(scene: Scene, struts: Struts, faces: Mask) -> float:
    """How many things say that these faces are the model's own columns, slats or spokes.

    The fraction that is added prefers the reading with more struts.
    """
    cuts, share = struts.cuts, scene.face_areas @ faces / scene.areas.sum()
    removed = np.zeros(len(cuts.levels), bool)
    removed[cuts.crossing_contours[faces[cuts.crossed_faces]]] = True
    removed &= cuts.levels >= struts.level
    columns = removed & struts.thin
    counts = cuts.per_level(columns)
    most = float(counts.max())
    if most < MIN_STRUTS or not 0.02 < share < 0.995:
        return np.inf
    used = np.zeros(len(scene.points), bool)
    used[scene.corners[~faces]] = True
    model = frame_of(struts.up) @ scene.points[used].T
    low, high = model.min(1), model.max(1)
    size = (high - low).max()
    if size < 0.5 * scene.size:
        return np.inf
    places = (cuts.centres[columns] - (low + high) / 2) / size
    beneath = (np.abs(places) < (high - low) / size / 2 + 0.1)[:, :2].all(1).mean()
    headroom = (high[2] - low[2]) / size / 2 - places[:, 2].max()
    if beneath < 0.7 or headroom < -0.25:
        return np.inf

    widths, plumb = cuts.widths[columns], np.mean(cuts.slopes[columns] < 0.08)
    tapers = np.mean(widths < 0.7 * np.median(widths)) > 0.03
    has_tips = tapers and low[2] - struts.bottoms.min() > 0.05 * size and most >= 20
    # Supports end at every height, and the columns of a building at one.
    ending_together = (counts[:-3] - counts[3:]).max() / most
    narrow, wide = np.abs(np.linalg.eigvalsh(np.cov(places[:, :2].T)))
    roots = cuts.widths[removed & (cuts.levels < struts.level + ROOT_LEVELS)]
    is_bulky = cuts.perimeters @ columns < 0.5 * (cuts.perimeters @ removed)
    is_uneven = np.sum(np.abs(roots / struts.width - 1) < 0.3) <= 0.55 * len(roots)
    doubts = [
        is_bulky,
        is_uneven,
        most < 10,
        most < 20,
        share < 0.15,
        share < 0.08,
        ending_together > 0.4 and not has_tips,
        ending_together > 0.6,
        (counts >= most / 4).sum() * struts.step < 0.11 * size,  # They are short, like studs.
        narrow < 0.006 * wide,  # They are in a row, like a fence.
        2 * (plumb < 0.1),
        plumb < 0.9 and not has_tips,
        beneath < 0.9 or headroom < -0.02,
        _is_mirrored(places),
        not scene.is_usual(struts.up),
    ]
    count = sum(map(int, doubts))
    # Scores of pointed pillars that lift the model off the bed are hardly anything else. No others are sure.
    if not (has_tips and struts.is_lifted):
        count = max(count, 1)
    elif plumb > 0.5 and most >= 25 and narrow > 0.05 * wide and not (is_bulky or is_uneven):
        count = max(count - 2, min(count, 1))
    return count + 1 / most


def _is_mirrored(places: Doubles) -> bool:
    """Whether most points have a mirror image in x = 0 or y = 0, as a designer would place them."""
    cells = np.rint(places * 200).astype(np.int64)
    keys = [cells * signs @ [1 << 40, 1 << 20, 1] for signs in ([1, 1, 1], [-1, 1, 1], [1, -1, 1])]
    return any(np.isin(mirrored, keys[0]).mean() > 0.6 for mirrored in keys[1:])
