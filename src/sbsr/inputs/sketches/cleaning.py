"""From planes to dark ink on white. Drawings on a flat background are done here, with NumPy alone."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import SketchError
from sbsr.inputs.sketches.fills import outline_fills
from sbsr.inputs.sketches.planes import Mask, Planes, bounds, dilate, erode, shrink

MAX_SIDE = 1024
FAINTEST = 16  # ink is at least this many levels from the paper
DARK = 64  # and at least this many to count when a method crops the sketch
STRAY_SHARE, STRAY_GAP = 0.01, 0.15  # strays hold less of the ink than this, and lie this far from the rest


def clean(planes: Planes) -> NDArray[np.uint8]:
    """A new array of dark ink on white. A drawing that is that already comes back unchanged."""
    paper = _flat_paper(planes)
    if paper is None:
        return _clean_photo(planes)
    ink = _contrast(planes, paper)
    box = _drop_strays(ink)
    inked = ink[box] >= FAINTEST
    cover = np.count_nonzero(inked) / inked.size
    if inked.size > 0.8 * ink.size and _is_ruled(inked):
        return _clean_photo(planes)
    if cover > 0.9 and ink.size / 5 < inked.size < ink.size:
        with suppress(SketchError):  # a page or a photo on a plain surround, unless there is nothing on it
            return clean(planes[:, *box])
    if cover > 0.5 and max(paper) < DARK and np.bincount(ink[box][inked]).max() < inked.size / 5:
        return _clean_photo(planes)  # a sheet on a table so dark that it looks flat
    if cover > 0.3:
        _hollow(ink[box], planes[:, *box], paper)
    return _finish(ink, box)


def _clean_photo(planes: Planes) -> NDArray[np.uint8]:
    from sbsr.inputs.sketches.photos import lift_ink

    ink = lift_ink(planes)
    return _finish(ink, _drop_strays(ink))


def _flat_paper(planes: Planes) -> list[int] | None:
    """The background's colour, if it is one colour along the border or just inside it."""
    _, height, width = planes.shape
    if planes[:, :: height - 1].min() == 255 == planes[:, :, :: width - 1].min():
        return [255] * len(planes)
    for inset in (0, min(height, width) // 30):
        sides = planes[:, inset], planes[:, ~inset], planes[:, :, inset], planes[:, :, ~inset]
        ring = np.concatenate(sides, axis=1).astype(np.int16)
        paper = np.sort(ring)[:, ring.shape[1] // 2]
        off = np.abs(ring - paper[:, None]).max(axis=0)
        if (off == 0).mean() > 0.5 and (off <= 2).mean() > 0.8:
            return [int(level) for level in paper]
    return None


def _contrast(planes: Planes, paper: list[int]) -> NDArray[np.uint8]:
    """Each pixel's distance from the paper, in the channel where that is greatest."""
    if min(paper) == 255:
        return ~np.asarray(planes[0] if len(planes) == 1 else planes.min(axis=0))
    level = np.array(paper, np.uint8)[:, None, None]
    ink: NDArray[np.uint8] = (np.maximum(planes, level) - np.minimum(planes, level)).max(axis=0)
    return ink if max(paper) == 0 else ink * (ink >= FAINTEST // 2)  # tinted paper is seldom exact


def _drop_strays(ink: NDArray[np.uint8]) -> tuple[slice, slice]:
    """Erase specks that lie far outside the drawing, and return the drawing's rows and columns."""
    inked = ink >= FAINTEST
    profiles = inked.any(axis=1).tobytes(), inked.any(axis=0).tobytes()
    rows, columns = (slice(profile.find(1), profile.rfind(1) + 1) for profile in profiles)
    if rows.stop == 0:
        raise SketchError("the sketch is blank; draw something, or use darker ink")
    gap = bytes(int(STRAY_GAP * min(rows.stop - rows.start, columns.stop - columns.start) / 2) + 1)
    if gap not in profiles[0][rows] and gap not in profiles[1][columns]:
        return rows, columns
    totals = inked.sum(axis=1).cumsum(), inked.sum(axis=0).cumsum()
    cores = [total.searchsorted(total[-1] * np.array([STRAY_SHARE, 1 - STRAY_SHARE])) for total in totals]
    gap = bytes(int(STRAY_GAP * max(last - first for first, last in cores)) + 2)
    for lines, profile, (first, last) in zip((ink, ink.T), profiles, cores, strict=True):
        if gap in profile[:first]:
            lines[: profile.rfind(gap, 0, first) + 1] = 0
        if gap in profile[last:]:
            lines[profile.find(gap, last) + len(gap) - 1 :] = 0
    return bounds(ink >= FAINTEST)


def _is_ruled(inked: Mask) -> bool:
    """Whether thin lines run right across the page at five or more heights, as in a note-taking app."""
    across = inked.mean(axis=1) > 0.98
    return bool(np.count_nonzero(across[1:] > across[:-1]) >= 5 and across.mean() < 0.3)


def _hollow(ink: NDArray[np.uint8], planes: Planes, paper: list[int]) -> None:
    """Redraw filled shapes as outlines, if they are a good part of the drawing."""
    radius = max(ink.shape) // 25 + 2
    inked = np.pad(ink >= FAINTEST, 1)
    filled = dilate(erode(inked, radius), radius)[1:-1, 1:-1]
    if np.count_nonzero(filled) > np.count_nonzero(inked) / 3:
        pen = max(ink.shape) // 250 + 1
        filled = dilate(erode(inked, 4 * pen), 4 * pen)[1:-1, 1:-1]
        ink[filled] = 0
        ink[outline_fills(planes if max(paper) >= 128 else ~planes, filled, pen, contrast=48)] = 255


def _finish(ink: NDArray[np.uint8], box: tuple[slice, slice]) -> NDArray[np.uint8]:
    """Fit MAX_SIDE, by cropping before scaling so that thin lines survive, and darken faint ink."""
    if max(ink.shape) > MAX_SIDE:
        ink = shrink(np.pad(ink[box], 2)[None], MAX_SIDE)[0]
    peaks = ink.max(axis=0)
    darkest = int(peaks.max())
    if darkest < 160 or 2 * np.count_nonzero(peaks > DARK) < np.count_nonzero(peaks >= FAINTEST):
        full = np.percentile(ink[ink >= min(FAINTEST, darkest)], 90)
        ink = np.interp(np.arange(256), [full / 10, full], [0, 255]).astype(np.uint8)[ink]
    return np.invert(ink, order="C")
