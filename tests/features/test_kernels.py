"""The kernels against plain NumPy, at every SIMD level that this processor has."""

import numpy as np
import pytest

from sbsr import Sketch, UsageError
from sbsr._native import kernels
from sbsr.features import simd
from sbsr.features.canvas import draw, ink_of
from sbsr.features.galif import Descriptor, GalifSettings, mirrored, quarter_turned
from sbsr.features.network import Network, compile_layers
from sbsr.features.postings import Postings, invert
from sbsr.features.vectors import unit_rows
from sbsr.features.vocabulary import Vocabulary, compile_words
from sbsr.methods.fast import FastRecipe
from sbsr.methods.fast.encoder import Encoder, network_of
from sbsr.methods.stored import shipped_arrays
from sbsr.render.depth import DepthMap
from sbsr.render.lines import trace
from tests import oracles

SETTINGS = [
    GalifSettings(),
    GalifSettings(orientations=3, peak_frequency=0.06, line_width=0.04, cells=3, grid=7, feature_size=0.05),
    GalifSettings(orientations=8, peak_frequency=0.5, anisotropy=1, cells=1, grid=64, feature_size=1),
]
pytestmark = pytest.mark.usefixtures("every_level")
BY_COUNT = np.sqrt(np.arange(256, dtype=np.float32))


def scribble(seed):
    strokes = np.random.default_rng(seed).normal(size=(5, 8, 2)).cumsum(axis=1)
    return draw(ink_of(Sketch.from_strokes(strokes).pixels))


def test_an_unknown_level_is_refused():
    with pytest.raises(UsageError, match="portable"):
        simd.use("mmx")


@pytest.mark.parametrize("settings", SETTINGS)
def test_gabor(settings):
    canvas = scribble(0)
    assert Descriptor(settings).responses(canvas) == pytest.approx(
        oracles.responses(canvas, settings), abs=1e-4
    )


def test_a_line_excites_the_filter_across_it_and_a_blank_canvas_none():
    canvas, descriptor = np.zeros((256, 256), np.float32), Descriptor(GalifSettings())
    assert not descriptor.responses(canvas).any()
    assert len(descriptor.features(descriptor.responses(canvas))) == 0
    canvas[20:230, 101] = 1
    responses = descriptor.responses(canvas)
    assert responses[:, 32, 25].argmax() == 0 and responses[0, 32].argmax() == 25
    assert responses[2, 32, 25] < 0.01 * responses[0, 32, 25]


def test_mirrored_responses_are_those_of_the_mirror_image():
    canvas, descriptor = scribble(1), Descriptor(GalifSettings())
    flipped = np.ascontiguousarray(np.roll(canvas[:, ::-1], -1, axis=1))
    assert mirrored(descriptor.responses(canvas)) == pytest.approx(descriptor.responses(flipped), abs=0.01)


@pytest.mark.parametrize("settings", SETTINGS)
def test_pooling(settings):
    maps = np.random.default_rng(0).random((settings.orientations, 64, 64), np.float32)
    maps[:, :, 20:] = 0
    np.testing.assert_allclose(
        Descriptor(settings).features(maps), oracles.features(maps, settings), atol=1e-5
    )


@pytest.mark.parametrize(("reach", "share"), [(2.4, 0.99), (9, 0.995)])
def test_the_shipped_vocabulary_finds_the_exact_nearest_word(reach, share):
    arrays, descriptor = shipped_arrays("galif"), Descriptor(GalifSettings())
    rows = np.concatenate([descriptor.features(descriptor.responses(scribble(seed))) for seed in range(3)])
    assert np.mean(Vocabulary(arrays, reach).nearest(rows) == oracles.nearest(rows, arrays["words"])) > share


