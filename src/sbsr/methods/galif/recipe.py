"""Every choice that the paper varies, as one value that an index can store."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal, Self

from sbsr.errors import UsageError
from sbsr.features.galif import GalifSettings
from sbsr.features.harmonics import SphericalHarmonics
from sbsr.features.limits import check_ranges
from sbsr.features.sift import GridSift, Sift
from sbsr.features.tensor import DiffusionTensor
from sbsr.features.weighting import WEIGHTINGS
from sbsr.render.lines import CREASE_DEGREES
from sbsr.render.styles import STYLES, Style

Local = GalifSettings | Sift | GridSift
Global = DiffusionTensor | SphericalHarmonics
DESCRIPTORS: dict[str, type[Local | Global]] = {
    "galif": GalifSettings,
    "diffusion-tensor": DiffusionTensor,
    "spherical-harmonics": SphericalHarmonics,
    "sift": Sift,
    "grid-sift": GridSift,
}
FEWEST_CANDIDATES = 7
"""A best view is a local maximum among its six neighbours."""


@dataclass(frozen=True)
class GalifRecipe:
    """The defaults are the paper's best values, but for the line style and the weighting."""

    descriptor: Local | Global = field(default_factory=GalifSettings)
    """A local one's features are counted as words. A global one makes one vector of a drawing."""
    views: int = 102
    """Evenly spread directions, each with a random up vector."""
    selection: Literal["uniform", "best"] = "uniform"
    """Whether to keep all those views, or each model's perceptually best."""
    lines: Style = "creases"
    crease_degrees: float = CREASE_DEGREES
    """The style `creases` draws folds sharper than this."""
    words: int = 2500
    reach: float = 2.4
    """How widely the nearest word is sought: see `Vocabulary`. This takes a third of a full search's time,
    and gives one feature in 500 a slightly farther word."""
    weighting: str = "sqrt-tf-idf"
    training_drawings: int = 4000
    """How many of a collection's views a vocabulary is trained on."""
    seed: int = 0
    """For the views and for k-means."""

    def __post_init__(self) -> None:
        check_ranges(self, views=2048, crease_degrees=180.0, words=65536, training_drawings=100_000)
        check_ranges(self, reach=1000.0)
        _check_choice("selection", self.selection, ("uniform", "best"))
        _check_choice("line style", self.lines, STYLES)
        _check_choice("weighting", self.weighting, WEIGHTINGS)
        if type(self.descriptor) not in DESCRIPTORS.values():
            kinds = ", ".join(kind.__name__ for kind in DESCRIPTORS.values())
            raise UsageError(f"descriptor is {self.descriptor!r}; give an instance of one of {kinds}")
        if not isinstance(self.seed, int) or self.seed < 0:
            raise UsageError(f"seed is {self.seed!r}; give a whole number, 0 or more")
        if self.selection == "best" and self.views < FEWEST_CANDIDATES:
            raise UsageError(
                f"{self.views} views are too few to choose among; give {FEWEST_CANDIDATES} or more"
            )

    def changed(self, **settings: Any) -> Self:
        """A copy with new values for its fields or its descriptor's. `descriptor` is given by name."""
        descriptor = self.descriptor
        if "descriptor" in settings:
            _check_choice("descriptor", settings["descriptor"], DESCRIPTORS)
            descriptor = DESCRIPTORS[settings.pop("descriptor")]()
        inner, outer = ([entry.name for entry in fields(part)] for part in (descriptor, self))
        for name in settings:
            _check_choice("setting", name, outer + inner)
        descriptor = replace(descriptor, **{name: settings.pop(name) for name in inner if name in settings})
        return replace(self, descriptor=descriptor, **settings)

    def to_json(self) -> dict[str, Any]:
        values = asdict(self)
        name = next(name for name, kind in DESCRIPTORS.items() if type(self.descriptor) is kind)
        return values | {"descriptor": {"name": name, **values["descriptor"]}}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        """What is left out takes its default."""
        settings = dict(values["descriptor"])
        return cls(**{**values, "descriptor": DESCRIPTORS[settings.pop("name", "galif")](**settings)})


def _check_choice(what: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f"there is no {what} {value!r}; choose one of {', '.join(choices)}")
