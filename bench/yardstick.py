"""The speed baseline: one GALIF query as a good engineer would build it from NumPy, SciPy and BLAS.

It has the paper's settings. Its index is synthetic (the histograms of real sketches, repeated), so it gives
times and says nothing about quality.
"""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy import fft, sparse

SIDE, BAND, GRID, CELLS, WORDS, VIEWS = 256, 128, 32, 4, 2500, 102
PEAK, SIGMA_ACROSS, SIGMA_ALONG, FEATURE_SIZE = 0.13, 5.12, 1.536, 0.2


def filter_bank() -> tuple[np.ndarray, np.ndarray]:
    """Each filter's band of the spectrum, as flat indices, and its gain there."""
    frequency = fft.fftfreq(SIDE)
    offsets = fft.fftfreq(BAND, 1 / BAND).astype(int)
    bands, gains = [], []
    for theta in np.arange(4) * np.pi / 4:
        cos, sin = np.cos(theta), np.sin(theta)
        columns = (offsets[None] + round(PEAK * SIDE * cos)) % SIDE
        rows = (offsets[:, None] + round(PEAK * SIDE * sin)) % SIDE
        u, v = frequency[columns], frequency[rows]
        across, along = (u * cos + v * sin - PEAK) * SIGMA_ACROSS, (v * cos - u * sin) * SIGMA_ALONG
        bands.append(rows * SIDE + columns)
        gains.append(np.exp(-2 * np.pi**2 * (across**2 + along**2)) * (bands[-1] != 0))
    return np.array(bands), np.array(gains, np.float32)


def cell_weights() -> np.ndarray:
    """Bilinear weights from the response grid to every cell of every key point, along one axis."""
    width = GRID * FEATURE_SIZE**0.5 / CELLS
    points = np.arange(GRID) + 0.5
    centres = (points[:, None] + (np.arange(CELLS) - (CELLS - 1) / 2) * width).reshape(-1, 1)
    return np.maximum(0, 1 - abs(points - centres) / width).astype(np.float32)


BANDS, GAINS = filter_bank()
SHRINK = np.kron(np.eye(GRID), np.ones(BAND // GRID)).astype(np.float32)
WEIGHTS = cell_weights()


def features(ink: np.ndarray) -> np.ndarray:
    responses = SHRINK @ abs(fft.ifft2(fft.fft2(ink).ravel()[BANDS] * GAINS, overwrite_x=True)) @ SHRINK.T
    cells = (WEIGHTS @ responses @ WEIGHTS.T).reshape(-1, GRID, CELLS, GRID, CELLS)
    rows = cells.transpose(1, 3, 0, 2, 4).reshape(GRID * GRID, -1)
    norms = np.linalg.norm(rows, axis=1)
    inked = norms > 0.05 * norms.max()
    return rows[inked] / norms[inked, None]


class Yardstick:
    def __init__(self, sketch_folder: Path, models: int) -> None:
        paths = sorted(sketch_folder.rglob("*.png"))[::3][:300]
        self.inks = [1 - np.asarray(Image.open(path).convert("L"), np.float32) / 255 for path in paths]
        sample = np.concatenate([features(ink) for ink in self.inks])
        self.words = sample[np.random.default_rng(0).choice(len(sample), WORDS, replace=False)]
        histograms = sparse.csr_matrix([self.histogram(ink) for ink in self.inks])
        self.postings = histograms[np.arange(models * VIEWS) % len(self.inks)].tocsc()

    def histogram(self, ink: np.ndarray) -> np.ndarray:
        nearest = (features(ink) @ self.words.T).argmax(axis=1)
        return np.bincount(nearest, minlength=WORDS).astype(np.float32)

    def query(self, ink: np.ndarray) -> np.ndarray:
        histogram = self.histogram(ink)
        present = np.flatnonzero(histogram)
        scores = self.postings[:, present] @ histogram[present]
        return scores.reshape(-1, VIEWS).max(axis=1).argpartition(-20)[-20:]
