"""Every setting of `fast`, as one value that an index stores. docs/fast.md says how they work together."""

from dataclasses import astuple, dataclass

import numpy as np

from sbsr.features.galif import GalifSettings
from sbsr.features.limits import check_ranges
from sbsr.methods.confidence import JUST_CLOSE, Calibration, Floats, surest
from sbsr.methods.fast.codes import Code
from sbsr.render.lines import CREASE_DEGREES

MACHINE_PART = "machine part"
"""One category for all of them, so that among parts only the shape counts."""


@dataclass(frozen=True)
class NetworkSettings:
    """How the network's outputs are read: a category embedding, an instance embedding, then uprightness."""

    embedding: int = 128
    """The length of each embedding, as trained. The kernels need a multiple of 64."""
    inverse_temperature: float = 26.0
    """Turns cosines with the prototypes into log-odds. It is above training's 16, as label smoothing leaves
    the network too unsure."""
    own_share: float = 0.25
    """Of a category embedding; the rest is the mean of its prototypes. Its own part is all that an unknown
    category has."""
    certainty_power: float = 1.0
    """In pooling, a view counts by this power of its likeliest category's probability. A higher one lets a
    few confidently misread views decide."""
    upright_scale: float = 3.0
    upright_bias: float = 2.0
    """With the scale, these give the log-odds of being upright, as in training's loss."""

    def __post_init__(self) -> None:
        # exp(89) overflows.
        check_ranges(self, embedding=1024, inverse_temperature=80.0, own_share=1.0, certainty_power=4.0)


@dataclass(frozen=True)
class Rendering:
    views: int = 42
    """Kept of each model: 21 for each of two guesses of up, or 14 for each of three."""
    size: int = 240
    """Of a depth map, in pixels, so that its lines fill the 256 px canvas with next to no scaling."""
    crease_degrees: float = CREASE_DEGREES
    whole_faces: int = 4000
    """A larger mesh loses what is finer than a pixel. For a smaller one that saves less than it costs."""

    def __post_init__(self) -> None:
        check_ranges(self, views=252, size=2048, crease_degrees=180.0, whole_faces=10**7)


@dataclass(frozen=True)
class Matching:
    """The shape of the scoring formula."""

    view_window: float = 0.4
    """Views whose cosine is within this of the best are interpolated, since a drawing falls between views."""
    exact_power: int = 8
    """A cosine of 0.9, as for a faithful drawing, keeps half its value, and one of 0.6 a thirtieth."""
    neighbour_count: int = 8
    """The best matches that expand the query: enough to outvote a stray one, and fewer than most classes."""
    proportion_scale: float = 10.0
    """Proportions at distance d agree by 1 / (1 + scale * d), which is a half at 0.1."""
    turn_cost: float = 0.015
    """Taken from the cosine of a sketch's turn for each unit of log-odds by which it trails the likeliest."""

    def __post_init__(self) -> None:
        check_ranges(self, view_window=2.0, exact_power=64, neighbour_count=1000, proportion_scale=1e6)


@dataclass(frozen=True)
class Turns:
    """Which quarter turns of a sketch are searched with."""

    sure: float = 1.5
    """With these log-odds of being upright a sketch is taken as it is, which saves three passes of the
    network or more. Seven in ten of people's sketches have them, and under a tenth when turned."""
    as_drawn: float = 2.5
    """The prior log-odds: most sketches are the right way up."""
    upright: float = 0.5
    """The weight of the network's own log-odds. It and the next are a logistic regression's."""
    recognised: float = 15.0
    """For each unit of a turn's cosine with its nearest prototype. Things are known best when upright."""
    hopeless: float = 5.0
    """A turn that trails by this much is left out: its odds are then under 1 in 100."""
    part_cosine: float = 0.5
    """From this cosine with the prototype of machine parts, a model is taken for one."""
    parts: float = 0.65
    """Above this share of parts among the candidates, every turn is matched. Printer parts reach 0.8, and
    a kit of walls, crates and furniture a quarter."""
    among_parts: float = 0.4
    """The weight that the turns' log-odds then keep. Boxy things such as cameras pass for parts too."""

    def __post_init__(self) -> None:
        check_ranges(self, hopeless=80.0)


@dataclass(frozen=True)
class Ramp:
    """0 up to `low`, and 1 from `high` on."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if self.low >= self.high:
            raise ValueError(f"a ramp falls from {self.low} to {self.high}")

    def __call__(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


@dataclass(frozen=True)
class Familiarity:
    """Whether a sketch's category can be trusted: only if the network knows its kind or the library's.

    It puts things of an unknown kind into known ones at random, so there the shape alone ranks better.
    """

    known_length: float = 0.8
    """A model's category embedding is this long if its kind is plain. A machine part's never is."""
    library: Ramp = Ramp(0.35, 0.6)
    """Of the share of such models. It is 0.7 for the benchmark, and under 0.3 with its kinds held out."""
    sketch: Ramp = Ramp(0.45, 0.65)
    """Of a sketch's cosine with its nearest prototype: about 0.58 for a known kind, and 0.4 for another."""
    prior: float = 8.0
    """In a familiar library, a category's log-odds for each unit of its best model's cosine with it."""

    def __post_init__(self) -> None:
        if not 0 <= self.prior <= 16:
            raise ValueError(f"the prior is {self.prior}")


