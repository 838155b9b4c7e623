"""Finding lines that cross the whole sheet: ruling, margins, folds and the table's edge."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sbsr.inputs.sketches.planes import Mask, dilate, erode

PROBES = 32  # lines are looked for in this many columns
MAX_SLOPE = 0.5
PRESENCE = 0.85  # a straight line shows at this share of the probes that are on the sheet
BANDS = 4


def ruling_level(strokes: NDArray[np.uint8], sheet: Mask, faintest: float) -> NDArray[np.uint8]:
    """How dark such lines make each pixel, at most. Ink is whatever is darker still."""
    level = _level_across(strokes, sheet, faintest)
    upright = _level_across(strokes.T, sheet.T, faintest).T
    stronger, weaker = np.maximum(level, upright), np.minimum(level, upright)
    return np.asarray(stronger + np.minimum(weaker // 2, ~stronger))  # crossings are darker


def _level_across(strokes: NDArray[np.uint8], sheet: Mask, faintest: float) -> NDArray[np.uint8]:
    """The same, for the lines that run more or less from left to right."""
    columns = np.flatnonzero(sheet.any(axis=0))
    if len(columns) < PROBES:
        return np.zeros_like(strokes)
    xs = np.linspace(columns[0], columns[-1], PROBES).astype(np.intp)
    probes, on_sheet = strokes[:, xs].T.astype(np.int16, order="C"), sheet[:, xs].T
    beside = np.pad(probes, ((0, 0), (3, 3)))
    stands_out = (probes > faintest) & (probes - np.minimum(beside[:, :-6], beside[:, 6:]) > faintest / 2)
    crests = probes * (stands_out & on_sheet & (probes == dilate(probes, 1, axes=(1,))))
    level = _straight_lines(crests, on_sheet, xs, strokes.shape[1])

    # A notebook's page curls. If ruling is left near its sides, suspect every level run as faint as that.
    if printed := _printed_level(crests, on_sheet):
        runs = erode(dilate(strokes > printed / 3, 2, axes=(0,)) | ~sheet, 8, axes=(1,))
        ruled = (crests > printed / 2) & (crests <= _ceiling(printed)) & runs[:, xs].T
        missed = ruled & (level[:, xs].T == 0)
        if any(missed[side].sum() > ruled[side].sum() / 4 for side in (np.s_[:4], np.s_[-4:])):
            level = np.maximum(level, dilate(runs, 10, axes=(1,)) * _ceiling(printed))
    return level


def _straight_lines(
    crests: NDArray[np.int16], on_sheet: Mask, xs: NDArray[np.intp], width: int
) -> NDArray[np.uint8]:
    """A Hough transform of the crests, which are (probe, row), and a picture of the lines that it finds."""
    height = crests.shape[1]
    slopes = np.arange(-MAX_SLOPE, MAX_SLOPE, 3 / (xs[-1] - xs[0]))
    shifts = np.rint(slopes[:, None] * (xs - width / 2)).astype(np.intp) + width

    def along_lines(values: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """[s, p, y] is the value where the line of slope s through (width / 2, y) meets probe p."""
        windows = sliding_window_view(np.pad(values, ((0, 0), (width, width))), height, axis=1)
        return np.asarray(windows[np.arange(PROBES), shifts])

    met = along_lines((dilate(crests, 1, axes=(1,)) * on_sheet).astype(np.uint8))
    seen = (met > 0).view(np.uint8).sum(axis=1, dtype=np.uint8)
    possible = along_lines(on_sheet.view(np.uint8)).sum(axis=1, dtype=np.uint8)
    slope, row = np.nonzero((seen >= np.float32(PRESENCE) * possible) & (possible >= PROBES // 2))
    medians = np.sort(met[slope, :, row])[np.arange(len(row)), PROBES - seen[slope, row] // 2]

    x = np.arange(width)
    y = np.rint(row[:, None] + slopes[slope, None] * (x - width / 2)).astype(np.intp).clip(0, height - 1)
    level = np.zeros((height, width), np.uint8)
    np.maximum.at(level.ravel(), (y * width + x).ravel(), _ceiling(medians).repeat(width))
    return dilate(level, 2, axes=(0,))


def _printed_level(crests: NDArray[np.int16], on_sheet: Mask) -> float:
    """How dark the lines are that nearly every part of the sheet has two of; 0 on plain paper."""
    rows = crests.shape[1] // BANDS
    parts, covered = (array[:, : rows * BANDS].reshape(-1, rows) for array in (crests, on_sheet))
    seconds = np.sort(parts[covered.mean(axis=1) > 0.7])[:, -2]
    return float(np.percentile(seconds, 15)) if len(seconds) >= PROBES else 0


def _ceiling(typical: float | NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The darkest that a printed line gets, with noise and with its place between two pixels."""
    return np.asarray(np.clip(typical * 1.35 + 4, 0, 255), np.uint8)
