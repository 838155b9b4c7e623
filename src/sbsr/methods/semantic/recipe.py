"""Every setting of `semantic`, as one value that an index stores. docs/semantic.md explains the steps."""

from dataclasses import dataclass

from sbsr.features.limits import check_ranges
from sbsr.methods.confidence import Calibration
from sbsr.methods.fast import FastRecipe
from sbsr.methods.fast.codes import Code
from sbsr.methods.fast.recipe import Confidences
from sbsr.methods.semantic.pretrained import SIGLIP, Pretrained


@dataclass(frozen=True)
class Weights:
    """Of each query's meaning, beside 1 for `fast`'s score. `python -m bench.tune` tunes them."""

    sketches: float = 10.0
    air: float = 10.0
    example: float = 4.0
    """Lower, because `fast` compares two meshes far better than a drawing with a mesh."""
    instant: float = 5.0
    """Lower too, because it comes from the same network as `fast`'s score."""
    text: float = 12.0
    """Beside a drawing. It is the highest, so that the words decide the category."""
    look: float = 1.5
    """Of a 2D sketch's own embedding with a model's, which tells apart things of one meaning. It is small,
    as alone it does so half as well as `fast`. At 0, a signature has no such array."""
    traced: float = 12.0
    """The bonus for a model that is all but traced, which must outweigh any meaning."""


@dataclass(frozen=True)
class BridgeSettings:
    prompt: str = "a 3d model of a {}."
    """The listed words were embedded in this sentence, so a user's text must be too."""
    inverse_temperature: float = 30.0
    """For cosines of mean-centred embeddings. A few words then share nearly all the probability."""
    category_inverse_temperature: float = 10.0
    """For the small network's categories beside the image-text model, to which it defers."""
    instant_inverse_temperature: float = 12.0
    """The same without that model. It is soft, so that a second guess still finds its models."""
    pooling_inverse_temperature: float = 10.0
    """How strongly the views that look most like some word outweigh the others."""
    word_share: float = 0.4
    """Of a model's nearest words, added to its own embedding, which must still tell unlisted things apart."""
    anchor_share: float = 0.5
    """Likewise of the categories that it resembles, which is where a drawing of one of them looks for it."""
    shape_inverse_temperature: float = 5.0
    """For the small network's view of a model's category, which only settles near ties."""
    listed_share: float = 0.2
    """Of a drawing's nearest words. The rest is its likely categories, which are learnt from drawings."""
    own_share: float = 0.2
    """Of a drawing's own embedding, added to those. Drawings lie far from shaded views."""


@dataclass(frozen=True)
class Diffusion:
    """Diffusion re-ranking over mutual nearest neighbours."""

    candidates: int = 384
    """It costs the square of this: here a small part of a pass of the model."""
    neighbours: int = 16
    """About the size of a class in a typical library."""
    steps: int = 4
    alpha: float = 0.75
    """The share of a score that comes from the neighbours. After four steps, a third has yet to settle."""
    shape_weight: float = 0.25
    """Of `fast`'s pooled instance embedding in choosing the neighbours, beside 1 for the meaning. A model
    whose meaning was misread still has the shape of its like."""

    def __post_init__(self) -> None:
        check_ranges(self, candidates=4096, neighbours=4096, steps=100, alpha=1.0)


@dataclass(frozen=True)
class Presence:
    """A prior for a drawing's category: people look for what their library holds."""

    categories: int = 8
    """The likeliest ones, among which it moves probability. Each costs one scan of the library, once."""
    log_odds: float = 12.0
    """For each unit of the best model's cosine with the category's anchor, which is about 0.8 for a kind
    that is there and 0.4 for one that is not."""

    def __post_init__(self) -> None:
        check_ranges(self, categories=64, log_odds=40.0)


@dataclass(frozen=True)
class Crowding:
    """Where the best models are all of the query's kind, their meanings differ by noise, and count less.

    The crowding is the mean of their cosines, as a share of the highest.
    """

    models: int = 384
    mixed: float = 0.3
    """Up to here they count in full. Three in four of the benchmark's sketches are below it."""
    uniform: float = 0.55
    """From here on they count least. Among the models of one benchmark class it is 0.5 to 0.7."""
    least: float = 0.01
    """Enough to break ties. At 0.1 a drawing finds the very model within its class a little less often."""
    prior: int = 10
    """So many unrelated models are imagined, since a few alike are no crowd."""

    def __post_init__(self) -> None:
        check_ranges(self, models=4096, least=1.0, prior=1000)
        if self.mixed >= self.uniform:
            raise ValueError("the crowding of a mixed library must be below that of a uniform one")


@dataclass(frozen=True)
class Fusion:
    """How `fast`'s scores for a 2D sketch join the meanings, so that the very model is still found."""

    trusted: float = 0.6
    """Meanings count in full if the best cosine reaches this, and less below, as for half a drawing."""
    exact_power: int = 10
    """Above `fast`'s own, so that only a likeness near 1 earns the bonus for being traced."""
    promoted: int = 3
    """A model's meaning may be misread, so this many of the best by `fast` alone are promoted,"""
    promoted_above: float = 0.6
    """if their likeness is above this, which loose drawings seldom reach,"""
    promoted_to: int = 7
    """to the score of this rank, which leaves the leaders as they are."""

    def __post_init__(self) -> None:
        check_ranges(self, trusted=1.0, exact_power=64, promoted=1000, promoted_to=1000)


@dataclass(frozen=True)
class SemanticRecipe:
    fast: FastRecipe
    model: Pretrained = SIGLIP
    width: int = 768
    """Of the model's embeddings."""
    code: Code = Code(64, 300.0)
    """Holds 0.21 either way: 5.8 standard deviations of a number in a unit vector of 768."""
    picture_side: int = 160
    """Of views and drawings: half the patches of the model's own 224 px, and so half the time."""
    weights: Weights = Weights()
    bridge: BridgeSettings = BridgeSettings()
    diffusion: Diffusion = Diffusion()
    presence: Presence = Presence()
    crowding: Crowding = Crowding()
    fusion: Fusion = Fusion()
    fast_share: float = 0.4
    """Of `fast`'s vector beside the meaning in `Index.embeddings`: squared, it is about 1 / the weights."""
    least_text: float = 0.35
    """Words beside a query are ignored if no model comes this close to them. Nonsense reaches about 0.15."""
    fitting: float = 0.75
    """A model fits the name of one category if its cosine is this share of the best, which leaves out horses
    for "dog". Broader words ask for less, so that street lamps fit "lamp" and sharks "animal"."""
    confidences: Confidences = Confidences(
        drawing=Calibration(0.72, 14.0),
        example=Calibration(0.84, 14.0),
        text=Calibration(0.55, 14.0),
        bias=0.55,
    )
    """From the cosine between a query's meaning and a model's. A photo counts as text."""

    def __post_init__(self) -> None:
        check_ranges(self, width=8192, picture_side=1024)
        check_ranges(self.weights, sketches=1e6, instant=1e6)
        if self.width % 64 or self.picture_side % 16:
            raise ValueError("the width must be a multiple of 64, and a picture whole patches of 16 px")
