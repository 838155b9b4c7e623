"""From planes to dark ink on white. Drawings on a flat background are done here."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.errors import SketchError
from sbsr.inputs.sketches.fills import outline_fills
from sbsr.inputs.sketches.planes import Mask, Planes, bounds, dilate, erode, shrink

MAX_SIDE = 1024
FAINTEST = 16  # ink is at least this many levels from the paper
DARK = 64  # and at least this many to count when a method crops the sketch
STRAY_SHARE, STRAY_GAP = 0.01, 0.15  # strays hold less of the ink than this, and lie this far from the rest
FULL_PAGE = 0.8  # ink whose box takes more of the picture than this may be ruling
LINE_COVER = 0.3  # ink that covers more of its box than this may be filled shapes

type Box = tuple[slice, slice]


def clean(planes: Planes) -> NDArray[np.uint8]:
    """A new array of dark ink on white. A drawing that is that already comes back unchanged."""
    if len(planes) == 1 and _is_clean(planes[0]):
        return np.array(planes[0], order="C")
    paper = _flat_paper(planes)
    if paper is None:
        return _clean_photo(planes)
    ink = _contrast(planes, paper)
    box = _drop_strays(ink)
    inked = ink[box] >= FAINTEST
    cover = np.count_nonzero(inked) / inked.size
    if inked.size > FULL_PAGE * ink.size and _is_ruled(inked):
        return _clean_photo(planes)
    if cover > 0.9 and ink.size / 5 < inked.size < ink.size:
        with suppress(SketchError):  # a page or a photo on a plain surround, unless there is nothing on it
            return clean(planes[:, *box])
    if cover > 0.5 and max(paper) < DARK and np.bincount(ink[box][inked]).max() < inked.size / 5:
        return _clean_photo(planes)  # a sheet on a table so dark that it looks flat
    if cover > LINE_COVER:
        _hollow(ink[box], planes[:, *box], paper)
    return _finish(ink, box)


def _is_clean(pixels: NDArray[np.uint8]) -> bool:
    """Whether it is plain that cleaning would change nothing. Most queries stop here, after one pass."""
    if max(pixels.shape) > MAX_SIDE or pixels.item(0) != 255:
        return False
    rows, columns = (np.empty(side, np.uint8) for side in pixels.shape)
    inked = kernels.profile_ink(np.ascontiguousarray(pixels), FAINTEST, rows, columns)
    if rows[0] or rows[-1] or columns[0] or columns[-1] or _is_faint(columns):
        return False
    profiles = (rows >= FAINTEST).tobytes(), (columns >= FAINTEST).tobytes()
    box = _box(profiles)
    area = pixels[box].size
    if area > FULL_PAGE * pixels.size or _may_have_strays(profiles, box):
        return False
    return inked <= LINE_COVER * area


def _clean_photo(planes: Planes) -> NDArray[np.uint8]:
    from sbsr.inputs.sketches.lifting import lift_ink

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


def _box(profiles: tuple[bytes, bytes]) -> Box:
    """The box of the ink, from a byte for each row and each column that is 1 if it has some."""
    rows, columns = (slice(profile.find(1), profile.rfind(1) + 1) for profile in profiles)
    if rows.stop == 0:
        raise SketchError("the sketch is blank; draw something, or use darker ink")
    return rows, columns


def _may_have_strays(profiles: tuple[bytes, bytes], box: Box) -> bool:
    down, across = profiles[0][box[0]], profiles[1][box[1]]
    gap = bytes(int(STRAY_GAP * min(len(down), len(across)) / 2) + 1)
    return gap in down or gap in across


def _drop_strays(ink: NDArray[np.uint8]) -> Box:
    """Erase specks that lie far outside the drawing, and return the drawing's rows and columns."""
    inked = ink >= FAINTEST
    profiles = inked.any(axis=1).tobytes(), inked.any(axis=0).tobytes()
    if not _may_have_strays(profiles, box := _box(profiles)):
        return box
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


def _is_faint(peaks: NDArray[np.uint8]) -> bool:
    """Whether ink needs darkening, from the darkest of each column."""
    return bool(peaks.max() < 160 or 2 * np.count_nonzero(peaks > DARK) < np.count_nonzero(peaks >= FAINTEST))


def _finish(ink: NDArray[np.uint8], box: Box) -> NDArray[np.uint8]:
    """Fit MAX_SIDE, by cropping before scaling so that thin lines survive, and darken faint ink."""
    if max(ink.shape) > MAX_SIDE:
        ink = shrink(np.pad(ink[box], 2)[None], MAX_SIDE)[0]
    if _is_faint(peaks := ink.max(axis=0)):
        full = float(np.percentile(ink[ink >= min(FAINTEST, int(peaks.max()))].astype(float), 90))
        ink = np.interp(np.arange(256), [full / 10, full], [0, 255]).astype(np.uint8)[ink]
    return np.invert(ink, order="C")