@pytest.mark.parametrize(
    ("words", "length", "count"), [(1, 16, 3), (33, 16, 0), (33, 16, 101), (500, 32, 77)]
)
def test_quantising_with_any_sizes(words, length, count):
    rows = np.random.default_rng(words).random((words + count, length), np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    found = Vocabulary(compile_words(rows[:words])).nearest(rows[words:])
    assert found.tolist() == oracles.nearest(rows[words:], rows[:words]).tolist()


def test_network():
    rng, inputs, layers = np.random.default_rng(0), 4, []
    for outputs, size, stride in [(32, 4, 2), (64, 3, 2), (32, 3, 1), (32, 5, 2), (96, 1, 1), (32, 1, 1)]:
        weights = rng.normal(0, (2 / inputs) ** 0.5 / size, (outputs, size, size, inputs))
        layers.append((weights, rng.normal(0, 0.2, outputs), stride))
        inputs = outputs
    maps = Descriptor(GalifSettings()).responses(scribble(2))
    exact = oracles.network(layers, maps)
    assert np.linalg.norm(Network(compile_layers(layers))(maps) - exact) < 0.03 * np.linalg.norm(exact)


@pytest.mark.parametrize("sign", [1, -1])
def test_no_sum_of_the_network_overflows(sign):
    """Equal weights on a ramp of equal codes reach the bound for 16-bit sums, and then pass it."""
    first, last = np.zeros((32, 1, 1, 4)), np.eye(32)[:, None, None]
    first[..., 0], second = 1, np.full((32, 1, 1, 32), sign / 32)
    layers = [(first, np.zeros(32), 1), (second, np.ones(32), 1), (last, np.zeros(32), 1)]
    maps = np.broadcast_to(np.linspace(0, 1, 4096, dtype=np.float32).reshape(64, 64) ** 2, (4, 64, 64)).copy()
    assert Network(compile_layers(layers))(maps) == pytest.approx(1 + sign / 2, abs=0.002)


def test_words_are_grouped_with_their_neighbours():
    rng = np.random.default_rng(0)
    clusters, order = rng.permutation(8 * 16) // 16, np.empty(8 * 16, np.int32)
    points = rng.normal(0, 0.01, (8 * 16, 32)) + np.outer(clusters, rng.normal(size=32))
    kernels.group_points(points.astype(np.float32), order)
    assert sorted(order) == list(range(8 * 16)) and not np.ptp(clusters[order].reshape(8, 16), axis=1).any()


@pytest.mark.parametrize(("views", "dense"), [(1, 0), (130, 70), (17_000, 41), (300, 150)])
def test_postings(views, dense):
    rng = np.random.default_rng(views)
    counts = (rng.geometric(0.15, (views, 150)) * (rng.random((views, 150)) < 0.3)).astype(np.uint8)
    counts[0, 0] = 255
    postings = Postings(invert(counts, dense))
    words = np.flatnonzero(rng.random(150) < 0.7).astype(np.int32)
    weights = rng.uniform(0.5, 1, len(words)).astype(np.float32)
    norms = rng.uniform(0.5, 1, (max(1, views // 10), min(views, 10))).astype(np.float32)
    maxima, best = postings.score(words, weights, BY_COUNT, norms)
    sums = np.sqrt(counts[:, words].astype(float)) @ weights
    scores = sums.reshape(norms.shape) * norms
    np.testing.assert_allclose(maxima, scores.max(axis=1), rtol=0.005)
    np.testing.assert_allclose(maxima, scores[np.arange(len(best)), best], rtol=0.005)
    some = rng.permutation(views)[:50]
    assert (postings.counts(some) == counts[some]).all()


def test_damaged_postings_stay_inside_their_arrays():
    arrays = invert(np.ones((5, 4), np.uint8), 0)
    arrays["starts"][1:], arrays["views"][:] = 2**32 - 1, 2**16 - 1
    ones = np.ones((5, 4), np.float32)
    assert not Postings(arrays).score(np.arange(4, dtype=np.int32), ones[0], BY_COUNT, ones).models.any()


def test_an_encoding_is_the_stages_in_turn():
    assets, recipe = shipped_arrays("fast"), FastRecipe(words=512)
    pixels = Sketch.from_strokes([[(0, 0), (4, 0), (1, 9), (3, 3)]]).pixels
    network, descriptor, encoder = network_of(assets), Descriptor(recipe.gabor), Encoder(recipe, assets)
    turned = descriptor.responses(draw(ink_of(pixels), 0.4))
    assert (encoder.responses(ink_of(pixels), 0.4) == turned).all()
    assert (encoder.embed(turned).outputs == network(turned)).all()

    maps = descriptor.responses(draw(ink_of(pixels)))
    bag = (
        np.sqrt(Vocabulary(assets).counts(descriptor.features(maps)).reshape(2, -1).sum(axis=0))
        * assets["idf"]
    )
    own, instance = unit_rows((network(maps) + network(mirrored(maps)))[:256].reshape(2, -1))
    for prior in None, np.linspace(-8, 0, len(assets["prototypes"]), dtype=np.float32):
        odds = np.exp(26.0 * assets["prototypes"] @ own + (0 if prior is None else prior))
        attracted = 0.25 * own + 0.75 * odds / odds.sum() @ assets["prototypes"]
        np.testing.assert_allclose(encoder.attracted(own, prior), attracted, atol=1e-5)
    expected = own, instance[None], unit_rows(bag)
    *embeddings, (outputs, words) = encoder.encode(pixels)
    np.testing.assert_allclose(outputs, (network(maps) + network(mirrored(maps))) / 2, atol=1e-5)
    for found, wanted in zip([*embeddings, words], expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-5)
    assert Encoder(FastRecipe(), assets).encode(pixels)[2].words.size == 0


def test_counting_words_is_the_stages_in_turn():
    ink = ink_of(Sketch.from_strokes([[(0, 0), (4, 0), (1, 9), (3, 3)]]).pixels)
    descriptor = Descriptor(GalifSettings())
    vocabulary, counts = (
        Vocabulary(compile_words(shipped_arrays("galif")["words"][:3])),
        np.empty(3, np.uint8),
    )
    kernels.count_words(descriptor.kernel, vocabulary.kernel, ink, counts)
    expected = vocabulary.counts(descriptor.features(descriptor.responses(draw(ink))))
    assert expected.max() > 255 and (counts == expected.clip(0, 255)).all()


@pytest.mark.parametrize("quarters", [-2, -1, 0, 1, 2])
def test_turned_responses_are_those_of_the_turned_drawing(quarters):
    ink, descriptor = (
        ink_of(Sketch.from_strokes([[(0, 0), (4, 0), (1, 9), (3, 3)]]).pixels),
        Descriptor(GalifSettings()),
    )
    ink[:, 3] = 1  # As traced lines, which are not thinned.
    expected = descriptor.responses(draw(ink, quarters * np.pi / 2))
    np.testing.assert_allclose(quarter_turned(descriptor.responses(draw(ink)), quarters), expected, atol=0.02)


@pytest.mark.parametrize("shape", [(1, 1), (9, 37), (300, 5)])
def test_finding_and_profiling_ink(shape):
    rng = np.random.default_rng(0)
    pixels = np.where(rng.random(shape) < 0.3, rng.integers(256, size=shape), 255).astype(np.uint8)
    y, x = np.nonzero(pixels < 255)
    assert ink_of(pixels) == pytest.approx(np.column_stack([x, y, 1 - pixels[y, x] / 255, 0 * x]), abs=1e-6)
    rows, columns = (np.empty(size, np.uint8) for size in shape)
    assert kernels.profile_ink(pixels, 100, rows, columns) == np.count_nonzero(~pixels >= 100)
    assert (rows == ~pixels.min(axis=1)).all() and (columns == ~pixels.min(axis=0)).all()


@pytest.mark.parametrize("side", [64, 75])
def test_tracing(side):
    y, x = np.mgrid[:side, :side] - 31.3
    ridge = 0.5 + (np.abs(x + 0.3 * y) - 0.002 * y**2) / 200 - 0.1 * ((x > 8) & (y > 3))
    depth = np.where(np.hypot(x, y) < 24, ridge, 1).astype(np.float32)
    view = DepthMap(depth, 80, np.zeros(2))
    ink = trace(view)
    crossed = np.zeros((side, side), bool)
    crossed[tuple(np.floor(ink[:, 1::-1] - 0.25).astype(int).T)] = True
    expected = oracles.crossed_squares(depth, view.range, 2, np.cos(np.radians(40)))
    assert len(ink) == expected.sum() and (crossed & expected).sum() > 0.95 * len(ink)
    assert set(ink[:, 3]) == {1, 2, 4}
    assert ink[ink[:, 3] == 4, 2].sum() == pytest.approx(2 * np.pi * 24, rel=0.05)


def test_arrays_of_the_wrong_shape_never_reach_a_kernel():
    small = np.zeros((8, 8), np.float32)
    for call in (
        lambda: Descriptor(GalifSettings()).responses(small),
        lambda: Descriptor(GalifSettings()).features(small[None]),
        lambda: Vocabulary(compile_words(np.eye(16))).nearest(small),
        lambda: kernels.draw_ink(small, (1, 0, 0, 1), small),
        lambda: Network(compile_layers([(np.ones((32, 3, 3, 5)), np.ones(32), 1)] * 2)),
    ):
        with pytest.raises(ValueError):
            call()