@dataclass(frozen=True)
class Scans:
    """How an example and a model are compared if either was reconstructed from points."""

    cells: int = 15
    """Along a side of the occupancy grid, or 0 for none. It is odd, so that a flat thing fills one layer."""
    lookalike: float = 0.5
    """The overlap of two grids, as intersection over union, that other models of a category reach."""
    weight: float = 4.0
    """Of the overlap beyond that. A scan's usual 0.85 makes up for what its drawings lose."""

    def __post_init__(self) -> None:
        if not 0 <= self.cells <= 32:
            raise ValueError(f"the occupancy grid has {self.cells} cells a side")


@dataclass(frozen=True)
class Blend:
    """The weight of each piece of evidence. The kernel reads these by name."""

    outline: float
    """The instance embedding pooled over all views."""
    shape: float
    """The instance embedding of the closest views."""
    exact: float
    """The same to `Matching.exact_power`, which singles out the very model that was drawn."""
    words: float
    """The visual words of the closest view."""
    neighbours: float
    """Query expansion: being of one category with the best matches."""
    proportions: float
    """Rotation-invariant proportions, which a flat drawing does not have."""
    category: float = 1.0
    """The category embedding, where it is much the same for all candidates, as in a folder of cameras."""
    contrast: float = 0.0
    """What that gains with the fourth power of the best candidate's lead over the mean. A sketch that is
    plainly of a kind then finds that kind before things that only share an outline with it. With a lower
    power, a kind that the network does not know is found less often."""

    def towards(self, other: Blend, share: float) -> Blend:
        """That share of the way to another, in steps of an eighth, since a scorer keeps each blend."""
        share = round(8 * share) / 8
        return Blend(*(a + share * (b - a) for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Confidences:
    """From the cosine between a query's category and a model's."""

    drawing: Calibration = Calibration(0.87, 25.0)
    example: Calibration = Calibration(0.87, 25.0)
    text: Calibration = Calibration(0.82, 20.0)
    traced: Calibration = Calibration(0.8, 20.0)
    """From the likeness instead, which finds the very model even where its category is in doubt."""
    doubt_power: float = 4.0
    """A doubtful category is a short vector, and its cosines say little. So the slope for a drawing or an
    example is scaled by this power of the length, which raises the AUC for sketches by about 0.04."""
    bias: float = 0.9
    """Their log-odds at the midpoint. It leans to "close", as a false "nothing close" misleads more."""
    alike: float = 0.68
    """From this likeness a hit is just close, whatever its category: parts and props often have none. A third
    of people's sketches reach it with a model of their class."""

    def __post_init__(self) -> None:
        check_ranges(self, doubt_power=16.0)
        for calibration in self.drawing, self.example:
            check_ranges(calibration, slope=1e6)

    def of_hits(self, example: bool, length: float, cosines: Floats, likeness: Floats) -> Floats:
        """For a drawing or an example whose category vector has that length."""
        sure = self.example if example else self.drawing
        slope = sure.slope * min(max(length, 0.1), 2) ** self.doubt_power
        by_category = Calibration(sure.midpoint - self.bias / slope, slope)
        confidences = surest((by_category, cosines), (self.traced, likeness))
        return np.maximum(confidences, JUST_CLOSE, out=confidences, where=likeness >= self.alike)


@dataclass(frozen=True)
class FastRecipe:
    gabor: GalifSettings = GalifSettings(grid=16)
    """A quarter of the paper's key points, since any words only break ties here."""
    network: NetworkSettings = NetworkSettings()
    rendering: Rendering = Rendering()
    words: int = 0
    """Visual words for each view. The shipped 512 triple a signature's size and gain little. The
    vocabulary has twice as many: word w + `words` is the mirror image of w, and counts as w."""
    embedding_code: Code = Code(64, 200.0)
    """Holds 0.32 either way: 3.6 standard deviations of a number in a unit vector of 128."""
    word_code: Code = Code(0, 300.0)
    """Holds 0 to 0.42, which only a view with a handful of words exceeds."""
    matching: Matching = Matching()
    turns: Turns = Turns()
    familiarity: Familiarity = Familiarity()
    scans: Scans = Scans()
    example_views: tuple[int, ...] = (4, 0, 1, 6, 9, 12)
    """Of an example model: two sides and four raised views, all under its likeliest up."""
    # `python -m bench.tune` searches for these weights.
    sketch: Blend = Blend(
        outline=0.1,
        shape=0.15,
        exact=6.0,
        words=0.3,
        neighbours=0.2,
        proportions=0.0,
        category=0.6,
        contrast=10.0,
    )
    unfamiliar: Blend = Blend(
        outline=0.5, shape=0.15, exact=6.0, words=0.3, neighbours=0.0, proportions=0.0, category=0.0
    )
    """For a sketch whose category cannot be trusted."""
    air: Blend = Blend(outline=0.3, shape=2.0, exact=2.6, words=0.0, neighbours=0.3, proportions=0.5)
    example: Blend = Blend(outline=1.0, shape=1.0, exact=2.0, words=0.1, neighbours=0.2, proportions=2.0)
    text_weight: float = 1.5
    """Of a category named beside a query. It outweighs the query's own, but not a faithful drawing."""
    least_text: float = 0.5
    """If no model comes this close to that category, the library has none, and the words are ignored."""
    instance_share: float = 0.7
    """Of the instance embedding beside the category's, in the single vector of `Index.embeddings`."""
    confidences: Confidences = Confidences()

    def __post_init__(self) -> None:
        if not 0 <= self.words <= 65536:
            raise ValueError(f"there are {self.words} words")
        if self.gabor.orientations != 4 or self.words % 64 or self.network.embedding % 64:
            raise ValueError("the kernels need four orientations, and lengths that are multiples of 64")
        if not self.example_views or not all(0 <= view < self.rendering.views for view in self.example_views):
            raise ValueError("an example's views must be among those that are kept")
