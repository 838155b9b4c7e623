from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

type _Floats = NDArray[np.float32]

def levels() -> list[str]: ...
def current_level() -> str: ...
def use_level(name: str) -> None: ...
def profile_ink(
    pixels: NDArray[np.uint8], least: int, rows: NDArray[np.uint8], columns: NDArray[np.uint8]
) -> int: ...
def find_regions(mask: NDArray[np.bool_], diagonal: bool, labels: NDArray[np.int32]) -> None: ...
def find_ink(pixels: NDArray[np.uint8], points: _Floats) -> int: ...
def draw_ink(points: _Floats, matrix: tuple[float, float, float, float], canvas: _Floats) -> None: ...
def trace(depth: _Floats, range: float, step: float, crease: float, points: _Floats) -> int: ...
def mirror(responses: _Floats, mirrored: _Floats) -> None: ...

class Rasteriser:
    def __init__(self, columns: _Floats, faces: NDArray[np.int32], wires: NDArray[np.int32]) -> None: ...
    def draw(
        self, camera: _Floats, border: int, least: float, span: float, setback: float, depth: _Floats
    ) -> tuple[float, float, float]: ...

class Bank:
    def __init__(
        self, gains: _Floats, centres: NDArray[np.int32], weights: _Floats, floor: float, length: int
    ) -> None: ...
    def gabor(self, ink: _Floats, responses: _Floats) -> None: ...
    def pool(self, responses: _Floats, features: _Floats) -> int: ...

def group_points(points: _Floats, order: NDArray[np.int32]) -> None: ...

type _Coded = tuple[NDArray[np.int8], NDArray[np.int32], int]

class Quantiser:
    def __init__(
        self, words: _Floats, basis: _Floats, centres: _Coded, members: _Coded, ids: NDArray[np.int32]
    ) -> None: ...
    def quantise(self, features: _Floats, words: NDArray[np.int32]) -> None: ...

class Layers:
    def __init__(self, layers: Iterable[tuple[NDArray[np.int8], _Floats, _Floats, int, int]]) -> None: ...
    def embed(self, responses: _Floats, outputs: _Floats) -> None: ...

def count_words(bank: Bank, quantiser: Quantiser, points: _Floats, counts: NDArray[np.uint8]) -> None: ...

class Prototypes:
    def __init__(
        self, rows: _Floats, columns: _Floats, inverse_temperature: float, own_share: float
    ) -> None: ...
    def classify(self, embeddings: _Floats, probabilities: _Floats) -> None: ...
    def attract(self, embedding: _Floats, prior: _Floats | None) -> None: ...

class Encoder:
    def __init__(
        self, bank: Bank, network: Layers, embedding: int, quantiser: Quantiser | None, idf: _Floats
    ) -> None: ...
    def respond(
        self, points: _Floats, matrix: tuple[float, float, float, float], responses: _Floats
    ) -> None: ...
    def embed(self, responses: _Floats, outputs: _Floats, bag: _Floats) -> None: ...
    def encode(self, pixels: NDArray[np.uint8], vectors: _Floats) -> None: ...

class Scorer:
    def __init__(
        self,
        nibbles: NDArray[np.uint16],
        starts: NDArray[np.uint32],
        views: NDArray[np.uint16],
        counts: NDArray[np.uint8],
    ) -> None: ...
    def score(
        self,
        words: NDArray[np.int32],
        weights: _Floats,
        by_count: _Floats,
        norms: _Floats,
        maxima: _Floats,
        best: NDArray[np.int32],
    ) -> None: ...

def list_places(masks: Iterable[NDArray[np.bool_]], places: NDArray[np.int32]) -> int: ...
def choose(scores: _Floats, positions: NDArray[np.int64]) -> None: ...
def make_hits[T](
    kind: type[T],
    models: Iterable[object],
    scores: Iterable[float],
    views: Iterable[object],
    confidences: Iterable[float | None],
    route: str | None,
) -> list[T]: ...
def raise_confidences(similarities: _Floats, midpoint: float, slope: float, confidences: _Floats) -> None: ...
def smooth_confidences(confidences: _Floats, lookahead: int) -> list[float]: ...

class Column:
    def __init__(
        self, arrays: Iterable[NDArray[Any]], views: int, length: int, zero: float = 0, gain: float = 1
    ) -> None: ...
    def cosines(self, places: NDArray[np.int32], query: _Floats, products: _Floats) -> None: ...
    def survey(
        self, places: NDArray[np.int32], queries: _Floats, lengths: _Floats, peaks: _Floats
    ) -> None: ...

def viewpoints[T](
    kind: type[T],
    instances: Column,
    poses: Column,
    frames: Column,
    cameras: NDArray[np.float64],
    places: NDArray[np.int32],
    queries: _Floats,
    quarters: NDArray[np.int32],
) -> list[T]: ...

class Weights:
    def __init__(self, values: Mapping[str, float]) -> None: ...

def score_models(
    summaries: Column,
    instances: Column,
    bags: Column,
    proportions: Column,
    places: NDArray[np.int32],
    category: _Floats,
    views: _Floats,
    shares: _Floats,
    words: _Floats,
    measures: _Floats,
    either: bool,
    weights: Weights,
    shortlisted: int,
    lookahead: float,
    prior: _Floats | None,
    preferred: NDArray[np.bool_] | None,
    scores: _Floats,
) -> None: ...
